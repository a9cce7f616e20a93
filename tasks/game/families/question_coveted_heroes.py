from collections import Counter
from random import Random
from typing import Any

from ebench.tasks import Params, Question, Tools, Unfit
from ebench.world import World

from .lookups import FRIENDS, REGULARS, Query, ids, listings


class CovetedHeroes(Question):
    """Counts across many friends' wishlists, against the user's own collection."""

    answer_type = "ids"
    capabilities = ["full_data", "aggregation", "boundary"]
    users = REGULARS
    wordings = [
        """Which of the heroes I own are on the wishlists of {least} or more of my friends with an intimacy of at
        least {intimacy}? Give the hero ids.""",
        """Look at the wishlists of all my friends at {intimacy} intimacy or above. List the ids of the heroes that
        at least {least} of them want and that I already have.""",
        """I need the ids of every hero in my collection that is wished for by no fewer than {least} friends,
        counting only friends whose intimacy with me is {intimacy} or more.""",
    ]
    near_misses = {
        "unowned_too": "Lists heroes that the user lacks.",
        "more_than": "Leaves out heroes with just enough wishes.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(least=rng.choice([3, 4]), intimacy=rng.choice([100, 150, 200]))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return sorted(
            Query(world, p, variant).ids(f"""
            SELECT hero_id FROM {FRIENDS} JOIN wishlist USING (player_id) WHERE intimacy >= $intimacy
              AND ($mistake = 'unowned_too' OR hero_id IN (SELECT hero_id FROM player_heroes WHERE player_id = $user))
            GROUP BY ALL HAVING count(*) >= $least + ($mistake = 'more_than')::INT""")
        )

    def find(self, tools: Tools, p: Params) -> Any:
        close = ids(row for row in tools.pages("list_friends") if row["intimacy"] >= p.intimacy)
        wishes = Counter(
            row["hero_id"]
            for rows in listings(tools, "list_wishlist", "player_id", close).values()
            for row in rows
        )
        coveted = sorted(
            hero for hero in ids(tools.pages("list_my_heroes"), "hero_id") if wishes[hero] >= p.least
        )
        if len(coveted) < 2:
            raise Unfit("the answer could be guessed")
        return coveted
