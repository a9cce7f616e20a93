from random import Random
from typing import Any

from ebench.tasks import Params, Question, Tools, Unfit, best, only, pick
from ebench.world import Row, World

from .lookups import KEEN_PLAYERS, MY_MATCHES, Query, ids


class KillMilestone(Question):
    """A running total, oldest first, over a list that comes newest first."""

    answer_type = "date"
    capabilities = ["full_data", "aggregation", "boundary"]
    users = KEEN_PLAYERS
    wordings = [
        """Counting from the start of the season {season}, on what date did my total kills with {role} heroes, in
        all modes, first reach {kills} or more?""",
        """Keep a running sum of my kills in matches of any mode played as a hero whose role is {role}, beginning
        with the season {season}. What's the date of the match that took it to at least {kills}?""",
        """On which date did I get kill number {kills} of the season {season} with heroes of the {role} role? All
        modes count, and a match belongs to the day it started.""",
    ]
    near_misses = {
        "must_exceed": "Waits until the total is above the mark.",
        "earlier_seasons": "Counts matches before the season.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        season = only(world.column("SELECT name FROM seasons WHERE $now::DATE BETWEEN starts_on AND ends_on"))
        p = Params(season=season, role=rng.choice(["tank", "fighter", "mage", "marksman", "support"]))
        totals = self._totals(world, p, None)
        return Params(**vars(p), kills=pick(rng, (row["total"] for row in totals if row["total"] >= 60)))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        mark = p.kills + (variant == "must_exceed")
        days = {row["day"] for row in self._totals(world, p, variant) if row["total"] >= mark}
        return best(days, str, lowest=True)

    def find(self, tools: Tools, p: Params) -> Any:
        season = only(row for row in tools.call("get_ladder")["seasons"] if row["name"] == p.season)
        heroes = ids(tools.pages("list_heroes", role=p.role), "hero_id")
        total = 0
        for match in sorted(
            tools.pages("list_matches", first_day=season["starts_on"]), key=lambda row: row["started_at"]
        ):
            total += match["kills"] * (match["hero_id"] in heroes)
            if total >= p.kills:
                return match["started_at"][:10]
        raise Unfit("the mark is never reached")

    def _totals(self, world: World, p: Params, variant: str | None) -> list[Row]:
        return Query(
            world, p, variant
        ).rows(f"""
            SELECT played_on::TEXT AS day, (sum(kills) OVER (ORDER BY started_at))::INT AS total
            FROM {MY_MATCHES} JOIN heroes USING (hero_id) JOIN seasons USING (season_id)
            WHERE role = $role AND (seasons.name = $season OR $mistake = 'earlier_seasons') ORDER BY started_at""")
