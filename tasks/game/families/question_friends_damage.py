from datetime import timedelta
from random import Random
from typing import Any

from ebench.tasks import Params, Question, Tools
from ebench.world import World

from .lookups import FRIEND_IDS, KEEN_PLAYERS, OTHERS_IN_MY_MATCHES, Query, days_ago, ids, scoreboards, sides


class FriendsDamage(Question):
    """Sums over scoreboards, for the lines that are both a friend's and an ally's."""

    answer_type = "number"
    capabilities = ["full_data", "aggregation"]
    users = KEEN_PLAYERS
    wordings = [
        """How much damage did my current friends deal in total while on my side, in my ranked matches from
        {first_day} to {last_day}, both included? Give the exact number of damage points.""",
        """Take my ranked matches between {first_day} and {last_day} inclusive. Add up the damage of those of my
        allies who are on my friend list today. What is the exact sum, in damage points?""",
        """I'd like one exact number: all the damage points dealt by players who are now my friends, in ranked
        matches that they played on my side from {first_day} through {last_day}.""",
    ]
    near_misses = {
        "opponents_too": "Counts friends on the other side.",
        "any_mode": "Counts unranked matches.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        last_day = days_ago(world, rng, 2, 25)
        return Params(first_day=last_day - timedelta(rng.randint(20, 30)), last_day=last_day)

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return Query(world, p, variant).rows(f"""
            SELECT coalesce(sum(damage), 0)::INT AS damage FROM {OTHERS_IN_MY_MATCHES}
            WHERE player_id IN {FRIEND_IDS} AND played_on BETWEEN $first_day AND $last_day
              AND (ally OR $mistake = 'opponents_too') AND (mode = 'ranked' OR $mistake = 'any_mode')""")[0][
            "damage"
        ]

    def find(self, tools: Tools, p: Params) -> Any:
        friends = ids(tools.pages("list_friends"))
        matches = tools.pages("list_matches", mode="ranked", first_day=p.first_day, last_day=p.last_day)
        allies = [line for board in scoreboards(tools, matches) for line in sides(tools, board)[0]]
        return sum(line["damage"] for line in allies if line["player_id"] in friends)
