"""What several families share: pieces of SQL for `derive`, and readings of tools for `find`."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from random import Random
from typing import Any

from ebench.tasks import Params, Tools
from ebench.world import Row, World

Targets = dict[str, set[str]]
"""For each part of a request, the ids that it acts on."""

FLOWERS_INTIMACY = 10

REGULARS = "SELECT player_id FROM players WHERE status = 'active' AND last_seen_at > $now - INTERVAL 3 DAY"
KEEN_PLAYERS = f"{REGULARS} INTERSECT SELECT player_id FROM match_players GROUP BY ALL HAVING count(*) > 70"
TEAM_PLAYERS = f"{REGULARS} INTERSECT SELECT player_id FROM team_members"
TEAM_LEADERS = f"{TEAM_PLAYERS} WHERE position != 'member'"
CAPTAINS = f"{TEAM_PLAYERS} WHERE position = 'captain'"
HOSTS = "SELECT host_id FROM rooms WHERE status = 'open'"

FRIENDS = """(FROM (
    SELECT b_id AS player_id, intimacy, a_starred AS starred, b_starred AS starred_you, a_muted AS muted,
           a_group AS friend_group, a_flowers_on AS sent_on, b_flowers_on AS received_on
    FROM friendships WHERE a_id = $user
    UNION ALL SELECT a_id, intimacy, b_starred, a_starred, b_muted, b_group, b_flowers_on, a_flowers_on
    FROM friendships WHERE b_id = $user
) JOIN players USING (player_id))"""
FRIEND_IDS = "(SELECT if(a_id = $user, b_id, a_id) FROM friendships WHERE $user IN (a_id, b_id))"
BLOCKED_IDS = "(SELECT blocked_id FROM blacklist WHERE player_id = $user)"
MY_TEAM_ID = "(SELECT team_id FROM team_members WHERE player_id = $user)"
ROSTER = f"""(SELECT * FROM team_members JOIN (SELECT * EXCLUDE (joined_at) FROM players) USING (player_id)
    WHERE team_id = {MY_TEAM_ID})"""
APPLICANTS = f"""(SELECT application_id, applied_at, players.* FROM team_applications a JOIN players USING (player_id)
    WHERE team_id = {MY_TEAM_ID} AND a.status = 'pending')"""
CLAIMABLE = "(FROM mail WHERE recipient_id = $user AND NOT claimed AND claim_by >= $now::DATE)"
REFUNDABLE = """(FROM purchases WHERE buyer_id = $user AND recipient_id = $user AND refunded_at IS NULL
    AND purchased_at::DATE + 30 >= $now::DATE)"""
PLAYED = """(SELECT *, side = winner AS won, started_at::DATE AS played_on
    FROM matches JOIN match_players USING (match_id))"""
MY_MATCHES = f"(FROM {PLAYED} WHERE player_id = $user)"
OTHERS_IN_MY_MATCHES = f"""(SELECT other.*, mode, played_on, replay_available, won AS i_won,
    other.side = me.side AS ally
    FROM {MY_MATCHES} me JOIN match_players other USING (match_id) WHERE other.player_id != $user)"""


class Query:
    """SQL in which each parameter of the request is bound by name, and `$mistake` is the variant or ''."""

    def __init__(self, world: World, p: Params, variant: str | None = None) -> None:
        self._world, self._values = world, {**vars(p), "mistake": variant or ""}

    def rows(self, sql: str, /, **more: Any) -> list[Row]:
        return self._world.sql(sql, **self._values, **more)

    def ids(self, sql: str, /, **more: Any) -> set[str]:
        return set(self._world.column(sql, **self._values, **more))


def days_ago(world: World, rng: Random, fewest: int, most: int) -> date:
    return world.now.date() - timedelta(rng.randint(fewest, most))


def coming_evening(world: World, rng: Random) -> datetime:
    return world.now.replace(hour=19) + timedelta(days=rng.randint(1, 6), minutes=30 * rng.randint(0, 5))


def ids(rows: Iterable[Row], column: str = "player_id") -> set[str]:
    return {row[column] for row in rows}


def for_each(argument: str, values: Iterable[str], /, **shared: Any) -> list[dict[str, Any]]:
    """The arguments of one call per value, sorted so that a reference never depends on the order of a set."""
    return [{argument: value, **shared} for value in sorted(set(values))]


def profiles(tools: Tools, player_ids: Iterable[str]) -> dict[str, Row]:
    return {row["player_id"]: row for row in tools.each("get_player", for_each("player_id", player_ids))}


def active(tools: Tools, player_ids: Iterable[str]) -> set[str]:
    return ids(row for row in profiles(tools, player_ids).values() if row["status"] == "active")


def listings(
    tools: Tools, name: str, argument: str, values: Iterable[str], **shared: Any
) -> dict[str, list[Row]]:
    """Every page of a listing, for each value of one argument."""
    calls = for_each(argument, values, **shared)
    return {call[argument]: items for call, items in zip(calls, tools.pages_each(name, calls), strict=True)}


def scoreboards(tools: Tools, matches: Iterable[Row]) -> list[Row]:
    return tools.each("get_match", for_each("match_id", ids(matches, "match_id")))


def sides(tools: Tools, board: Row) -> tuple[list[Row], list[Row]]:
    """The user's four allies and five opponents."""
    mine = next(line["side"] for line in board["players"] if line["player_id"] == tools.user)
    others = [line for line in board["players"] if line["player_id"] != tools.user]
    return [line for line in others if line["side"] == mine], [
        line for line in others if line["side"] != mine
    ]


def claimable(tools: Tools, letters: Iterable[Row]) -> list[Row]:
    return [row for row in letters if not row["claimed"] and (row["claim_by"] or "") >= str(tools.now.date())]


def refundable(tools: Tools, receipts: Iterable[Row]) -> list[Row]:
    return [row for row in receipts if (row["refundable_until"] or "") >= str(tools.now.date())]


def my_team(tools: Tools) -> tuple[Row, list[Row]]:
    team = tools.call("get_my_team")
    return team, tools.pages("list_team_members", team_id=team["team_id"])


def applicants(tools: Tools) -> list[Row]:
    """The pending applications to the user's team, each with its player's profile."""
    pending = tools.pages("list_team_applications")
    people = profiles(tools, ids(pending))
    return [{**row, **people[row["player_id"]]} for row in pending]


def open_room(tools: Tools, guests: Iterable[str], **plan: Any) -> None:
    room = tools.call("create_room", **plan)
    tools.each("invite_to_room", for_each("player_id", guests, room_id=room["room_id"]))


def open_to(tools: Tools, teams: Iterable[Row]) -> set[str]:
    """The teams that would take an application from the user."""
    points = tools.call("get_player")["rank_points"]
    recruiting = [team for team in teams if team["recruiting"] and team["member_count"] < team["capacity"]]
    return {team["team_id"] for team in recruiting if team["min_rank_points"] <= points}
