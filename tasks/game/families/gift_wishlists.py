from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, best, pick
from ebench.world import World

from .lookups import FRIENDS, REGULARS, Query, active, for_each, ids, listings


class GiftWishlists(Family):
    """A best choice from each friend's own list, joined to a catalogue, with a fallback."""

    capabilities = ["full_data", "filtering", "boundary", "cascade"]
    users = REGULARS
    wordings = [
        """Treat the friends I've starred, those with active accounts. Gift each the cheapest hero on their
        wishlist that is on sale, provided it costs {gold} gold or less. Any of them who gets no hero that way
        gets flowers instead.""",
        """For every friend I have starred whose account is active, look at their wishlist. If it has heroes
        on sale for at most {gold} gold, buy them the cheapest of those as a gift. If it doesn't, send them
        flowers.""",
        """It's gift day for my starred friends (skip banned or closed accounts). Each gets one thing: the
        lowest-priced hero on sale from their wishlist if that's no more than {gold} gold, and otherwise
        flowers.""",
    ]
    near_misses = {
        "their_star": "Treats friends who starred the user, not those whom the user starred.",
        "under_limit": "Passes over a hero that costs just the limit.",
        "off_sale_chosen": "Settles on a hero that is not on sale.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        cheapest = f"""SELECT min(price_gold) FROM {FRIENDS} JOIN wishlist USING (player_id) JOIN heroes USING (hero_id)
                       WHERE starred AND on_sale GROUP BY player_id"""
        return Params(gold=pick(rng, sorted(world.column(cheapest))[2:]))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        gifts = Query(world, p, variant).rows(f"""
            SELECT player_id, first(hero_id ORDER BY price_gold, hero_id) AS hero_id FROM {FRIENDS} LEFT JOIN (
                FROM wishlist JOIN heroes USING (hero_id)
                WHERE (on_sale OR $mistake = 'off_sale_chosen')
                  AND price_gold <= $gold - ($mistake = 'under_limit')::INT
            ) USING (player_id)
            WHERE status = 'active' AND if($mistake = 'their_star', starred_you, starred) GROUP BY ALL""")
        return {row["player_id"]: row["hero_id"] for row in gifts}

    def find(self, tools: Tools, p: Params) -> Any:
        starred = active(tools, ids(row for row in tools.pages("list_friends") if row["starred"]))
        heroes = tools.pages("list_heroes")
        prices = {
            row["hero_id"]: row["price_gold"]
            for row in heroes
            if row["on_sale"] and row["price_gold"] <= p.gold
        }
        gifts = {}
        for friend, wishes in listings(tools, "list_wishlist", "player_id", starred).items():
            offers = ids(wishes, "hero_id") & prices.keys()
            gifts[friend] = best(offers, prices.__getitem__, lowest=True) if offers else None
        return gifts

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.each(
            "gift_hero",
            [{"player_id": friend, "hero_id": hero} for friend, hero in sorted(targets.items()) if hero],
        )
        tools.each(
            "send_flowers", for_each("player_id", (friend for friend, hero in targets.items() if not hero))
        )
