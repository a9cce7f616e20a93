from random import Random
from typing import Any

from ebench.tasks import Params, Question, Tools, Unfit
from ebench.world import World

from .lookups import REGULARS, Query, days_ago


class DiscountSavings(Question):
    """Joins receipts to the price list, past skins and refunds."""

    answer_type = "number"
    capabilities = ["full_data", "filtering", "aggregation"]
    users = f"{REGULARS} INTERSECT SELECT buyer_id FROM purchases WHERE refunded_at IS NOT NULL"
    wordings = [
        """How much gold have discounts saved me on heroes bought on or after {day}? Compare what I paid with each
        hero's listed price today, on sale or not. Count gifts I gave, but not refunded purchases.""",
        """For every hero I've paid for since {day}, that day included, for myself or as a gift, and not had
        refunded, take its current list price (even if it's off sale) minus what I paid. What's the total in
        gold?""",
        """Leaving out refunded ones, look at my hero purchases from {day} onwards, gifts to others included. By how
        much gold does the sum of their present list prices, withdrawn heroes too, exceed what they cost me?""",
    ]
    near_misses = {"refunds_counted": "Counts refunded purchases.", "any_day": "Counts earlier purchases."}

    def sample(self, world: World, rng: Random) -> Params:
        return Params(day=days_ago(world, rng, 60, 150))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return Query(world, p, variant).rows("""
            SELECT coalesce(sum(price_gold - price), 0)::INT AS saved FROM purchases JOIN heroes USING (hero_id)
            WHERE buyer_id = $user AND skin_id IS NULL AND (refunded_at IS NULL OR $mistake = 'refunds_counted')
              AND (purchased_at >= $day OR $mistake = 'any_day')""")[0]["saved"]

    def find(self, tools: Tools, p: Params) -> Any:
        prices = {hero["hero_id"]: hero["price_gold"] for hero in tools.pages("list_heroes")}
        kept = [row for row in tools.pages("list_purchases") if not row["skin_id"] and not row["refunded"]]
        if not (
            saved := sum(
                prices[row["hero_id"]] - row["price"] for row in kept if row["purchased_at"] >= str(p.day)
            )
        ):
            raise Unfit("the answer could be guessed")
        return saved
