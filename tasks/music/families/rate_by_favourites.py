from random import Random

from ebench.tasks import Params, Tools
from ebench.world import World

from .drawing import MusicFamily, Targets, bound
from .steps import details, ids, mine, write_each


class RateByFavourites(MusicFamily):
    """A count per album maps to a value, which is inserted, raised or left, according to what is there."""

    capabilities = ["full_data", "aggregation", "boundary"]
    wordings = [
        """Rate my saved albums by how many of their tracks are among my favourites: {many} or more earns five
        stars, and fewer than that but at least one earns {stars}. Never lower a rating I've already given,
        and leave my reviews alone. Unsave the albums with no favourite track, unless I've rated them {stars}
        or higher.""",
        """Go through my saved albums and count my favourite songs on each. With none, unsave it, except if my
        rating of it is at least {stars} stars. With at least {many}, it should have five stars from me.
        Anything in between should have {stars} stars, or keep its rating if that's higher. Don't touch review
        text.""",
        """For each album I've saved: if {many} or more of its songs are favourites of mine, set my rating to
        five; if some are but not that many, give it {stars} stars when it's unrated or rated lower; if none
        are, remove it from my saved albums when it's unrated or rated below {stars}. Existing reviews stay as
        they are.""",
    ]
    near_misses = {
        "more_than": "Withholds five stars from albums with exactly the stated number of favourites.",
        "lowers_ratings": "Overwrites higher ratings.",
        "unrated_only": "Doesn't raise ratings that exist.",
        "unsaves_well_rated": "Unsaves albums that the user rated highly.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(many=rng.choice([2, 3, 4]), stars=rng.choice([3, 4]))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        albums = world.sql(
            """SELECT album_id, coalesce(stars, 0) AS given, count(f.song_id) AS n,
                   if(n >= $many + ($variant = 'more_than')::INT, 5, $stars) AS earned
               FROM saved_albums LEFT JOIN ratings USING (user_id, album_id) JOIN songs USING (album_id)
               LEFT JOIN favourites f USING (user_id, song_id) WHERE user_id = $user GROUP BY album_id, stars""",
            **bound(p, variant),
        )
        rate = {
            album["album_id"]: album["earned"]
            for album in albums
            if album["n"]
            and (album["given"] < album["earned"] or variant == "lowers_ratings")
            and not (album["given"] and variant == "unrated_only")
        }
        unsave = [
            a for a in albums if not a["n"] and (a["given"] < p.stars or variant == "unsaves_well_rated")
        ]
        return {"rate": rate, "unsave": ids(unsave, "album_id")}

    def find(self, tools: Tools, p: Params) -> Targets:
        saved, ratings, favourites = mine(tools, "list_saved_albums", "list_ratings", "list_favourites")
        given = {rating["album_id"]: rating["stars"] for rating in ratings}
        rate, unsave = {}, []
        for album_id, album in details(tools, "get_album", "album_id", ids(saved, "album_id")).items():
            count = len(ids(album["tracks"]) & ids(favourites))
            earned = 5 if count >= p.many else p.stars
            if given.get(album_id, 0) >= earned:
                continue
            if count:
                rate[album_id] = earned
            else:
                unsave.append(album_id)
        return {"rate": rate, "unsave": unsave}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each(
            "rate_album", [{"album_id": album, "stars": n} for album, n in sorted(targets["rate"].items())]
        )
        write_each(tools, "unsave_album", "album_id", targets["unsave"])
