from collections import Counter
from operator import itemgetter
from random import Random

from ebench.tasks import Family, Params, Tools, best
from ebench.world import World

from .lookups import (
    OTHERS_IN_MY_MATCHES,
    REGULARS,
    Query,
    Targets,
    days_ago,
    for_each,
    ids,
    scoreboards,
    sides,
)


class NemesisHeroes(Family):
    """Counts what opponents played, then splits the result three ways by ownership and price."""

    capabilities = ["full_data", "aggregation", "dependency", "cascade"]
    users = REGULARS
    wordings = [
        """Which heroes keep beating me? I mean those on the winning side in at least {times} of the ranked
        matches I lost from {day} onwards. Mark the ones I already own as favourites. Of those I don't own,
        buy the cheapest that is on sale (don't favourite it), and make sure all the others are on my
        wishlist.""",
        """Go through my ranked defeats on or after {day} and count the heroes my opponents played. For heroes
        that come up {times} times or more: favourite those I own now; buy the lowest-priced one on sale among
        those I don't, without favouriting it; and wishlist the remaining ones, on sale or not, if they aren't
        there yet.""",
        """If you can't beat them, join them. Find every hero that I've faced in {times} or more lost ranked
        matches since {day}, that day included. First favourite any of them that I own. Then buy me the
        cheapest of the rest that can be bought, leaving it unmarked, and see that all the others I lack end
        up on my wishlist.""",
    ]
    near_misses = {
        "allies_counted": "Counts heroes on the user's own side.",
        "wins_counted": "Counts matches that the user won.",
        "more_than": "Leaves out heroes met just often enough.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(day=days_ago(world, rng, 30, 55), times=rng.randint(3, 4))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        heroes = Query(world, p, variant).rows(f"""
            SELECT hero_id, price_gold, on_sale, favourite, added_at FROM heroes
            LEFT JOIN (FROM player_heroes WHERE player_id = $user) USING (hero_id)
            LEFT JOIN (FROM wishlist WHERE player_id = $user) USING (hero_id)
            WHERE hero_id IN (
                SELECT hero_id FROM {OTHERS_IN_MY_MATCHES} WHERE mode = 'ranked' AND played_on >= $day
                  AND (NOT ally OR $mistake = 'allies_counted') AND (NOT i_won OR $mistake = 'wins_counted')
                GROUP BY ALL HAVING count(*) >= $times + ($mistake = 'more_than')::INT)
            ORDER BY price_gold, hero_id""")
        lacking = [row for row in heroes if row["favourite"] is None]
        buy = ids([row for row in lacking if row["on_sale"]][:1], "hero_id")
        return {
            "mark": {row["hero_id"] for row in heroes if row["favourite"] is False},
            "buy": buy,
            "wish": {row["hero_id"] for row in lacking if not row["added_at"]} - buy,
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        losses = [
            row for row in tools.pages("list_matches", mode="ranked", first_day=p.day) if not row["won"]
        ]
        met = Counter(
            line["hero_id"] for board in scoreboards(tools, losses) for line in sides(tools, board)[1]
        )
        feared = {hero for hero, count in met.items() if count >= p.times}
        owned, wishes, heroes = tools.pages_together(
            (name, {}) for name in ("list_my_heroes", "list_wishlist", "list_heroes")
        )
        lacking = feared - ids(owned, "hero_id")
        offers = [row for row in heroes if row["hero_id"] in lacking and row["on_sale"]]
        buy = {best(offers, itemgetter("price_gold"), lowest=True)["hero_id"]}
        return {
            "mark": feared & {row["hero_id"] for row in owned if not row["favourite"]},
            "buy": buy,
            "wish": lacking - buy - ids(wishes, "hero_id"),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("set_favourite_hero", for_each("hero_id", targets["mark"], favourite=True))
        tools.each("buy_hero", for_each("hero_id", targets["buy"]))
        tools.each("add_to_wishlist", for_each("hero_id", targets["wish"]))
