from random import Random

from ebench.tasks import Family, Params, Tools, pick
from ebench.world import World

from .lookups import MY_MATCHES, REFUNDABLE, REGULARS, Query, Targets, for_each, ids, refundable


class RefundUnplayed(Family):
    """An absence must be shown over a whole history, and what is refunded decides two further steps."""

    capabilities = ["full_data", "filtering", "dependency", "cascade"]
    users = REGULARS
    wordings = [
        """Refund every hero I bought for myself that can still be refunded and that I haven't played in any
        match since, except my favourites. Also refund any skins for those heroes that can still be refunded.
        Then put the refunded heroes for which I paid {price} gold or more on my wishlist.""",
        """I keep buying heroes and never using them. Wherever a refund is still possible, return the ones
        that I haven't played once since buying and haven't marked as favourite, along with their skins where
        those are refundable too. If I paid at least {price} gold for a returned hero, add it to my
        wishlist.""",
        """Get my gold back for all still-refundable heroes that aren't favourites and appear in none of my
        matches since I bought them, and my gems for any still-refundable skins of those same heroes. Wishlist
        the heroes you return, apart from those that cost me less than {price} gold.""",
    ]
    near_misses = {
        "played_refunded": "Refunds heroes that have been played.",
        "favourites_refunded": "Refunds favourite heroes.",
        "skins_kept": "Keeps the skins of refunded heroes.",
        "list_price": "Goes by today's price, not by what was paid.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        discounted = """SELECT price_gold FROM purchases JOIN heroes USING (hero_id) WHERE buyer_id = $user
                        AND skin_id IS NULL AND price < price_gold AND purchased_at > $now - INTERVAL 30 DAY"""
        return Params(price=pick(rng, world.column(discounted)) // 100 * 100)

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        refunds = Query(world, p, variant).rows(f"""
            WITH open AS {REFUNDABLE},
            idle AS (SELECT hero_id FROM open JOIN player_heroes USING (hero_id)
                     WHERE skin_id IS NULL AND player_id = $user AND (NOT favourite OR $mistake = 'favourites_refunded')
                       AND ($mistake = 'played_refunded' OR NOT EXISTS (
                           FROM {MY_MATCHES} m WHERE m.hero_id = open.hero_id AND started_at >= purchased_at)))
            SELECT purchase_id, hero_id,
                   skin_id IS NULL AND if($mistake = 'list_price', price_gold, price) >= $price AS dear
            FROM open JOIN idle USING (hero_id) JOIN heroes USING (hero_id)
            WHERE skin_id IS NULL OR $mistake != 'skins_kept'""")
        return {
            "refund": ids(refunds, "purchase_id"),
            "wish": {row["hero_id"] for row in refunds if row["dear"]},
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        returnable = refundable(tools, tools.pages("list_purchases"))
        bought = {row["hero_id"]: row for row in returnable if not row["skin_id"]}
        matches = tools.pages(
            "list_matches", first_day=min(row["purchased_at"] for row in bought.values())[:10]
        )
        favourites = [row for row in tools.pages("list_my_heroes") if row["favourite"]]
        idle = bought.keys() - ids(matches + favourites, "hero_id")
        return {
            "refund": {row["purchase_id"] for row in returnable if row["hero_id"] in idle},
            "wish": {hero for hero in idle if bought[hero]["price"] >= p.price},
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("refund_purchase", for_each("purchase_id", targets["refund"]))
        tools.each("add_to_wishlist", for_each("hero_id", targets["wish"]))
