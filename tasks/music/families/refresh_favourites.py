from collections import Counter
from random import Random

from ebench.tasks import Params, Tools
from ebench.world import World

from .drawing import MusicFamily, Targets, bound, day_between
from .steps import details, ids, write_each


class RefreshFavourites(MusicFamily):
    """Counts plays against a threshold in one direction, and their absence in the other, with an age exception."""

    capabilities = ["full_data", "aggregation", "boundary"]
    wordings = [
        """Bring my favourites up to date with what I've played from {since} onwards. Add every available song
        with at least {plays} plays in that time. Remove the favourites with no plays in that time, but only
        those I added before {added}.""",
        """Look at my listening from {since} (inclusive) until now. Any available song I played {plays} or
        more times in that period should be a favourite. Any favourite I didn't play at all in that period
        should go, unless I added it on or after {added}.""",
        """My favourites are stale. Counting only plays on or after {since}: unfavourite the songs with none,
        provided they became favourites before {added}, and favourite the available songs with {plays} or
        more.""",
    ]
    near_misses = {
        "more_than": "Skips songs with exactly the stated number of plays.",
        "whole_history": "Counts plays from before the period.",
        "drops_new_favourites": "Also removes favourites that were added recently.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            since=day_between(rng, "2026-02-01", "2026-04-01"),
            plays=rng.choice([2, 3]),
            added=day_between(rng, "2025-09-01", "2026-01-31"),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        counted = """WITH counted AS (SELECT song_id, count(*) AS n FROM plays WHERE user_id = $user
                     AND (played_at >= $since OR $variant = 'whole_history') GROUP BY ALL)"""
        add = world.column(
            f"""{counted} SELECT song_id FROM counted JOIN songs USING (song_id)
                WHERE available AND n >= $plays + ($variant = 'more_than')::INT
                EXCEPT SELECT song_id FROM favourites WHERE user_id = $user""",
            **bound(p, variant),
        )
        remove = world.column(
            f"""{counted} SELECT song_id FROM favourites ANTI JOIN counted USING (song_id)
                WHERE user_id = $user AND (added_at < $added OR $variant = 'drops_new_favourites')""",
            **bound(p, variant),
        )
        return {"add": add, "remove": remove}

    def find(self, tools: Tools, p: Params) -> Targets:
        plays, favourites = tools.pages_together(
            [("list_plays", {"first_day": p.since}), ("list_favourites", {})]
        )
        counts = Counter(play["song_id"] for play in plays)
        frequent = {song for song in counts if counts[song] >= p.plays} - ids(favourites)
        return {
            "add": ids(
                song for song in details(tools, "get_song", "song_id", frequent).values() if song["available"]
            ),
            "remove": ids(song for song in favourites if song["added_at"] < str(p.added)) - counts.keys(),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "favourite_song", "song_id", targets["add"])
        write_each(tools, "unfavourite_song", "song_id", targets["remove"])
