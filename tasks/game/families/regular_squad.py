from collections import Counter
from random import Random

from ebench.tasks import Family, Params, Tools
from ebench.world import World

from .lookups import (
    FRIEND_IDS,
    FRIENDS,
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


class RegularSquad(Family):
    """Counts shared matches per friend from scoreboards, then makes a group equal to the result."""

    capabilities = ["full_data", "aggregation", "boundary"]
    users = REGULARS
    wordings = [
        """My squad group should hold exactly the friends who have played on my side in at least {matches}
        matches, in any mode, from {day} onwards. Move them in, whatever group they're in now, and move anyone
        else who is in it to general.""",
        """Count, for each of my friends, the matches of any mode on or after {day} in which we were on the
        same side. Everyone with {matches} or more belongs in my squad group. Anyone in squad with fewer goes
        to general.""",
        """Rebuild my squad group from my matches since {day}, that day and all modes included. A friend is in
        if we fought on the same side {matches} times or more. Current squad friends who don't make it move to
        general.""",
    ]
    near_misses = {
        "opponents_counted": "Counts matches in which the friend was on the other side.",
        "more_than": "Leaves out friends with just enough matches.",
        "ranked_only": "Counts only ranked matches.",
        "old_squad_kept": "Moves nobody out of the group.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(day=days_ago(world, rng, 21, 40), matches=rng.randint(2, 4))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        query = Query(world, p, variant)
        regulars = query.ids(f"""
            SELECT player_id FROM {OTHERS_IN_MY_MATCHES}
            WHERE player_id IN {FRIEND_IDS} AND played_on >= $day AND (ally OR $mistake = 'opponents_counted')
              AND (mode = 'ranked' OR $mistake != 'ranked_only')
            GROUP BY ALL HAVING count(*) >= $matches + ($mistake = 'more_than')::INT""")
        squad = query.ids(f"SELECT player_id FROM {FRIENDS} WHERE friend_group = 'squad'")
        return {
            "squad": regulars - squad,
            "general": set() if variant == "old_squad_kept" else squad - regulars,
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        friends = tools.pages("list_friends")
        boards = scoreboards(tools, tools.pages("list_matches", first_day=p.day))
        together = Counter(line["player_id"] for board in boards for line in sides(tools, board)[0])
        regulars = {friend for friend in ids(friends) if together[friend] >= p.matches}
        squad = ids(row for row in friends if row["group"] == "squad")
        return {"squad": regulars - squad, "general": squad - regulars}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        for group, friends in targets.items():
            tools.each("update_friend", for_each("player_id", friends, group=group))
