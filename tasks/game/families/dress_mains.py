from collections import Counter
from operator import itemgetter
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, best, pick, top
from ebench.world import World

from .lookups import MY_MATCHES, REGULARS, Query, days_ago, for_each, listings


class DressMains(Family):
    """A ranking, then a constrained best choice within each winner, then an action that needs the purchase."""

    capabilities = ["full_data", "aggregation", "dependency", "boundary", "cascade"]
    users = REGULARS
    wordings = [
        """Take the {count} heroes I've played most often from {day} onwards, in any mode. For each, buy the
        most expensive skin that is on sale, that I don't own yet and that costs no more than {gems} gems, and
        equip it. If a hero has no such skin, leave it as it is.""",
        """My {count} most played heroes (all modes, matches on or after {day}) deserve new looks. Get each
        the priciest skin I can buy for it at {gems} gems or less, not counting skins I already have, and put
        it on. Skip any hero for which there isn't one.""",
        """Buy and equip a new skin for each of my top {count} heroes by matches played in any mode since
        {day}, that day included. Per hero, choose the dearest one on sale that I don't own, up to and
        including {gems} gems; if there's none, do nothing for that hero.""",
    ]
    near_misses = {
        "under_limit": "Passes over skins that cost just the limit.",
        "whole_history": "Ranks heroes over all matches ever played.",
        "cheapest_chosen": "Buys the cheapest skin, not the dearest.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        day = days_ago(world, rng, 15, 35)
        prices = f"""SELECT price_gems FROM skins WHERE on_sale AND price_gems BETWEEN 300 AND 750
                     AND hero_id = (SELECT hero_id FROM {MY_MATCHES} WHERE played_on >= $day
                                    GROUP BY ALL ORDER BY count(*) DESC, hero_id LIMIT 1)"""
        return Params(count=rng.randint(3, 5), day=day, gems=pick(rng, world.column(prices, day=day)))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = Query(world, p, variant)
        played = query.rows(f"""
            SELECT hero_id, count(*) AS times FROM {MY_MATCHES} WHERE played_on >= $day OR $mistake = 'whole_history'
            GROUP BY ALL ORDER BY times DESC, hero_id LIMIT $count""")
        chosen = query.rows(
            """SELECT hero_id, first(
                   skin_id ORDER BY if($mistake = 'cheapest_chosen', 1, -1) * price_gems, skin_id
               ) AS skin_id FROM skins
               WHERE list_contains($mains, hero_id) AND price_gems <= $gems - ($mistake = 'under_limit')::INT
                 AND on_sale
                 AND skin_id NOT IN (SELECT skin_id FROM player_skins WHERE player_id = $user) GROUP BY ALL""",
            mains=[row["hero_id"] for row in played],
        )
        return {row["hero_id"]: row["skin_id"] for row in chosen}

    def find(self, tools: Tools, p: Params) -> Any:
        played = Counter(row["hero_id"] for row in tools.pages("list_matches", first_day=p.day))
        chosen = {}
        for hero, skins in listings(
            tools, "list_skins", "hero_id", top(played, p.count, played.__getitem__)
        ).items():
            if offers := [
                row for row in skins if row["on_sale"] and not row["owned"] and row["price_gems"] <= p.gems
            ]:
                chosen[hero] = best(offers, itemgetter("price_gems"))["skin_id"]
        return chosen

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.each("buy_skin", for_each("skin_id", targets.values()))
        tools.each(
            "equip_skin", [{"hero_id": hero, "skin_id": skin} for hero, skin in sorted(targets.items())]
        )
