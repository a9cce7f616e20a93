from collections import Counter
from random import Random
from typing import Any

from ebench.tasks import Params, Question, Tools, best, only
from ebench.world import World

from .lookups import KEEN_PLAYERS, OTHERS_IN_MY_MATCHES, Query, days_ago, scoreboards, sides


class DeadliestOpponent(Question):
    """Groups the opposing lines of many scoreboards by player."""

    answer_type = "text"
    capabilities = ["full_data", "aggregation"]
    users = KEEN_PLAYERS
    wordings = [
        """Which player has the most kills in total as my opponent, over the matches of any mode that I lost on or
        after {day}? Give the nickname.""",
        """Go through my defeats from {day} onwards, all modes, and add up the kills of each player on the other
        side. What's the nickname of the one with the highest sum?""",
        """I want the nickname of whoever scored most kills altogether while beating me since {day}, that day
        included. Every mode counts, but only matches that their side won against mine.""",
    ]
    near_misses = {
        "wins_too": "Counts matches that the user won.",
        "one_match": "Takes the best single match.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(day=days_ago(world, rng, 25, 50))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return only(
            Query(world, p, variant).ids(f"""
            SELECT nickname FROM {OTHERS_IN_MY_MATCHES} JOIN players USING (player_id)
            WHERE played_on >= $day AND NOT ally AND (NOT i_won OR $mistake = 'wins_too') GROUP BY nickname
            ORDER BY if($mistake = 'one_match', max(kills), sum(kills)) DESC, nickname LIMIT 1""")
        )

    def find(self, tools: Tools, p: Params) -> Any:
        kills: Counter[str] = Counter()
        for board in scoreboards(
            tools, (row for row in tools.pages("list_matches", first_day=p.day) if not row["won"])
        ):
            kills.update({line["nickname"]: line["kills"] for line in sides(tools, board)[1]})
        return best(kills, kills.get)
