from collections import Counter
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit, best
from ebench.world import World

from .lookups import (
    MY_MATCHES,
    OTHERS_IN_MY_MATCHES,
    REFUNDABLE,
    REGULARS,
    Query,
    days_ago,
    for_each,
    ids,
    refundable,
    scoreboards,
    sides,
)


class TradeIn(Family):
    """Refunds free other refunds, and set two budgets that are spent in an order which the match history gives."""

    capabilities = ["full_data", "aggregation", "dependency", "cascade"]
    users = f"{REGULARS} INTERSECT SELECT player_id FROM wishlist GROUP BY ALL HAVING count(*) > 7"
    wordings = [
        """Trade in my recent buys, spending only what the refunds bring in. First refund each refundable hero with
        which I have never won a match in any mode. Then refund each refundable skin that isn't being worn by a hero
        I still own, so a refundable skin that a returned hero wore goes back too. Rank the on-sale heroes on my
        wishlist by how many of my ranked defeats on or after {day} had that hero on the opposing side (once per
        match), most first, the cheaper first on a tie. Go down the whole list, buying each hero that the refunded
        gold still covers and passing over the others. Then, in the order bought, get each new hero the dearest
        on-sale skin that the refunded gems still cover, if any, and equip it. At the end, wishlist the returned
        heroes that are on sale.""",
        """I want to swap some heroes without touching the gold and gems I have now. Return all heroes that can
        still be refunded and have no win of mine, whatever the mode, and after that all skins that can still be
        refunded, except those equipped on a hero I'm keeping (those that were on a returned hero do go back). With
        the gold from that, shop from the on-sale heroes in my wishlist: start with the one my opponents fielded in
        most of my ranked losses from {day} onwards (a match counts once per hero; lower price breaks ties) and work
        to the end, skipping any that costs more than is left. With the gems from it, take the new heroes in the
        same order, and buy and put on each one's most expensive on-sale skin that is within what is left, where
        there is one. Only then add the heroes I returned to my wishlist, if they're on sale.""",
        """1) Refund my heroes that are still refundable and that I've not won with in any mode. 2) Refund my still
        refundable skins, including any that the heroes from step 1 wore, but not ones that a remaining hero of mine
        wears. 3) Using just the gold refunded, try each on-sale hero on my wishlist in turn and buy it if the
        remainder is enough. The order is by the number of ranked matches since {day}, inclusive, that I lost
        against that hero, each match counted once, highest first, then by price, lowest first. 4) Using just the
        gems refunded, for each hero in the order you bought them, buy and equip the priciest on-sale skin for which
        the remainder is enough, if there is one. 5) Put the heroes from step 1 on my wishlist, except those no
        longer on sale.""",
    ]
    near_misses = {
        "stops_at_first_too_dear": "Stops shopping at the first hero that costs too much.",
        "worn_by_returned_kept": "Keeps the skins that the returned heroes were wearing.",
        "cheapest_first": "Buys by price alone, not by defeats.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(day=days_ago(world, rng, 30, 60))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = Query(world, p, variant)
        returned = f"""(FROM {REFUNDABLE} WHERE skin_id IS NULL
                        AND hero_id NOT IN (SELECT hero_id FROM {MY_MATCHES} WHERE won))"""
        refunds = query.rows(f"""
            FROM {returned} UNION ALL FROM {REFUNDABLE} p WHERE skin_id IS NOT NULL AND NOT EXISTS (
                FROM player_heroes h WHERE player_id = $user AND equipped_skin_id = p.skin_id
                AND ($mistake = 'worn_by_returned_kept' OR h.hero_id NOT IN (SELECT hero_id FROM {returned})))""")
        gold, gems = (
            sum(row["price"] for row in refunds if row["currency"] == kind) for kind in ("gold", "gems")
        )
        bought = {}
        for hero in query.rows(f"""
            SELECT hero_id, price_gold FROM wishlist JOIN heroes USING (hero_id) LEFT JOIN (
                SELECT hero_id, count(DISTINCT match_id) AS defeats FROM {OTHERS_IN_MY_MATCHES}
                WHERE mode = 'ranked' AND played_on >= $day AND NOT i_won AND NOT ally GROUP BY ALL
            ) USING (hero_id) WHERE player_id = $user AND on_sale
            ORDER BY if($mistake = 'cheapest_first', 0, defeats) DESC NULLS LAST, price_gold, hero_id"""):
            if hero["price_gold"] <= gold:
                gold -= hero["price_gold"]
                skins = world.sql(
                    """FROM skins WHERE hero_id = $hero AND on_sale AND price_gems <= $gems
                       ORDER BY price_gems DESC, skin_id""",
                    hero=hero["hero_id"],
                    gems=gems,
                )
                gems -= skins[0]["price_gems"] if skins else 0
                bought[hero["hero_id"]] = skins[0]["skin_id"] if skins else None
            elif variant == "stops_at_first_too_dear":
                break
        wishes = query.ids(f"SELECT hero_id FROM {returned} JOIN heroes USING (hero_id) WHERE on_sale")
        return {"refund": ids(refunds, "purchase_id"), "buy": bought, "wish": wishes}

    def find(self, tools: Tools, p: Params) -> Any:
        receipts, matches, owned, wishlist, heroes = tools.pages_together(
            (name, {})
            for name in ("list_purchases", "list_matches", "list_my_heroes", "list_wishlist", "list_heroes")
        )
        returnable = refundable(tools, receipts)
        winners = ids((match for match in matches if match["won"]), "hero_id")
        returned = [row for row in returnable if not row["skin_id"] and row["hero_id"] not in winners]
        worn = {row["equipped_skin_id"] for row in owned if row["hero_id"] not in ids(returned, "hero_id")}
        shed = [row for row in returnable if row["skin_id"] and row["skin_id"] not in worn]
        gold, gems = (sum(row["price"] for row in rows) for rows in (returned, shed))
        lost = [
            row
            for row in matches
            if row["mode"] == "ranked" and not row["won"] and row["started_at"] >= str(p.day)
        ]
        defeats = Counter(
            hero for board in scoreboards(tools, lost) for hero in ids(sides(tools, board)[1], "hero_id")
        )
        prices = {hero["hero_id"]: hero["price_gold"] for hero in heroes if hero["on_sale"]}
        wanted = ids(wishlist, "hero_id") & prices.keys()
        bought = {}
        while wanted := {hero for hero in wanted if prices[hero] <= gold}:
            hero = best(wanted, lambda one: (defeats[one], -prices[one]))
            wanted.remove(hero)
            gold -= prices[hero]
            skins = [
                row
                for row in tools.pages("list_skins", hero_id=hero)
                if row["on_sale"] and row["price_gems"] <= gems
            ]
            skin = best(skins, lambda row: row["price_gems"]) if skins else None
            gems -= skin["price_gems"] if skin else 0
            bought[hero] = skin and skin["skin_id"]
        if len(bought) < 2:
            raise Unfit("the refunds buy too little")
        return {
            "refund": ids(returned + shed, "purchase_id"),
            "buy": bought,
            "wish": ids(returned, "hero_id") & prices.keys(),
        }

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        looks = [{"hero_id": hero, "skin_id": skin} for hero, skin in sorted(targets["buy"].items()) if skin]
        tools.each("refund_purchase", for_each("purchase_id", targets["refund"]))
        tools.each("buy_hero", for_each("hero_id", targets["buy"]))
        tools.each("buy_skin", for_each("skin_id", ids(looks, "skin_id")))
        tools.each("equip_skin", looks)
        tools.each("add_to_wishlist", for_each("hero_id", targets["wish"]))
