from collections import Counter
from datetime import date, timedelta
from random import Random

from ebench.tasks import Ask, AskQuestion, Params, SmallTalk, Thread, Tools, Unfit, top
from ebench.world import Row, World

from .drawing import MusicFamily, Targets
from .steps import add_songs, details, ids, new_playlist, remove_entries

PLAYED = """FROM plays JOIN songs USING (song_id) JOIN artists USING (artist_id)
            WHERE user_id = $user AND (date_trunc('month', played_at) = $month OR $any_month)"""


def ranked_artist(world: World, p: Params, place: int, *, any_month: bool = False) -> Row:
    artists = world.sql(
        f"SELECT artist_id, name, count(*) AS n {PLAYED} GROUP BY ALL", month=p.month, any_month=any_month
    )
    return top(artists, place, lambda artist: artist["n"])[-1]


def played_songs(world: World, p: Params, place: int, *, any_month: bool = False) -> list[Row]:
    return world.sql(
        f"SELECT DISTINCT song_id, explicit {PLAYED} AND artist_id = $artist AND available",
        month=p.month,
        any_month=any_month,
        artist=ranked_artist(world, p, place)["artist_id"],
    )


def plays_of_ranked(tools: Tools, p: Params, place: int) -> list[Row]:
    last_day = (p.month + timedelta(days=31)).replace(day=1) - timedelta(days=1)
    plays = tools.pages("list_plays", first_day=p.month, last_day=last_day)
    counts = Counter(play["artist_id"] for play in plays)
    artist = top(counts, place, counts.get)[-1]
    return [play for play in plays if play["artist_id"] == artist]


class WhoLed(AskQuestion):
    wordings = [
        "Which artist did I play the most times in {month:month}? Give me the name.",
        "By number of plays, who was my top artist of {month:month}? Just the name.",
        "What's the name of the artist with the most plays in my history for {month:month}?",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        return str(ranked_artist(world, p, 1, any_month=variant == "all_time_top")["name"])

    def find(self, tools: Tools, p: Params) -> str:
        return str(tools.call("get_artist", artist_id=plays_of_ranked(tools, p, 1)[0]["artist_id"])["name"])


class CollectThem(Ask):
    wordings = [
        'Put the available songs of theirs that I played that month on a new private playlist, "{name}".',
        'Make me a private playlist "{name}" of whatever I played by them then, if it is still available.',
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> set[str]:
        if len(songs := ids(played_songs(world, p, 1, any_month=variant == "forgets_month"))) < 3:
            raise Unfit("too few songs")
        return songs

    def find(self, tools: Tools, p: Params) -> set[str]:
        songs = details(tools, "get_song", "song_id", ids(plays_of_ranked(tools, p, 1)))
        return ids(song for song in songs.values() if song["available"])

    def act(self, tools: Tools, p: Params, targets: set[str]) -> str:
        return new_playlist(tools, p.name, targets)


class AddRunnerUp(Ask):
    wordings = [
        """Add the runner-up's songs to it by the same rule. And I've changed my mind about one thing: the playlist
        should have nothing explicit on it, from either of them.""",
        """On second thoughts it should cover the artist in second place too, chosen the same way, but the whole
        playlist must be free of explicit songs.""",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        explicit = ids(song for song in played_songs(world, p, 1) if song["explicit"])
        add = ids(song for song in played_songs(world, p, 2) if not song["explicit"])
        return {"add": add, "remove": set() if variant == "keeps_explicit" else explicit}

    def find(self, tools: Tools, p: Params) -> Targets:
        second = ids(plays_of_ranked(tools, p, 2))
        songs = details(tools, "get_song", "song_id", second | p.earlier[1])
        fit = ids(song for song in songs.values() if song["available"] and not song["explicit"])
        return {"add": second & fit, "remove": p.earlier[1] - fit}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        add_songs(tools, p.made[1], targets["add"])
        remove_entries(tools, [(p.made[1], song) for song in targets["remove"]])


class ArtistOfTheMonth(Thread):
    """A month and a rule, each stated once, carry across small talk to a change of mind."""

    users = MusicFamily.users
    capabilities = ["aggregation", "dependency", "filtering"]
    requests = [
        WhoLed(),
        CollectThem(),
        SmallTalk(
            "Lovely. Funny how one artist can take over a whole month, isn't it?",
            "Thanks! My flatmate says I play things to death, and she may have a point.",
        ),
        AddRunnerUp(),
    ]
    near_misses = {
        "all_time_top": "Names the top artist of all history.",
        "forgets_month": "Collects the songs played in any month.",
        "keeps_explicit": "Applies the new rule only to the songs added last.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        month = date(2026, rng.randint(1, 6), 1)
        return Params(month=month, name=rng.choice(["On Repeat", "That Phase", "Heavy Rotation"]))
