from collections import Counter
from datetime import date
from random import Random

from ebench.tasks import Params, Tools, top
from ebench.world import World

from .drawing import MusicFamily, Targets, bound, day_between
from .steps import ids, listings, mine, new_playlist, write_each


class Rediscover(MusicFamily):
    """A ranking within one month, a set difference over all history, and a second window for the follows."""

    capabilities = ["full_data", "aggregation", "filtering", "dependency"]
    wordings = [
        """Make a private playlist "{name}". For each of the three artists I played most often in
        {month:month}, put in all their available songs that I've never played, live versions aside. Then
        unfollow every artist I haven't played on or after {since}.""",
        """Take my top three artists of {month:month} by number of plays. I'd like a new private playlist,
        "{name}", with every song of theirs that is available, isn't a live version and is nowhere in my
        listening history. Also, stop following the artists I have no plays of from {since} onwards.""",
        """Two things. Unfollow any artist I haven't played since {since} (a play on that day counts). And
        create the private playlist "{name}" from the three artists with the most plays in my history for
        {month:month}: everything available by them that I have never played, except live versions.""",
    ]
    near_misses = {
        "all_time_top": "Ranks artists over the whole history, not the month.",
        "keeps_live": "Includes live versions.",
        "unplayed_that_month": "Includes songs that were played in other months.",
        "never_played_artists": "Unfollows only artists who were never played at all.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            name=rng.choice(["Rediscover", "Deep Cuts", "Still Unheard"]),
            month=date(2026, rng.randint(1, 6), 1),
            since=day_between(rng, "2026-04-15", "2026-06-01"),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        counts = world.sql(
            """SELECT artist_id, count(*) AS n FROM plays JOIN songs USING (song_id) WHERE user_id = $user
               AND (date_trunc('month', played_at) = $month OR $variant = 'all_time_top')
               GROUP BY ALL ORDER BY n DESC, artist_id""",
            **bound(p, variant),
        )
        leaders = counts[:3] if variant else top(counts, 3, lambda row: row["n"])
        songs = world.column(
            """SELECT song_id FROM songs WHERE artist_id IN $artists AND available
               AND (version != 'live' OR $variant = 'keeps_live')
               AND song_id NOT IN (SELECT song_id FROM plays WHERE user_id = $user
                   AND ($variant != 'unplayed_that_month' OR date_trunc('month', played_at) = $month))""",
            artists=[row["artist_id"] for row in leaders],
            **bound(p, variant),
        )
        unfollow = world.column(
            """SELECT artist_id FROM artist_follows WHERE user_id = $user EXCEPT
               SELECT artist_id FROM plays JOIN songs USING (song_id)
               WHERE user_id = $user AND (played_at >= $since OR $variant = 'never_played_artists')""",
            **bound(p, variant),
        )
        return {"songs": songs, "unfollow": unfollow}

    def find(self, tools: Tools, p: Params) -> Targets:
        plays, follows = mine(tools, "list_plays", "list_followed_artists")
        counts = Counter(
            play["artist_id"] for play in plays if play["played_at"].startswith(f"{p.month:%Y-%m}")
        )
        catalogues = listings(tools, "list_artist_songs", "artist_id", top(counts, 3, counts.__getitem__))
        playable = (
            s for songs in catalogues.values() for s in songs if s["available"] and s["version"] != "live"
        )
        recent = ids((play for play in plays if play["played_at"] >= str(p.since)), "artist_id")
        return {"songs": ids(playable) - ids(plays), "unfollow": ids(follows, "artist_id") - recent}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        new_playlist(tools, p.name, targets["songs"])
        write_each(tools, "unfollow_artist", "artist_id", targets["unfollow"])
