from random import Random
from typing import Any

from ebench.tasks import Ask, AskQuestion, Params, SmallTalk, Thread, Tools, best, only, top
from ebench.world import World

from .lookups import REGULARS, Query, days_ago, for_each, ids


class BuyCheapestWishes(Ask):
    wordings = [
        "Buy me the {count} cheapest heroes on my wishlist that are on sale.",
        "From the on-sale heroes on my wishlist, get the {count} with the lowest prices.",
        "I feel like shopping. Of my wishlist heroes that can be bought, buy the {count} least expensive.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return Query(world, p).ids("""SELECT hero_id FROM wishlist JOIN heroes USING (hero_id)
            WHERE player_id = $user AND on_sale ORDER BY price_gold, hero_id LIMIT $count""")

    def find(self, tools: Tools, p: Params) -> Any:
        wished = ids(tools.pages("list_wishlist"), "hero_id")
        offers = [
            hero for hero in tools.pages("list_heroes") if hero["on_sale"] and hero["hero_id"] in wished
        ]
        return ids(top(offers, p.count, lambda hero: hero["price_gold"], lowest=True), "hero_id")

    def act(self, tools: Tools, p: Params, targets: Any) -> Any:
        calls = for_each("hero_id", targets)
        return dict(zip(sorted(targets), tools.each("buy_hero", calls), strict=True))


class ReturnHardest(Ask):
    wordings = [
        """On second thought, refund the one of those with the highest difficulty, and make the others
        favourites.""",
        """Hm, I overdid it. Whichever of them has the top difficulty rating goes back for a refund. Favourite
        the rest.""",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return only(
            Query(world, p, variant).ids(
                """SELECT hero_id FROM heroes WHERE list_contains($bought, hero_id)
               ORDER BY if($mistake = 'dearest_returned', price_gold, difficulty) DESC, hero_id LIMIT 1""",
                bought=sorted(p.earlier[0]),
            )
        )

    def find(self, tools: Tools, p: Params) -> Any:
        bought = [hero for hero in tools.pages("list_heroes") if hero["hero_id"] in p.earlier[0]]
        return best(bought, lambda hero: hero["difficulty"])["hero_id"]

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.call("refund_purchase", purchase_id=p.made[0][targets]["purchase_id"])
        tools.each("set_favourite_hero", for_each("hero_id", p.earlier[0] - {targets}, favourite=True))


class GoldSpent(AskQuestion):
    wordings = [
        """So how much gold have I now paid for heroes on or after {day}? Count gifts I gave, but nothing
        refunded.""",
        """After all that, what's my total spend on heroes from {day} onwards, in gold, with gifts and without
        refunded ones?""",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return Query(world, p, variant).rows("""
            SELECT sum(price)::INT AS gold FROM purchases WHERE buyer_id = $user AND skin_id IS NULL
              AND purchased_at >= $day AND (refunded_at IS NULL OR $mistake = 'refund_counted')""")[0]["gold"]

    def find(self, tools: Tools, p: Params) -> Any:
        kept = [row for row in tools.pages("list_purchases") if not row["skin_id"] and not row["refunded"]]
        return sum(row["price"] for row in kept if row["purchased_at"] >= str(p.day))


class BuyersRemorse(Thread):
    """A purchase is partly taken back, and the closing question depends on both steps."""

    capabilities = ["aggregation", "dependency"]
    users = f"{REGULARS} INTERSECT SELECT player_id FROM wishlist GROUP BY ALL HAVING count(*) > 7"
    requests = [
        BuyCheapestWishes(),
        SmallTalk(
            "Ha, my purse will never forgive me. Thanks!", "Nothing beats that new hero feeling, does it?"
        ),
        ReturnHardest(),
        GoldSpent(),
    ]
    near_misses = {
        "dearest_returned": "Refunds the dearest hero, not the hardest.",
        "refund_counted": "Counts the refunded hero as spent.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(count=rng.choice([3, 4]), day=days_ago(world, rng, 20, 60))
