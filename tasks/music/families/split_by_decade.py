from collections import defaultdict
from random import Random

from ebench.tasks import Params, Tools
from ebench.world import World

from .drawing import MusicFamily, Targets, a_playlist, bound, playlist_id
from .steps import details, ids, new_playlist, own_playlist, write_each


class SplitByDecade(MusicFamily):
    """Groups by a date two hops away. The groups decide how many playlists there are, and their names."""

    capabilities = ["full_data", "aggregation", "dependency", "boundary"]
    wordings = [
        """Split my playlist "{playlist}" by decade, dating each song by the release of its studio original
        (its own release if it is the studio version). Each decade with at least {size} available songs gets a
        new private playlist, named like "{playlist} 2010s"; move those songs there. Everything else stays
        where it is.""",
        """Sort the available songs on my "{playlist}" playlist into decades. Covers, remixes, live and
        acoustic versions go by when the original studio recording came out. For any decade with {size} or
        more of them, create a private playlist in the pattern "{playlist} 2010s" and move them off
        "{playlist}" onto it.""",
        """I'd like private decade playlists (for instance "{playlist} 2010s") carved out of my "{playlist}".
        A song belongs to the decade in which its studio original was released. Ignore taken-down songs
        completely, and skip decades with fewer than {size} songs. Songs that go to a new playlist should
        leave the old one.""",
    ]
    near_misses = {
        "own_release": "Dates each version by its own release, not its original's.",
        "more_than": "Skips a decade with exactly the stated number of songs.",
        "every_decade": "Makes playlists for decades with too few songs.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(playlist=a_playlist(world, rng, 21), size=rng.randint(4, 8))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        playlist = playlist_id(world, p.playlist)
        groups = world.sql(
            """SELECT year(released_on) // 10 * 10 AS decade, list(s.song_id) AS songs
               FROM playlist_songs JOIN songs s USING (song_id)
               JOIN songs o ON o.song_id = if($variant = 'own_release', s.song_id, coalesce(s.original_id, s.song_id))
               JOIN albums a ON a.album_id = o.album_id WHERE playlist_id = $id AND s.available GROUP BY decade
               HAVING count(*) >= $size + ($variant = 'more_than')::INT OR $variant = 'every_decade'""",
            id=playlist,
            **bound(p, variant),
        )
        return {"playlist": playlist, "decades": {f"{group['decade']}s": group["songs"] for group in groups}}

    def find(self, tools: Tools, p: Params) -> Targets:
        playlist, present = own_playlist(tools, p.playlist)
        songs = details(tools, "get_song", "song_id", ids(song for song in present if song["available"]))
        missing = {song["original_id"] for song in songs.values() if song["original_id"]} - songs.keys()
        known = songs | details(tools, "get_song", "song_id", missing)
        decades = defaultdict(list)
        for song_id, song in songs.items():
            decades[f"{known[song['original_id'] or song_id]['released_on'][:3]}0s"].append(song_id)
        return {
            "playlist": playlist,
            "decades": {name: group for name, group in decades.items() if len(group) >= p.size},
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        for decade, songs in sorted(targets["decades"].items()):
            new_playlist(tools, f"{p.playlist} {decade}", songs)
        moved = [song for songs in targets["decades"].values() for song in songs]
        write_each(tools, "remove_from_playlist", "song_id", moved, playlist_id=targets["playlist"])
