from collections import Counter
from random import Random

from ebench.tasks import Params, Question, Tools, Unfit
from ebench.world import World

from .drawing import MusicFamily, bound, day_between
from .steps import ids, songs_on


class UnheardStaples(Question, MusicFamily):
    """Counts songs across paged playlists, less those in a window of history."""

    answer_type = "ids"
    capabilities = ["full_data", "aggregation", "filtering", "boundary"]
    wordings = [
        """Which available songs are on at least {playlists} of the playlists I own, but haven't been played by me
        on or after {day}? Give the song ids.""",
        """List the ids of the songs that appear on {playlists} or more of my own playlists and have no play in my
        history from {day} on, that day included. Leave out taken-down songs.""",
        """I keep some songs on lots of playlists and never listen. What are the song ids of those that are still
        available, sit on no fewer than {playlists} playlists that I own, and that I last played before {day} or
        never?""",
    ]
    near_misses = {
        "more_than": "Skips songs on exactly the stated number of playlists.",
        "taken_down_too": "Includes songs that have been taken down.",
        "never_played": "Lists only songs that were never played at all.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(playlists=rng.choice([2, 3]), day=day_between(rng, "2026-04-01", "2026-05-31"))

    def derive(self, world: World, p: Params, variant: str | None) -> list[str]:
        songs = world.column(
            """SELECT song_id FROM playlists JOIN playlist_songs USING (playlist_id) JOIN songs USING (song_id)
               WHERE owner_id = $user AND (available OR $variant = 'taken_down_too')
               GROUP BY ALL HAVING count(*) >= $playlists + ($variant = 'more_than')::INT
               EXCEPT SELECT song_id FROM plays
               WHERE user_id = $user AND (played_at >= $day OR $variant = 'never_played') ORDER BY song_id""",
            **bound(p, variant),
        )
        if not variant and len(songs) < 3:
            raise Unfit("too few songs")
        return songs

    def find(self, tools: Tools, p: Params) -> list[str]:
        entries = songs_on(tools, tools.pages("list_playlists")).values()
        counts = Counter(entry["song_id"] for listed in entries for entry in listed if entry["available"])
        heard = ids(tools.pages("list_plays", first_day=p.day))
        return sorted(song for song in counts if counts[song] >= p.playlists and song not in heard)
