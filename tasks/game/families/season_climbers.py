from operator import itemgetter
from random import Random

from ebench.tasks import Family, Params, Tools, pick, top
from ebench.world import World

from .lookups import FRIENDS, REGULARS, Query, Targets, for_each, ids, listings, profiles


class SeasonClimbers(Family):
    """Compares now with a past season on an ordinal scale, where points and tiers disagree."""

    capabilities = ["full_data", "filtering", "aggregation"]
    users = REGULARS
    wordings = [
        """Compare each friend's current tier with the tier in which they finished the season {season},
        skipping friends who have no result for it or whose account isn't active. Move everyone now in a
        higher tier to my rising group, unless they're in real_life. Of those now in a lower tier, send
        flowers to the {count} whose rank points have fallen furthest since that finish.""",
        """Take my friends with active accounts and a result in {season}. Those whose tier today is above
        their final tier that season go into the rising group, though my real_life friends stay where they
        are. Among those whose tier is below it, the {count} who are the most points under their final score
        get flowers from me.""",
        """Who has moved since the end of {season}? Only consider friends who have a result for that season
        and an active account. Send flowers to the {count} with the biggest drop from their final points, out
        of those who are down by a tier or more. Put all who are up by a tier or more in the group rising,
        apart from any in real_life.""",
    ]
    near_misses = {
        "points_not_tiers": "Counts any gain in points as a climb.",
        "peak_used": "Compares with the season's peak, not its finish.",
        "real_life_moved": "Moves friends out of real_life.",
        "lowest_now": "Sends flowers to the lowest ranked, not to those who fell furthest.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            season=pick(rng, world.column("SELECT name FROM seasons WHERE ends_on < $now")),
            count=rng.randint(2, 3),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        friends = Query(world, p, variant).rows(f"""
            SELECT player_id, today.min_points < past.min_points AS lower,
                   if($mistake = 'lowest_now', 0, final_points) - rank_points AS fall,
                   if($mistake = 'points_not_tiers', rank_points > final_points, today.min_points > past.min_points)
                       AND friend_group != 'rising'
                           AND (friend_group != 'real_life' OR $mistake = 'real_life_moved') AS rising
            FROM {FRIENDS} JOIN rank_tiers today USING (tier) JOIN season_results USING (player_id)
            JOIN seasons USING (season_id)
            JOIN rank_tiers past ON past.tier = if($mistake = 'peak_used', peak_tier, final_tier)
            WHERE name = $season AND status = 'active'""")
        fallen = top((row for row in friends if row["lower"]), p.count, itemgetter("fall"))
        return {"rising": ids(row for row in friends if row["rising"]), "flowers": ids(fallen)}

    def find(self, tools: Tools, p: Params) -> Targets:
        height = {row["tier"]: row["min_points"] for row in tools.call("get_ladder")["tiers"]}
        friends = tools.pages("list_friends")
        people = {key: row for key, row in profiles(tools, ids(friends)).items() if row["status"] == "active"}
        results = listings(tools, "list_season_results", "player_id", people)
        both = [
            {**people[key], **row}
            for key, rows in results.items()
            for row in rows
            if row["season"] == p.season
        ]
        higher = ids(row for row in both if height[row["tier"]] > height[row["final_tier"]])
        lower = [row for row in both if height[row["tier"]] < height[row["final_tier"]]]
        return {
            "rising": higher - ids(row for row in friends if row["group"] in ("rising", "real_life")),
            "flowers": ids(top(lower, p.count, lambda row: row["final_points"] - row["rank_points"])),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("update_friend", for_each("player_id", targets["rising"], group="rising"))
        tools.each("send_flowers", for_each("player_id", targets["flowers"]))
