from random import Random

from ebench.tasks import MessyFamily, Params, Tools, Unfit, several
from ebench.world import World

from .drawing import MusicFamily, Targets
from .messy_steps import NO_REPORT, STOPS, split, user_with_handle
from .steps import details, ids, listings, readable, users_with_handles, write_each


class PrivateRatings(MessyFamily, MusicFamily):
    """One of the people named has a private account, so their ratings cannot be read."""

    mess = "permissions"
    capabilities = ["filtering", "dependency"]
    wordings = [
        """Save every album that has a five-star rating from any of the users {handles}. Report any of these people
        for whom you can't do it.""",
        """I trust the taste of {handles} (those are handles). Whatever albums any of them gave five stars should
        be in my saved albums. If you have to leave someone out, report that person.""",
        """For each of the handles {handles}, add the albums that person rated five stars to my library. Report
        each person you have to skip.""",
    ]
    near_misses = NO_REPORT | STOPS

    def sample(self, world: World, rng: Random) -> Params:
        handles = world.column(
            """SELECT DISTINCT handle FROM user_follows JOIN users ON user_id = followed_id JOIN ratings USING (user_id)
               WHERE follower_id = $user AND NOT private AND NOT closed AND stars = 5"""
        )
        return Params(handles=several(rng, handles, 4, 40)[:4])

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        if messy:
            world.update("users", {"user_id": user_with_handle(world, rng.choice(p.handles))}, private=True)

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        people = world.sql("FROM users WHERE handle IN $handles", handles=p.handles)
        targets = split(ids(people, "user_id"), (one["user_id"] for one in people if one["private"]), variant)
        albums = world.column(
            """SELECT album_id FROM ratings WHERE stars = 5 AND user_id IN $people
               EXCEPT SELECT album_id FROM saved_albums WHERE user_id = $user""",
            people=sorted(targets["do"]),
        )
        if not variant and len(albums) < 3:
            raise Unfit("too few albums")
        return targets | {"albums": albums}

    def find(self, tools: Tools, p: Params) -> Targets:
        people = details(tools, "get_user", "user_id", users_with_handles(tools, p.handles))
        targets = split(people, people.keys() - readable(people.values()))
        ratings = listings(tools, "list_ratings", "user_id", targets["do"]).values()
        loved = ids((rating for listed in ratings for rating in listed if rating["stars"] == 5), "album_id")
        return targets | {"albums": loved - ids(tools.pages("list_saved_albums"), "album_id")}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "save_album", "album_id", targets["albums"])
        tools.report("not_permitted", sorted(targets["report"]))
