from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools
from ebench.world import World

from .lookups import (
    BLOCKED_IDS,
    FRIEND_IDS,
    FRIENDS,
    OTHERS_IN_MY_MATCHES,
    REGULARS,
    Query,
    days_ago,
    for_each,
    ids,
    scoreboards,
    sides,
)


class ReportLeavers(Family):
    """One search feeds three actions, each with its own record of what has been done already."""

    capabilities = ["full_data", "filtering", "dependency", "cascade"]
    users = REGULARS
    wordings = [
        """Go through my ranked matches from {day} onwards and find everyone else on my side who left early.
        Report them for leaving, once for each such match, where I haven't already. Then, whether the report
        is new or old, mute the ones who are my friends and block the others for leaving, unless they're
        blocked already.""",
        """I'm sick of allies walking out. In my ranked matches on or after {day}, every early exit by another
        player on my side should have a report from me for leaving; file the missing ones. All of those
        players, even ones I reported before, should end up on my blacklist (reason: leaving; keep existing
        entries as they are), except friends, who only get muted.""",
        """Which other players on my side left a ranked match of mine early, from {day} on? For each match
        they left, report them for leaving if I haven't yet. And for every one of them, already reported or
        not: if we're friends, mute them; if we aren't and I haven't blocked them yet, block them for
        leaving.""",
    ]
    near_misses = {
        "opponents_counted": "Also punishes players who left on the other side.",
        "all_modes": "Also looks at matches that weren't ranked.",
        "friends_blocked": "Blocks friends too.",
        "reported_are_spared": "Neither blocks nor mutes those who were reported earlier.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(day=days_ago(world, rng, 35, 60))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = Query(world, p, variant)
        exits = query.rows(f"""
            SELECT match_id, player_id, reason IS NOT NULL AS reported
            FROM {OTHERS_IN_MY_MATCHES} LEFT JOIN (FROM reports WHERE reporter_id = $user) USING (match_id, player_id)
            WHERE left_early AND played_on >= $day AND (ally OR $mistake = 'opponents_counted')
              AND (mode = 'ranked' OR $mistake = 'all_modes')""")
        fresh = [row for row in exits if not row["reported"]]
        leavers = ids(fresh if variant == "reported_are_spared" else exits)
        friends = set() if variant == "friends_blocked" else query.ids(FRIEND_IDS)
        return {
            "report": [(row["match_id"], row["player_id"]) for row in fresh],
            "mute": leavers & friends - query.ids(f"SELECT player_id FROM {FRIENDS} WHERE muted"),
            "block": leavers - friends - query.ids(BLOCKED_IDS),
        }

    def find(self, tools: Tools, p: Params) -> Any:
        boards = scoreboards(tools, tools.pages("list_matches", mode="ranked", first_day=p.day))
        exits = {
            (b["match_id"], line["player_id"])
            for b in boards
            for line in sides(tools, b)[0]
            if line["left_early"]
        }
        reports, friends, blocked = tools.pages_together(
            (name, {}) for name in ("list_reports", "list_friends", "list_blacklist")
        )
        leavers = {player for _, player in exits}
        return {
            "report": exits - {(row["match_id"], row["player_id"]) for row in reports},
            "mute": leavers & ids(row for row in friends if not row["muted"]),
            "block": leavers - ids(friends) - ids(blocked),
        }

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        exits = sorted(targets["report"])
        tools.each(
            "report_player",
            [{"match_id": match, "player_id": who, "reason": "leaving"} for match, who in exits],
        )
        tools.each("update_friend", for_each("player_id", targets["mute"], muted=True))
        tools.each("block_player", for_each("player_id", targets["block"], reason="leaving"))
