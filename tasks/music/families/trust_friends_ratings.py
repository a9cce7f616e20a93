from collections import defaultdict
from random import Random

from ebench.tasks import Params, Tools, Unfit
from ebench.world import World

from .drawing import MusicFamily, Targets, bound
from .steps import ids, listings, mine, readable, write_each


class TrustFriendsRatings(MusicFamily):
    """An average with a quorum over many people's lists, which the user's own opinion overrides."""

    capabilities = ["full_data", "aggregation", "boundary", "filtering"]
    wordings = [
        """Use the album ratings of the people I follow, private and closed accounts aside, and consider only
        albums that at least {raters} of them rated and I haven't rated myself. Save those averaging {high}
        stars or more. Unsave those averaging {low} or less.""",
        """Let the people I follow curate my saved albums (ignore private and closed accounts). Where {raters}
        or more of them have rated an album, a mean of at least {high} means I should have it saved, and a
        mean of at most {low} means I shouldn't. If I've rated an album myself, leave it as it is.""",
        """For each album with no rating from me but no fewer than {raters} ratings from people I follow whose
        accounts are neither private nor closed, take the average of their stars. {low} or below: remove it
        from my saved albums if it's there. {high} or above: add it if it isn't.""",
    ]
    near_misses = {
        "bounds_left_out": "Skips albums whose average is exactly on a limit.",
        "no_quorum": "Trusts albums with too few ratings.",
        "overrides_own_rating": "Changes albums that the user has rated.",
        "followers": "Uses the user's followers, not the people whom the user follows.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(raters=rng.choice([2, 3]), high=rng.choice([4, 4.5]), low=rng.choice([3, 3.5]))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        me, them = (
            ("followed_id", "follower_id") if variant == "followers" else ("follower_id", "followed_id")
        )
        albums = world.sql(
            f"""SELECT album_id, avg(stars) AS mean,
                    album_id IN (SELECT album_id FROM saved_albums WHERE user_id = $user) AS saved
                FROM user_follows JOIN users ON user_id = {them} JOIN ratings USING (user_id)
                WHERE {me} = $user AND NOT private AND NOT closed
                AND (album_id NOT IN (SELECT album_id FROM ratings WHERE user_id = $user)
                     OR $variant = 'overrides_own_rating')
                GROUP BY album_id HAVING (count(*) >= $raters OR $variant = 'no_quorum')
                AND (mean NOT IN ($low, $high) OR $variant != 'bounds_left_out')""",
            **bound(p, variant),
        )
        save = [album["album_id"] for album in albums if album["mean"] >= p.high and not album["saved"]]
        unsave = [album["album_id"] for album in albums if album["mean"] <= p.low and album["saved"]]
        if variant is None and not (save and unsave):
            raise Unfit("one half of the request changes nothing")
        return {"save": save, "unsave": unsave}

    def find(self, tools: Tools, p: Params) -> Targets:
        following, own, saved = mine(tools, "list_following", "list_ratings", "list_saved_albums")
        stars = defaultdict(list)
        for ratings in listings(tools, "list_ratings", "user_id", readable(following)).values():
            for rating in ratings:
                stars[rating["album_id"]].append(rating["stars"])
        unrated = stars.keys() - ids(own, "album_id")
        means = {
            album: sum(stars[album]) / len(stars[album]) for album in unrated if len(stars[album]) >= p.raters
        }
        return {
            "save": {album for album in means if means[album] >= p.high} - ids(saved, "album_id"),
            "unsave": {album for album in means if means[album] <= p.low} & ids(saved, "album_id"),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "save_album", "album_id", targets["save"])
        write_each(tools, "unsave_album", "album_id", targets["unsave"])
