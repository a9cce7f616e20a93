from collections import Counter
from random import Random
from typing import Any

from ebench.tasks import Params, Question, Tools, best, only
from ebench.world import World

from .lookups import FRIENDS, KEEN_PLAYERS, PLAYED, Query, days_ago, ids, listings


class SquadHero(Question):
    """Adds up the match histories of a group of friends."""

    answer_type = "text"
    capabilities = ["full_data", "aggregation"]
    users = KEEN_PLAYERS
    wordings = [
        """With which hero have the friends in my {group} group won the most ranked matches on or after {day}, all
        of them added together? Give the hero's name, without its epithet.""",
        """Add up, per hero, the ranked wins that each friend in my {group} group has had from {day} onwards. What
        is the name of the top hero? Just the name, no epithet.""",
        """Name the hero (name only, not the epithet) that has brought my {group} group of friends the most ranked
        wins in total since {day}, that day included.""",
    ]
    near_misses = {"most_played": "Counts defeats too.", "any_mode": "Counts unranked matches."}

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            group=rng.choice(["squad", "squad", "rivals", "rising"]), day=days_ago(world, rng, 30, 55)
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return only(
            Query(world, p, variant).ids(f"""
            SELECT name FROM {FRIENDS} JOIN {PLAYED} USING (player_id) JOIN heroes USING (hero_id)
            WHERE friend_group = $group AND played_on >= $day AND (won OR $mistake = 'most_played')
              AND (mode = 'ranked' OR $mistake = 'any_mode')
            GROUP BY name ORDER BY count(*) DESC, name LIMIT 1""")
        )

    def find(self, tools: Tools, p: Params) -> Any:
        group = ids(row for row in tools.pages("list_friends") if row["group"] == p.group)
        played = listings(tools, "list_matches", "player_id", group, mode="ranked", first_day=p.day)
        wins = Counter(row["hero_id"] for matches in played.values() for row in matches if row["won"])
        hero = best(wins, wins.get)
        return only(row["name"] for row in tools.pages("list_heroes") if row["hero_id"] == hero)
