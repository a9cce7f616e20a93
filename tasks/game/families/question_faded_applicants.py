from random import Random
from typing import Any

from ebench.tasks import Params, Question, Tools
from ebench.world import World

from .lookups import APPLICANTS, TEAM_LEADERS, Query, applicants, listings


class FadedApplicants(Question):
    """Sets each applicant's best past season against their standing today."""

    answer_type = "ids"
    capabilities = ["full_data", "aggregation", "filtering"]
    users = TEAM_LEADERS
    wordings = [
        """Which players with a pending application to my team are now at least {points} rank points below their
        highest peak in any finished season? Give their player ids, whatever their account status.""",
        """Among my team's pending applicants, active or not, who once peaked {points} or more points above their
        present rank points, in any past season? I want the player ids.""",
        """List the player ids of all our pending applicants, of any account status, whose best peak over the
        finished seasons exceeds their current rank points by {points} or more.""",
    ]
    near_misses = {
        "final_points": "Uses the final points, not the peak.",
        "last_season_only": "Looks only at the latest season.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(points=rng.randrange(350, 550, 25))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return sorted(
            Query(world, p, variant).ids(f"""
            SELECT player_id FROM {APPLICANTS} JOIN season_results USING (player_id) GROUP BY player_id, rank_points
            HAVING CASE $mistake WHEN 'final_points' THEN max(final_points)
                WHEN 'last_season_only' THEN arg_max(peak_points, season_id)
                ELSE max(peak_points) END >= rank_points + $points""")
        )

    def find(self, tools: Tools, p: Params) -> Any:
        now = {row["player_id"]: row["rank_points"] for row in applicants(tools)}
        past = listings(tools, "list_season_results", "player_id", now)
        return [one for one in past if any(row["peak_points"] >= now[one] + p.points for row in past[one])]
