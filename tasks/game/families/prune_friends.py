from random import Random

from ebench.tasks import Family, Params, Tools, pick
from ebench.world import World

from .lookups import FRIENDS, REGULARS, Query, Targets, days_ago, for_each, ids, profiles


class PruneFriends(Family):
    """A rule with two exceptions and an override, one of which reads the user's own half of a friendship."""

    capabilities = ["full_data", "filtering", "boundary"]
    users = REGULARS
    wordings = [
        """Tidy up my friends list. Anyone whose account is banned or closed goes, no exceptions. Also remove
        friends last seen before {day}, but if I've starred one of those or our intimacy is {intimacy} or
        more, keep them and mute them instead.""",
        """Remove all my friends with banned or closed accounts. Then look at the remaining ones who were last
        seen before {day}: mute those I've starred and those with an intimacy of at least {intimacy}, and
        unfriend the others.""",
        """Too many of my friends have stopped playing. For active accounts last seen before {day}: unfriend
        them if our intimacy is under {intimacy} and I haven't starred them, otherwise just mute them.
        Accounts that aren't active any more get unfriended whatever else is true.""",
    ]
    near_misses = {
        "their_star": "Spares friends who starred the user, not those whom the user starred.",
        "more_than": "Removes a friend whose intimacy is just at the limit.",
        "inactive_like_others": "Treats banned and closed accounts like any other friend.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        day = days_ago(world, rng, 7, 25)
        absent = (
            f"SELECT intimacy FROM {FRIENDS} WHERE last_seen_at < $day AND NOT starred AND intimacy >= 200"
        )
        return Params(day=day, intimacy=pick(rng, world.column(absent, day=day)))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        friends = Query(world, p, variant).rows(f"""
            SELECT player_id, muted, status != 'active' AND $mistake != 'inactive_like_others' AS gone,
                   if($mistake = 'their_star', starred_you, starred)
                       OR intimacy >= $intimacy + ($mistake = 'more_than')::INT AS dear
            FROM {FRIENDS} WHERE gone OR last_seen_at < $day""")
        remove = ids(row for row in friends if row["gone"] or not row["dear"])
        return {"remove": remove, "mute": ids(row for row in friends if not row["muted"]) - remove}

    def find(self, tools: Tools, p: Params) -> Targets:
        friends = tools.pages("list_friends")
        people = profiles(tools, ids(friends)).values()
        gone = ids(row for row in people if row["status"] != "active")
        absent = ids(row for row in people if row["last_seen_at"] < str(p.day)) - gone
        dear = ids(row for row in friends if row["starred"] or row["intimacy"] >= p.intimacy)
        muted = ids(row for row in friends if row["muted"])
        return {"remove": gone | (absent - dear), "mute": (absent & dear) - muted}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("remove_friend", for_each("player_id", targets["remove"]))
        tools.each("update_friend", for_each("player_id", targets["mute"], muted=True))
