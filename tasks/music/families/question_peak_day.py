from collections import Counter
from random import Random

from ebench.tasks import Params, Question, Tools, best
from ebench.world import World

from .drawing import MusicFamily, a_playlist, bound, day_between
from .steps import ids, own_playlist


class PeakDay(Question, MusicFamily):
    """Sums per day over the plays of one playlist's artists."""

    answer_type = "date"
    capabilities = ["full_data", "aggregation", "dependency"]
    wordings = [
        """On which date, {first} or later, did I spend the most time listening to artists who have a song on my
        playlist "{playlist}"? Any of their songs counts, on the playlist or not.""",
        """Take every artist who appears on my "{playlist}" playlist, and all my plays of anything by them from
        {first} on, that day included. Which date has the most seconds played?""",
        """Counting from {first} inclusive, what was the date of my longest total listening time for the artists on
        my playlist "{playlist}"? Include their songs that aren't on it.""",
    ]
    near_misses = {
        "playlist_songs_only": "Counts only the songs that are on the playlist.",
        "every_artist": "Counts all listening.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(playlist=a_playlist(world, rng), first=day_between(rng, "2026-01-15", "2026-03-31"))

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        days = world.sql(
            """WITH listed AS (FROM playlists JOIN playlist_songs USING (playlist_id) JOIN songs USING (song_id)
                   WHERE owner_id = $user AND name = $playlist)
               SELECT played_at::DATE AS day, sum(seconds_played) AS n FROM plays JOIN songs USING (song_id)
               WHERE user_id = $user AND played_at >= $first
               AND (artist_id IN (SELECT artist_id FROM listed) OR $variant = 'every_artist')
               AND (song_id IN (SELECT song_id FROM listed) OR $variant != 'playlist_songs_only') GROUP BY ALL""",
            **bound(p, variant),
        )
        return str(best(days, lambda row: row["n"])["day"])

    def find(self, tools: Tools, p: Params) -> str:
        artists = ids(own_playlist(tools, p.playlist)[1], "artist_id")
        seconds: Counter[str] = Counter()
        for play in tools.pages("list_plays", first_day=p.first):
            if play["artist_id"] in artists:
                seconds[play["played_at"][:10]] += play["seconds_played"]
        return best(seconds, seconds.get)
