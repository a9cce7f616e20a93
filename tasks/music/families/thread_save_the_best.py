from random import Random

from ebench.tasks import Ask, AskQuestion, AskVaguely, Params, Thread, Tools, Unfit, best
from ebench.world import Row, World

from .drawing import MusicFamily
from .steps import ids, mine, write_each


def albums_among(world: World, albums: set[str]) -> list[Row]:
    return world.sql("FROM albums WHERE album_id IN $albums", albums=sorted(albums))


def just_saved(tools: Tools, p: Params) -> list[Row]:
    return [album for album in tools.pages("list_saved_albums") if album["album_id"] in p.earlier[0]]


def oldest(albums: list[Row]) -> Row:
    return best(albums, lambda album: album["released_on"], lowest=True)


class SaveRated(Ask):
    wordings = [
        "Save every album that I've rated {stars} stars or more and haven't saved yet.",
        "Some albums I gave at least {stars} stars aren't in my saved albums. Add them.",
        "Whatever I rated {stars} stars and up should be among my saved albums. Save the missing ones.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> set[str]:
        albums = world.column(
            """SELECT album_id FROM ratings WHERE user_id = $user AND stars >= $stars
               EXCEPT SELECT album_id FROM saved_albums WHERE user_id = $user""",
            stars=p.stars,
        )
        if len(albums) < 5:
            raise Unfit("too few albums")
        return set(albums)

    def find(self, tools: Tools, p: Params) -> set[str]:
        ratings, saved = mine(tools, "list_ratings", "list_saved_albums")
        return ids((one for one in ratings if one["stars"] >= p.stars), "album_id") - ids(saved, "album_id")

    def act(self, tools: Tools, p: Params, targets: set[str]) -> None:
        write_each(tools, "save_album", "album_id", targets)


class WhenWasOldest(AskQuestion):
    wordings = [
        "Of the ones you just added, on what date did the oldest come out?",
        "Which of those new saves came out first? Give me its release date.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        library = ids(world.where("saved_albums", user_id=world.user), "album_id")
        return str(
            oldest(albums_among(world, library if variant == "oldest_of_all" else p.earlier[0]))[
                "released_on"
            ]
        )

    def find(self, tools: Tools, p: Params) -> str:
        return str(oldest(just_saved(tools, p))["released_on"])


class ReviewIt(AskVaguely):
    wordings = [
        """I've thought of the exact words for a review of that album. Put them on my rating, and keep the stars.
        || The words are: "{review}\"""",
        """Set my review of that one to the line I came up with last night. Same stars. || It goes: "{review}\"""",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> tuple[str, int]:
        album = oldest(albums_among(world, p.earlier[0]))["album_id"]
        return album, world.get("ratings", world.user, album)["stars"]

    def find(self, tools: Tools, p: Params) -> tuple[str, int]:
        album = oldest(just_saved(tools, p))["album_id"]
        return album, next(one["stars"] for one in tools.pages("list_ratings") if one["album_id"] == album)

    def act(self, tools: Tools, p: Params, targets: tuple[str, int]) -> None:
        tools.call("rate_album", album_id=targets[0], stars=targets[1], review=p.review)


class TakeSomeBack(Ask):
    wordings = [
        """Actually, I went too far at the start. Of the albums you saved for me, unsave those released before
        {year}, apart from the one I just reviewed.""",
        """I've had second thoughts about those saves you made. Keep the album we just talked about and any
        released in {year} or later, and take back the rest.""",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> set[str]:
        library = ids(world.where("saved_albums", user_id=world.user), "album_id")
        albums = albums_among(world, library if variant == "older_saves_too" else p.earlier[0])
        old = ids((album for album in albums if album["released_on"].year < p.year), "album_id")
        return old if variant == "no_exception" else old - {p.earlier[2][0]}

    def find(self, tools: Tools, p: Params) -> set[str]:
        old = (album for album in just_saved(tools, p) if album["released_on"] < str(p.year))
        return ids(old, "album_id") - {p.earlier[2][0]}

    def act(self, tools: Tools, p: Params, targets: set[str]) -> None:
        write_each(tools, "unsave_album", "album_id", targets)


class SaveTheBest(Thread):
    """Three later requests refer to what the first one did, and not to the library that it left."""

    users = MusicFamily.users
    capabilities = ["filtering", "dependency"]
    requests = [SaveRated(), WhenWasOldest(), ReviewIt(), TakeSomeBack()]
    near_misses = {
        "oldest_of_all": "Takes the oldest album of the whole library.",
        "older_saves_too": "Also unsaves albums that were saved before the conversation.",
        "no_exception": "Unsaves the reviewed album too.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        review = rng.choice(
            ["Has aged better than I have.", "Still sounds like tomorrow.", "Where it all began."]
        )
        return Params(stars=rng.choice([3, 4]), review=review, year=rng.choice([2015, 2018, 2021]))
