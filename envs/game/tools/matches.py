"""Match history, and what players say of each other afterwards."""

from datetime import date
from typing import Annotated

from ebench.world import Day, Page, Row, ToolError, World, tool

from ..schema import Mode, Offence, Praise
from .rules import PlayerOrYou, fields, named, newest_first, optional_text, player_or_you

SCORES = ("hero_id", "kills", "deaths", "assists", "damage")


def _sides(world: World, match_id: str, player_id: str) -> list[str]:
    """Your side and another player's, in a match that you both played."""
    world.get("matches", match_id)
    if player_id == world.user:
        raise ToolError(f"{player_id} is you.")
    sides = {line["player_id"]: line["side"] for line in world.where("match_players", match_id=match_id)}
    for player in (world.user, player_id):
        if player not in sides:
            raise ToolError(f"{player} did not play in {match_id}.")
    return [sides[world.user], sides[player_id]]


@tool(writes=False, page_size=15)
def list_matches(
    world: World,
    player_id: PlayerOrYou = None,
    mode: Mode | None = None,
    first_day: Annotated[Day | None, "Inclusive."] = None,
    last_day: Annotated[Day | None, "Inclusive."] = None,
) -> Page[Row]:
    """List any player's matches, newest first, with that player's hero, scores and whether they won. A match
    belongs to the day on which it started. get_match shows who else played."""
    first_day, last_day = first_day or date.min, last_day or date.max
    if first_day > last_day:
        raise ToolError("first_day is after last_day.")
    player_id = player_or_you(world, player_id)
    played = [
        world.get("matches", line["match_id"]) for line in world.where("match_players", player_id=player_id)
    ]
    wanted = [
        match
        for match in played
        if mode in (None, match["mode"]) and first_day <= match["started_at"].date() <= last_day
    ]

    def show(match: Row) -> Row:
        line = world.get("match_players", match["match_id"], player_id)
        summary = fields(match, "match_id", "started_at", "mode", "replay_available")
        return summary | {"won": line["side"] == match["winner"]} | fields(line, *SCORES)

    return Page(newest_first(wanted, "started_at"), show)


@tool(writes=False)
def get_match(world: World, match_id: str) -> Row:
    """Get a match with its length, its winning side and all ten players: their side, hero, scores and whether they
    left early."""
    match = world.get("matches", match_id)
    lines = sorted(world.where("match_players", match_id=match_id), key=lambda line: line["side"])
    players = [
        named(world, line["player_id"]) | fields(line, "side", *SCORES, "left_early") for line in lines
    ]
    return {**match, "players": players}


@tool(writes=False)
def list_commendations(world: World) -> Page[Row]:
    """List the commendations that you have given, newest first."""
    given = newest_first(world.where("commendations", giver_id=world.user), "given_at")
    return Page(given, lambda row: fields(row, "match_id", "player_id", "kind"))


@tool(writes=True)
def commend_player(world: World, match_id: str, player_id: str, kind: Praise) -> Row:
    """Commend another player who was on your side in a match, whatever their account status. You can give one
    commendation per match, and cannot take it back."""
    if len(set(_sides(world, match_id, player_id))) > 1:
        raise ToolError(f"{player_id} was on the other side.")
    if world.first("commendations", match_id=match_id, giver_id=world.user):
        raise ToolError(f"You have already commended someone for {match_id}.")
    return world.insert(
        "commendations",
        match_id=match_id,
        giver_id=world.user,
        player_id=player_id,
        kind=kind,
        given_at=world.now,
    )


@tool(writes=False)
def list_reports(world: World) -> Page[Row]:
    """List the reports that you have filed, newest first."""
    filed = newest_first(world.where("reports", reporter_id=world.user), "filed_at")
    return Page(filed, lambda row: fields(row, "match_id", "player_id", "reason", "details"))


@tool(writes=True)
def report_player(
    world: World, match_id: str, player_id: str, reason: Offence, details: str | None = None
) -> Row:
    """Report another player in a match that you played, whatever their account status. You can report a player
    once per match, and cannot take it back."""
    _sides(world, match_id, player_id)
    key = {"match_id": match_id, "reporter_id": world.user, "player_id": player_id}
    return world.insert("reports", **key, reason=reason, details=optional_text(details), filed_at=world.now)
