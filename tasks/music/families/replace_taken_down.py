from random import Random

from ebench.tasks import Params, Tools, top
from ebench.world import World

from .drawing import MusicFamily, Targets, as_entries, bound
from .steps import add_songs, ids, listings, remove_entries, songs_on


class ReplaceTakenDown(MusicFamily):
    """Follows each dead entry to its other versions, and picks the best of those that qualify."""

    capabilities = ["full_data", "filtering", "dependency"]
    wordings = [
        """Remove every taken-down song from the playlists I own. Where the same artist has another available
        version of that song, {version} versions aside, add the most streamed such version to the same
        playlist (if it's already on there, add nothing).""",
        """Some songs on the playlists I own are no longer available. Take them all off. For each, look at its
        other available versions by the same artist, ignoring {version} ones: if there are any, the playlist
        it came off should have the one with the most streams.""",
        """Please repair all the playlists I own. Each unavailable song comes off, and is replaced on that
        playlist by its most streamed available version from the same artist, leaving {version} versions out
        of the running. If no version qualifies, or the winner is on the playlist already, just remove the
        song.""",
    ]
    near_misses = {
        "any_artist": "Takes another artist's version as the replacement.",
        "any_version": "Uses the kind of version that was ruled out.",
        "keeps_unreplaced": "Leaves taken-down songs that have no replacement.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(version=rng.choice(["live", "remix", "acoustic"]))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        rows = world.sql(
            """SELECT playlist_id, dead.song_id, arg_max(other.song_id, other.streams) AS replacement
               FROM playlists JOIN playlist_songs USING (playlist_id) JOIN songs dead USING (song_id)
               LEFT JOIN (FROM songs WHERE available AND (version != $version OR $variant = 'any_version')) other
                 ON coalesce(other.original_id, other.song_id) = coalesce(dead.original_id, dead.song_id)
                 AND (other.artist_id = dead.artist_id OR $variant = 'any_artist')
               WHERE owner_id = $user AND NOT dead.available GROUP BY ALL""",
            **bound(p, variant),
        )
        replaced = [row for row in rows if row["replacement"]]
        return {
            "remove": as_entries(replaced if variant == "keeps_unreplaced" else rows),
            "add": {(row["playlist_id"], row["replacement"]) for row in replaced},
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        entries = songs_on(tools, tools.pages("list_playlists"))
        dead = [
            (playlist, song) for playlist, songs in entries.items() for song in songs if not song["available"]
        ]
        versions = listings(tools, "list_song_versions", "song_id", ids(song for _, song in dead))
        add = set()
        for playlist, song in dead:
            options = [
                other
                for other in versions[song["song_id"]]
                if other["available"]
                and other["artist_id"] == song["artist_id"]
                and other["version"] != p.version
            ]
            add |= {(playlist, other["song_id"]) for other in top(options, 1, lambda other: other["streams"])}
        return {"remove": [(playlist, song["song_id"]) for playlist, song in dead], "add": add}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        remove_entries(tools, targets["remove"])
        for playlist in sorted({playlist for playlist, _ in targets["add"]}):
            add_songs(tools, playlist, [song for place, song in targets["add"] if place == playlist])
