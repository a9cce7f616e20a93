from collections import defaultdict
from random import Random

from ebench.tasks import Params, Tools, top
from ebench.world import World

from .drawing import MusicFamily, Targets, bound
from .steps import details, ids, new_playlist


class WorkoutMix(MusicFamily):
    """Filters on facts that need a look-up per song, and only then takes the best of each group."""

    capabilities = ["full_data", "filtering", "boundary", "aggregation"]
    wordings = [
        """Make a public playlist "{name}" with the description "{description}". Draw on my favourites that
        are available, not explicit, and from {slowest} to {fastest} bpm inclusive. Where an artist has more
        than two such songs, use just their two most streamed.""",
        """I need running music. Of my available, non-explicit favourites with a tempo of at least {slowest}
        and at most {fastest} bpm, take up to two per artist, preferring higher stream counts. Put them in a
        new public playlist called "{name}", described as "{description}".""",
        """Go through my favourites and discard anything explicit, taken down, slower than {slowest} bpm or
        faster than {fastest} bpm (just for this, don't unfavourite them). From what's left, each artist's top
        two by streams, or their only one, go in a new public playlist "{name}" with the description
        "{description}".""",
    ]
    near_misses = {
        "bounds_left_out": "Skips songs whose tempo is exactly on a limit.",
        "keeps_explicit": "Includes explicit songs.",
        "no_artist_limit": "Takes more than two songs from an artist.",
        "limit_before_tempo": "Picks each artist's top two before looking at tempo.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        slowest = rng.choice([90, 100, 110, 120])
        return Params(
            name=rng.choice(["Tempo Run", "Intervals", "Hill Repeats"]),
            description=rng.choice(["Keep the pace", "Clean and quick", "For the running club"]),
            slowest=slowest,
            fastest=slowest + rng.choice([40, 50]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        songs = world.column(
            """SELECT song_id FROM (
                   SELECT *, bpm BETWEEN $slowest AND $fastest
                       AND ($variant != 'bounds_left_out' OR bpm NOT IN ($slowest, $fastest)) AS on_tempo
                   FROM favourites JOIN songs USING (song_id)
                   WHERE user_id = $user AND available AND (NOT explicit OR $variant = 'keeps_explicit'))
               WHERE on_tempo OR $variant = 'limit_before_tempo'
               QUALIFY on_tempo AND (row_number() OVER (PARTITION BY artist_id ORDER BY streams DESC, song_id) <= 2
                                     OR $variant = 'no_artist_limit')""",
            **bound(p, variant),
        )
        return {"songs": songs}

    def find(self, tools: Tools, p: Params) -> Targets:
        available = ids(song for song in tools.pages("list_favourites") if song["available"])
        by_artist = defaultdict(list)
        for song in details(tools, "get_song", "song_id", available).values():
            if not song["explicit"] and p.slowest <= song["bpm"] <= p.fastest:
                by_artist[song["artist_id"]].append(song)
        return {
            "songs": ids(
                song for songs in by_artist.values() for song in top(songs, 2, lambda one: one["streams"])
            )
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        new_playlist(tools, p.name, targets["songs"], public=True, description=p.description)
