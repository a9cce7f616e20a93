from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools
from ebench.world import World

from .lookups import (
    OTHERS_IN_MY_MATCHES,
    PLAYED,
    REGULARS,
    Query,
    days_ago,
    for_each,
    ids,
    listings,
    scoreboards,
    sides,
)


class ReportOutliers(Family):
    """Each suspect is judged against a baseline of their own, which leaves out the match in question."""

    capabilities = ["full_data", "aggregation", "dependency", "boundary"]
    users = REGULARS
    wordings = [
        """Some of my opponents were suspiciously good. In the ranked matches I lost from {day} onwards, find
        each opponent who got at least {kills} kills and also at least {factor} times their own average kills
        over all their other ranked matches from that same day onwards (skip anyone with no others). Report
        them for cheating in that match. Then save each match you reported to my folder "{folder}", unless
        it's already saved or has no replay.""",
        """Check my ranked defeats on or after {day} for cheats. An opponent with {kills} or more kills in one
        of them gets a report for cheating in that match if those kills are {factor} times their usual or
        more. Usual means their mean kills in the rest of their ranked matches on or after {day}, not counting
        that one; with no other matches, no report. Keep the reported matches in "{folder}" where the replay
        is available and I haven't saved them yet.""",
        """Look at every ranked match I've lost since {day}, that day included. Where an opponent had no fewer
        than {kills} kills, work out their average kills in their other ranked matches of the same period, if
        they have any. If this match was at least {factor} times that average, report them for it with the
        reason cheating, and save the match under "{folder}" provided it has a replay and isn't among my saved
        matches already.""",
    ]
    near_misses = {
        "own_match_averaged": "Includes the suspicious match in the average.",
        "more_than": "Passes over opponents with just enough kills.",
        "baseline_ignored": "Reports everyone with enough kills.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            day=days_ago(world, rng, 18, 30),
            kills=rng.randint(12, 15),
            factor=rng.choice([2, 2.5]),
            folder=rng.choice(["Evidence", "Suspicious", "For the moderators"]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = Query(world, p, variant)
        suspects = query.rows(f"""
            SELECT match_id, player_id, replay_available FROM {OTHERS_IN_MY_MATCHES} suspect
            WHERE NOT ally AND NOT i_won AND mode = 'ranked' AND played_on >= $day
              AND kills >= $kills + ($mistake = 'more_than')::INT AND ($mistake = 'baseline_ignored' OR (
                  SELECT suspect.kills * count(*) >= $factor * sum(usual.kills) FROM {PLAYED} usual
                  WHERE usual.player_id = suspect.player_id AND usual.mode = 'ranked' AND usual.played_on >= $day
                    AND (usual.match_id != suspect.match_id OR $mistake = 'own_match_averaged')))""")
        saved = query.ids("SELECT match_id FROM saved_matches WHERE player_id = $user")
        return {
            "report": [(row["match_id"], row["player_id"]) for row in suspects],
            "save": {row["match_id"] for row in suspects if row["replay_available"]} - saved,
        }

    def find(self, tools: Tools, p: Params) -> Any:
        period = {"mode": "ranked", "first_day": p.day}
        boards = scoreboards(tools, (row for row in tools.pages("list_matches", **period) if not row["won"]))
        suspects = [
            (board, line) for board in boards for line in sides(tools, board)[1] if line["kills"] >= p.kills
        ]
        played = listings(tools, "list_matches", "player_id", ids(line for _, line in suspects), **period)
        report, save = [], set()
        for board, line in suspects:
            usual = [
                row["kills"] for row in played[line["player_id"]] if row["match_id"] != board["match_id"]
            ]
            if usual and line["kills"] * len(usual) >= p.factor * sum(usual):
                report.append((board["match_id"], line["player_id"]))
                if board["replay_available"]:
                    save.add(board["match_id"])
        return {"report": report, "save": save - ids(tools.pages("list_saved_matches"), "match_id")}

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        cheats = sorted(targets["report"])
        tools.each(
            "report_player",
            [{"match_id": match, "player_id": who, "reason": "cheating"} for match, who in cheats],
        )
        tools.each("save_match", for_each("match_id", targets["save"], folder=p.folder))
