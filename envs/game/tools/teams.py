"""Teams, their members and their treasuries."""

from typing import Annotated, Literal

from ebench.world import Page, Row, ToolError, World, tool

from .rules import add_to_team_total, check_active, credit, fields, named, optional_text, own_membership, pay

MOST_OFFICERS = 4
Gold = Annotated[int, "1 or more."]


def _fellow_member(world: World, mine: Row, player_id: str) -> Row:
    if player_id == world.user:
        raise ToolError(f"{player_id} is you.")
    if (member := world.first("team_members", team_id=mine["team_id"], player_id=player_id)) is None:
        raise ToolError(f"{player_id} is not in your team.")
    return member


def _drop(world: World, member: Row) -> Row:
    world.delete("team_members", member)
    count = add_to_team_total(world, member["team_id"], "member_count", -1)
    return {"removed": member["player_id"], "member_count": count}


def _check_amount(gold: int) -> None:
    if gold < 1:
        raise ToolError("The amount must be 1 gold or more.")


@tool(writes=False, page_size=10)
def list_teams(world: World, name: Annotated[str, "Any part of it, in any case."] = "") -> Page[Row]:
    """List teams by name, with their size, capacity, minimum rank points and whether they are recruiting."""
    found = [team for team in world.where("teams") if name.strip().casefold() in team["name"].casefold()]
    shown = ("team_id", "name", "region", "member_count", "capacity", "min_rank_points", "recruiting")
    return Page(sorted(found, key=lambda team: team["name"]), lambda team: fields(team, *shown))


@tool(writes=False)
def get_my_team(world: World) -> Row:
    """Get your team, with its size, capacity, treasury and notice, and your position in it."""
    mine = own_membership(world)
    return {**world.get("teams", mine["team_id"]), "your_position": mine["position"]}


@tool(writes=False, page_size=10)
def list_team_members(world: World, team_id: str) -> Page[Row]:
    """List everyone in any team, longest-serving first, with their position (captain, officer or member) and
    contribution."""
    world.get("teams", team_id)
    return Page(
        sorted(world.where("team_members", team_id=team_id), key=lambda member: member["joined_at"]),
        lambda member: (
            named(world, member["player_id"]) | fields(member, "position", "contribution", "joined_at")
        ),
    )


@tool(writes=True)
def update_team(
    world: World, recruiting: bool | None = None, notice: Annotated[str | None, "Empty to clear it."] = None
) -> Row:
    """As captain or officer, open or close recruiting or change the notice. Pending applications stay."""
    team = world.get("teams", own_membership(world, "captain", "officer")["team_id"])
    return world.update(
        "teams",
        team,
        recruiting=team["recruiting"] if recruiting is None else recruiting,
        notice=team["notice"] if notice is None else optional_text(notice),
    )


@tool(writes=True)
def set_team_position(world: World, player_id: str, position: Literal["captain", "officer", "member"]) -> Row:
    """As captain, promote or demote someone else in your team. Only active accounts can be promoted, and a team
    has at most 4 officers. Making someone captain makes you an ordinary member."""
    mine = own_membership(world, "captain")
    member = _fellow_member(world, mine, player_id)
    if position not in ("member", member["position"]):
        check_active(world, player_id)
    world.update("team_members", member, position=position)
    if len(world.where("team_members", team_id=mine["team_id"], position="officer")) > MOST_OFFICERS:
        raise ToolError(f"Your team already has {MOST_OFFICERS} officers. Demote one first.")
    if position == "captain":
        world.update("team_members", mine, position="member")
        world.update("teams", mine, captain_id=player_id)
    return {"player_id": player_id, "position": position}


@tool(writes=True)
def remove_team_member(world: World, player_id: str) -> Row:
    """Remove someone from your team. The captain can remove anyone else, and an officer only ordinary members."""
    mine = own_membership(world, "captain", "officer")
    member = _fellow_member(world, mine, player_id)
    if mine["position"] == "officer" and member["position"] != "member":
        raise ToolError(f"An officer cannot remove the team's {member['position']}.")
    return _drop(world, member)


@tool(writes=True)
def leave_team(world: World) -> Row:
    """Leave your team. A captain must first make someone else captain."""
    mine = own_membership(world)
    if mine["position"] == "captain":
        raise ToolError("Make someone else captain before you leave.")
    return _drop(world, mine)


@tool(writes=True)
def donate_to_team(world: World, gold: Gold) -> Row:
    """Move your own gold into your team's treasury. Your contribution rises by the same amount."""
    mine = own_membership(world)
    _check_amount(gold)
    left = pay(world, gold, "gold")
    world.update("team_members", mine, contribution=mine["contribution"] + gold)
    return {"gold_left": left, "treasury": add_to_team_total(world, mine["team_id"], "treasury", gold)}


@tool(writes=True)
def pay_team_bonus(world: World, player_id: str, gold: Gold) -> Row:
    """As captain, pay gold from the treasury to someone else in your team whose account is active. It cannot be
    taken back."""
    mine = own_membership(world, "captain")
    _fellow_member(world, mine, player_id)
    check_active(world, player_id)
    _check_amount(gold)
    if gold > (treasury := world.get("teams", mine["team_id"])["treasury"]):
        raise ToolError(f"The treasury holds only {treasury} gold.")
    credit(world, player_id, gold, "gold")
    return {"paid": player_id, "treasury": add_to_team_total(world, mine["team_id"], "treasury", -gold)}
