from collections import Counter
from random import Random

from ebench.tasks import Params, Tools, top
from ebench.world import World

from .drawing import MusicFamily, Targets, a_playlist, bound, playlist_id
from .steps import ids, new_playlist, own_playlist, write_each


class CapArtists(MusicFamily):
    """Ranks within groups by a count from elsewhere, with a tie-break, after a removal that changes the groups."""

    capabilities = ["full_data", "aggregation", "dependency"]
    wordings = [
        """My playlist "{playlist}" leans too hard on a few artists. First remove its taken-down songs. Then
        keep at most {most} songs per artist: the ones I've played most often, with ties going to the song
        added to the playlist earlier. Move the others to a new private playlist "{name}".""",
        """Limit each artist to {most} songs on my "{playlist}" playlist. Unavailable songs just come off and
        don't use up a place. Among the rest, those with the most plays in my history stay; if plays are
        equal, the one that has been on the playlist longer wins. Everything that misses out moves to a new
        private playlist called "{name}".""",
        """Clear the unavailable songs off my playlist "{playlist}". Rank each artist's remaining songs there
        by my number of plays, highest first, then by when they were added to it, oldest first. Those ranked
        below the top {most} should leave it and go on a new private playlist, "{name}".""",
    ]
    near_misses = {
        "by_streams": "Ranks by worldwide streams, not the user's plays.",
        "newer_wins": "Breaks ties in favour of the later entry.",
        "dead_songs_count": "Lets taken-down songs use up an artist's places.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            playlist=a_playlist(world, rng, 25),
            most=rng.choice([2, 3]),
            name=rng.choice(["Overflow", "The Bench", "Spares"]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        playlist = playlist_id(world, p.playlist)
        entries = world.sql(
            f"""SELECT song_id, available, row_number() OVER (
                    PARTITION BY artist_id, available OR $variant = 'dead_songs_count'
                    ORDER BY if($variant = 'by_streams', streams, coalesce(n, 0)) DESC,
                             added_at {"DESC" if variant == "newer_wins" else "ASC"}, song_id) AS place
                FROM playlist_songs JOIN songs USING (song_id)
                LEFT JOIN (SELECT song_id, count(*) AS n FROM plays WHERE user_id = $user GROUP BY ALL) USING (song_id)
                WHERE playlist_id = $id""",
            id=playlist,
            **bound(p, variant),
        )
        move = ids(entry for entry in entries if entry["available"] and entry["place"] > p.most)
        return {
            "playlist": playlist,
            "move": move,
            "drop": ids(entry for entry in entries if not entry["available"]),
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        playlist, present = own_playlist(tools, p.playlist)
        plays = Counter(play["song_id"] for play in tools.pages("list_plays"))
        available = [song for song in present if song["available"]]
        kept = []
        for artist in ids(available, "artist_id"):
            theirs = (song for song in available if song["artist_id"] == artist)
            kept += top(theirs, p.most, lambda song: (-plays[song["song_id"]], song["added_at"]), lowest=True)
        return {
            "playlist": playlist,
            "move": ids(available) - ids(kept),
            "drop": ids(present) - ids(available),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        new_playlist(tools, p.name, targets["move"])
        leaving = targets["move"] | targets["drop"]
        write_each(tools, "remove_from_playlist", "song_id", leaving, playlist_id=targets["playlist"])
