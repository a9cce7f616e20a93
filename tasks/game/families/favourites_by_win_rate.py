from collections import Counter
from random import Random

from ebench.tasks import Family, Params, Tools, only
from ebench.world import World

from .lookups import KEEN_PLAYERS, MY_MATCHES, Query, Targets, for_each


class FavouritesByWinRate(Family):
    """A rate per group with a minimum sample, over a period that has to be looked up."""

    capabilities = ["full_data", "aggregation", "boundary"]
    users = KEEN_PLAYERS
    wordings = [
        """Make my favourite heroes exactly those with which I've played at least {matches} ranked matches in
        the season {season} and won {percent}% or more of them. Unmark every other favourite.""",
        """Reset my favourites from my ranked record in {season}. A hero is a favourite if I played it
        {matches} or more times there with a win rate of at least {percent}%, and otherwise it isn't.""",
        """Going only by ranked matches in the season {season}: favourite each hero with {matches} games or
        more and a win rate no lower than {percent}%, and unfavourite all my other heroes.""",
    ]
    near_misses = {
        "all_modes": "Counts matches that weren't ranked.",
        "season_ignored": "Counts matches from before the season.",
        "rate_above": "Leaves out heroes whose win rate is just at the limit.",
        "few_matches": "Ignores the minimum number of matches.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        season = only(world.column("SELECT name FROM seasons WHERE $now::DATE BETWEEN starts_on AND ends_on"))
        return Params(season=season, matches=rng.randint(2, 4), percent=rng.choice([40, 50, 50, 60]))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        query = Query(world, p, variant)
        proven = query.ids(f"""
            SELECT hero_id FROM {MY_MATCHES} JOIN seasons USING (season_id)
            WHERE (name = $season OR $mistake = 'season_ignored') AND (mode = 'ranked' OR $mistake = 'all_modes')
            GROUP BY ALL HAVING (count(*) >= $matches OR $mistake = 'few_matches')
               AND 100 * count(*) FILTER (won) >= $percent * count(*) + ($mistake = 'rate_above')::INT""")
        favourites = query.ids("SELECT hero_id FROM player_heroes WHERE player_id = $user AND favourite")
        return {"mark": proven - favourites, "unmark": favourites - proven}

    def find(self, tools: Tools, p: Params) -> Targets:
        season = only(row for row in tools.call("get_ladder")["seasons"] if row["name"] == p.season)
        matches = tools.pages(
            "list_matches", mode="ranked", first_day=season["starts_on"], last_day=season["ends_on"]
        )
        played, won = (
            Counter(row["hero_id"] for row in matches),
            Counter(row["hero_id"] for row in matches if row["won"]),
        )
        proven = {
            hero
            for hero, count in played.items()
            if count >= p.matches and 100 * won[hero] >= p.percent * count
        }
        favourites = {row["hero_id"] for row in tools.pages("list_my_heroes") if row["favourite"]}
        return {"mark": proven - favourites, "unmark": favourites - proven}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("set_favourite_hero", for_each("hero_id", targets["mark"], favourite=True))
        tools.each("set_favourite_hero", for_each("hero_id", targets["unmark"], favourite=False))
