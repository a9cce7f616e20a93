from collections import Counter, defaultdict
from random import Random

from ebench.tasks import Params, Tools, best
from ebench.world import World

from .drawing import MusicFamily, Targets, as_entries, bound
from .steps import details, ids, remove_entries, songs_on, write_each


class DedupePlaylists(MusicFamily):
    """Compares entries across playlists, then judges each playlist by what is left on it."""

    capabilities = ["full_data", "aggregation", "dependency", "cascade"]
    wordings = [
        """Where the very same recording is on more than one of the playlists I own, keep it only on the one
        it was added to first. After that, delete any playlist of mine left with fewer than {size} songs,
        unless it has collaborators. Taken-down songs count like any other.""",
        """No song should be on two playlists that I own (different versions are different songs, and
        unavailable ones count too). Its earliest-added entry stays, and the later ones go. Once that's done,
        my playlists with under {size} songs and no collaborators can be deleted, songs and all.""",
        """De-duplicate across all playlists I own: for each recording, available or not, remove every entry
        but the oldest. Then look at the new sizes, and delete each playlist that has no collaborators and
        doesn't reach {size} songs.""",
    ]
    near_misses = {
        "keeps_latest": "Keeps the most recent entry of each song.",
        "sizes_before": "Judges playlists by their sizes before duplicates are removed.",
        "deletes_shared": "Deletes small playlists that have collaborators.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(size=rng.choice([8, 10, 12, 15, 18, 20]))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        ranked = f"""WITH ranked AS (SELECT playlist_id, song_id, row_number() OVER (PARTITION BY song_id
                ORDER BY added_at {"DESC" if variant == "keeps_latest" else "ASC"}, playlist_id) = 1 AS kept
            FROM playlists JOIN playlist_songs USING (playlist_id) WHERE owner_id = $user)"""
        delete = world.column(
            f"""{ranked} SELECT playlist_id FROM ranked
                WHERE playlist_id NOT IN (SELECT playlist_id FROM collaborators) OR $variant = 'deletes_shared'
                GROUP BY ALL HAVING count(*) FILTER (kept OR $variant = 'sizes_before') < $size""",
            **bound(p, variant),
        )
        repeats = as_entries(world.sql(f"{ranked} FROM ranked WHERE NOT kept"))
        return {"delete": delete, "entries": [entry for entry in repeats if entry[0] not in delete]}

    def find(self, tools: Tools, p: Params) -> Targets:
        contents = songs_on(tools, tools.pages("list_playlists"))
        places = defaultdict(list)
        for playlist, songs in contents.items():
            for song in songs:
                places[song["song_id"]].append((song["added_at"], playlist))
        home = {
            song: best(entries, lambda entry: entry[0], lowest=True)[1] for song, entries in places.items()
        }
        sizes = Counter(home.values())
        small = details(
            tools, "get_playlist", "playlist_id", (one for one in contents if sizes[one] < p.size)
        )
        delete = [playlist for playlist in small if not small[playlist]["collaborators"]]
        entries = [
            (playlist, song)
            for playlist in contents.keys() - delete
            for song in ids(contents[playlist])
            if home[song] != playlist
        ]
        return {"delete": delete, "entries": entries}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        remove_entries(tools, targets["entries"])
        write_each(tools, "delete_playlist", "playlist_id", targets["delete"])
