from itertools import accumulate
from operator import itemgetter
from random import Random

from ebench.tasks import Family, Params, Tools, top
from ebench.world import World

from .lookups import CLAIMABLE, REGULARS, Query, Targets, claimable, for_each, ids


class WishlistSpree(Family):
    """A greedy budget that depends on gold which an earlier part brings in."""

    capabilities = ["full_data", "aggregation", "dependency", "cascade"]
    users = f"{REGULARS} INTERSECT SELECT player_id FROM wishlist GROUP BY ALL HAVING count(*) >= 8"
    wordings = [
        """Claim every reward in my mail that can still be claimed. Then buy heroes from my wishlist that are
        on sale, cheapest first, for as long as I'm left with at least {reserve} gold. Finally, take the
        heroes that aren't on sale off the wishlist.""",
        """Shopping time. Drop the heroes that can't be bought any more from my wishlist, and collect all the
        unexpired rewards in my mail. Then work up the wishlist from the lowest price, buying each hero, and
        stop before the one that would take me below {reserve} gold.""",
        """After collecting whatever mail rewards I can still claim, spend my gold on my wishlist, in order of
        price from the cheapest up, but keep {reserve} gold or more. Wishlist heroes that are no longer on
        sale should just be removed from it.""",
    ]
    near_misses = {
        "mail_gold_ignored": "Budgets with the gold from before the rewards.",
        "dearest_first": "Buys the most expensive heroes first.",
        "off_sale_kept": "Leaves heroes that are not on sale on the wishlist.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            reserve=rng.randrange(1000, max(2000, world.get("players", world.user)["gold"] - 4000), 500)
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        query = Query(world, p, variant)
        wishes = "FROM wishlist JOIN heroes USING (hero_id) WHERE player_id = $user"
        buy = query.ids(f"""
            SELECT hero_id {wishes} AND on_sale
            QUALIFY sum(price_gold) OVER (ORDER BY if($mistake = 'dearest_first', -1, 1) * price_gold, hero_id)
                <= (SELECT gold FROM players WHERE player_id = $user) - $reserve
                 + (SELECT coalesce(sum(gold), 0) FROM {CLAIMABLE} WHERE $mistake != 'mail_gold_ignored')""")
        drop = query.ids(f"SELECT hero_id {wishes} AND NOT on_sale AND $mistake != 'off_sale_kept'")
        return {"claim": query.ids(f"SELECT mail_id FROM {CLAIMABLE}"), "buy": buy, "drop": drop}

    def find(self, tools: Tools, p: Params) -> Targets:
        mail, wishes, heroes = tools.pages_together(
            (name, {}) for name in ("list_mail", "list_wishlist", "list_heroes")
        )
        rewards = claimable(tools, mail)
        budget = tools.call("get_player")["gold"] + sum(row["gold"] for row in rewards) - p.reserve
        wished = ids(wishes, "hero_id")
        offers = [row for row in heroes if row["hero_id"] in wished and row["on_sale"]]
        affordable = sum(total <= budget for total in accumulate(sorted(row["price_gold"] for row in offers)))
        return {
            "claim": ids(rewards, "mail_id"),
            "buy": ids(top(offers, affordable, itemgetter("price_gold"), lowest=True), "hero_id"),
            "drop": wished - ids(offers, "hero_id"),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("claim_mail", for_each("mail_id", targets["claim"]))
        tools.each("buy_hero", for_each("hero_id", targets["buy"]))
        tools.each("remove_from_wishlist", for_each("hero_id", targets["drop"]))
