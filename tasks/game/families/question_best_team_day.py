from collections import Counter
from datetime import timedelta
from random import Random
from typing import Any

from ebench.tasks import Params, Question, Tools, best, only
from ebench.world import World

from .lookups import PLAYED, ROSTER, TEAM_PLAYERS, Query, days_ago, ids, listings, my_team


class BestTeamDay(Question):
    """Merges every member's history, in which shared matches appear several times."""

    answer_type = "date"
    capabilities = ["full_data", "aggregation"]
    users = TEAM_PLAYERS
    wordings = [
        """On which date from {first_day} to {last_day}, both included, did my team's current members (me too) win
        the most matches of any mode? A match that several of us won together counts once.""",
        """Count, per day between {first_day} and {last_day} inclusive, the different matches, all modes, that were
        won by at least one player now in my team, myself included. Which date has the most?""",
        """What date was my team's best from {first_day} through {last_day}? I mean the day with the most distinct
        matches, whatever the mode, in which anyone on today's roster, including me, was on the winning side.""",
    ]
    near_misses = {
        "once_per_member": "Counts a shared win once per member.",
        "ranked_only": "Counts only ranked wins.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        last_day = days_ago(world, rng, 2, 40)
        return Params(first_day=last_day - timedelta(rng.randint(14, 20)), last_day=last_day)

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return only(
            Query(world, p, variant).ids(f"""
            SELECT played_on::TEXT FROM {ROSTER} JOIN {PLAYED} USING (player_id)
            WHERE won AND played_on BETWEEN $first_day AND $last_day AND (mode = 'ranked' OR $mistake != 'ranked_only')
            GROUP BY played_on
            ORDER BY if($mistake = 'once_per_member', count(*), count(DISTINCT match_id)) DESC, played_on LIMIT 1""")
        )

    def find(self, tools: Tools, p: Params) -> Any:
        played = listings(
            tools,
            "list_matches",
            "player_id",
            ids(my_team(tools)[1]),
            first_day=p.first_day,
            last_day=p.last_day,
        )
        won = {
            row["match_id"]: row["started_at"][:10] for rows in played.values() for row in rows if row["won"]
        }
        days = Counter(won.values())
        return best(days, days.get)
