from random import Random

from ebench.tasks import Params, Question, Tools, Unfit
from ebench.world import World

from .drawing import MusicFamily, bound, playlist_names
from .steps import details, ids, listings, named


class CombinedLength(Question, MusicFamily):
    """A union of two paged playlists, then a sum that needs a look-up per song."""

    answer_type = "number"
    capabilities = ["full_data", "aggregation", "filtering"]
    wordings = [
        """If I played my playlists {playlists:quoted} in full, but each song only once and skipping explicit and
        taken-down songs, how many seconds would it take?""",
        """What is the total length in seconds of the available, non-explicit songs on my playlists
        {playlists:quoted} together? A song that is on both counts once.""",
        """Suppose I merged my playlists {playlists:quoted}, without repeats, and kept only what is available and
        not explicit. How long would the result be, in seconds? Don't change anything.""",
    ]
    near_misses = {
        "counts_twice": "Counts a song on both playlists twice.",
        "explicit_too": "Counts explicit songs.",
        "taken_down_too": "Counts songs that have been taken down.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        if len(names := playlist_names(world, 15)) < 2:
            raise Unfit("too few playlists")
        return Params(playlists=rng.sample(names, 2))

    def derive(self, world: World, p: Params, variant: str | None) -> int:
        lengths = world.column(
            """SELECT seconds * if($variant = 'counts_twice', count(*), 1)
               FROM playlists JOIN playlist_songs USING (playlist_id) JOIN songs USING (song_id)
               WHERE owner_id = $user AND name IN $playlists AND (NOT explicit OR $variant = 'explicit_too')
               AND (available OR $variant = 'taken_down_too') GROUP BY song_id, seconds""",
            **bound(p, variant),
        )
        return sum(lengths)

    def find(self, tools: Tools, p: Params) -> int:
        owned = tools.pages("list_playlists")
        entries = listings(
            tools, "list_playlist_songs", "playlist_id", (named(owned, n) for n in p.playlists)
        )
        available = ids(entry for listed in entries.values() for entry in listed if entry["available"])
        songs = details(tools, "get_song", "song_id", available).values()
        return sum(song["seconds"] for song in songs if not song["explicit"])
