"""Applying to a team, and deciding who gets in."""

from typing import Literal

from ebench.world import Page, Row, ToolError, World, tool

from .rules import (
    add_to_team_total,
    check_active,
    check_pending,
    fields,
    named,
    newest_first,
    optional_text,
    own_membership,
)

Status = Literal["pending", "accepted", "rejected", "withdrawn"]


def _close(world: World, application: Row, status: str, decided_by: str | None = None) -> Row:
    closed = world.update(
        "team_applications", application, status=status, closed_at=world.now, decided_by=decided_by
    )
    return fields(closed, "application_id", "status")


def _check_free_place(team: Row) -> None:
    if team["member_count"] >= team["capacity"]:
        raise ToolError(f"{team['name']} is full.")


@tool(writes=False, page_size=10)
def list_team_applications(world: World, status: Status = "pending") -> Page[Row]:
    """As captain or officer, list the applications to your team, newest first."""
    team_id = own_membership(world, "captain", "officer")["team_id"]
    return Page(
        newest_first(world.where("team_applications", team_id=team_id, status=status), "applied_at"),
        lambda row: fields(row, "application_id", "applied_at", "message") | named(world, row["player_id"]),
    )


@tool(writes=True)
def decide_application(world: World, application_id: str, accept: bool) -> Row:
    """As captain or officer, accept or reject a pending application to your team. Accepting needs a free place and
    an active account, and nothing else. It makes the player a member and withdraws their other applications."""
    team_id = own_membership(world, "captain", "officer")["team_id"]
    application = world.get("team_applications", application_id)
    if application["team_id"] != team_id:
        raise ToolError(f"{application_id} is an application to another team.")
    check_pending(application, "application")
    decision = _close(world, application, "accepted" if accept else "rejected", world.user)
    if accept:
        player_id = application["player_id"]
        check_active(world, player_id)
        _check_free_place(world.get("teams", team_id))
        world.insert("team_members", team_id=team_id, player_id=player_id, joined_at=world.now)
        add_to_team_total(world, team_id, "member_count", 1)
        for other in world.where("team_applications", player_id=player_id, status="pending"):
            _close(world, other, "withdrawn")
    return decision


@tool(writes=False, page_size=10)
def list_my_applications(world: World, status: Status = "pending") -> Page[Row]:
    """List your own applications to teams, newest first."""
    return Page(
        newest_first(world.where("team_applications", player_id=world.user, status=status), "applied_at"),
        lambda row: fields(row, "application_id", "team_id", "applied_at"),
    )


@tool(writes=True)
def apply_to_team(world: World, team_id: str, message: str | None = None) -> Row:
    """Apply to a team that is recruiting and has a free place. You must be in no team, have at least its minimum
    rank points, and have no application pending there."""
    team = world.get("teams", team_id)
    if world.first("team_members", player_id=world.user):
        raise ToolError("You are already in a team.")
    if not team["recruiting"]:
        raise ToolError(f"{team['name']} is not recruiting.")
    _check_free_place(team)
    if world.get("players", world.user)["rank_points"] < team["min_rank_points"]:
        raise ToolError(f"{team['name']} asks for {team['min_rank_points']} rank points or more.")
    pair = {"team_id": team_id, "player_id": world.user}
    if world.first("team_applications", **pair, status="pending"):
        raise ToolError(f"Your application to {team['name']} is still pending.")
    made = world.insert("team_applications", **pair, message=optional_text(message), applied_at=world.now)
    return fields(made, "application_id", "status")


@tool(writes=True)
def withdraw_application(world: World, application_id: str) -> Row:
    """Take back a pending application of your own."""
    application = world.get("team_applications", application_id)
    if application["player_id"] != world.user:
        raise ToolError(f"{application_id} is another player's application.")
    check_pending(application, "application")
    return _close(world, application, "withdrawn")
