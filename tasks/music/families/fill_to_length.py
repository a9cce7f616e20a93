from random import Random

from ebench.tasks import Params, Tools
from ebench.world import World

from .drawing import MusicFamily, Targets, a_playlist, playlist_id
from .steps import add_songs, details, ids, own_playlist, write_each


class FillToLength(MusicFamily):
    """A running total: what is removed first decides the room, and each choice decides the next."""

    capabilities = ["aggregation", "dependency", "boundary", "filtering"]
    wordings = [
        """My playlist "{playlist}" has to fit a {minutes}-minute journey. First remove its taken-down songs.
        Then go through my available favourites that aren't on it, most recently favourited first, adding each
        one that keeps the total length at or under {minutes} minutes. If one doesn't fit, skip it and carry
        on to the end.""",
        """Top up my playlist "{playlist}" to no more than {minutes} minutes in all, after clearing out its
        unavailable songs. Consider each of my available favourites not already on it, from the newest
        favourite to the oldest, and add it if it still fits. Don't stop at the first that is too long.""",
        """Drop the taken-down songs from my "{playlist}" playlist, then fill it from my favourites, latest
        favourited first. Pass over any that are unavailable, already on it, or would push its running time
        past {minutes} minutes, and keep going until you've considered them all.""",
    ]
    near_misses = {
        "stops_at_first_misfit": "Stops at the first song that doesn't fit.",
        "counts_removed": "Counts the removed songs toward the length.",
        "oldest_first": "Starts from the oldest favourite.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        playlist = a_playlist(world, rng)
        (seconds,) = world.column(
            "SELECT sum(seconds) FROM playlist_songs JOIN songs USING (song_id) WHERE playlist_id = $id",
            id=playlist_id(world, playlist),
        )
        return Params(playlist=playlist, minutes=(seconds // 600 + rng.randint(5, 9)) * 10)

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        playlist = playlist_id(world, p.playlist)
        present = world.sql(
            "FROM playlist_songs JOIN songs USING (song_id) WHERE playlist_id = $id", id=playlist
        )
        queue = world.sql(
            f"""SELECT song_id, seconds FROM favourites JOIN songs USING (song_id) WHERE user_id = $user AND available
                AND song_id NOT IN (SELECT song_id FROM playlist_songs WHERE playlist_id = $id)
                ORDER BY added_at {"ASC" if variant == "oldest_first" else "DESC"}, song_id""",
            id=playlist,
        )
        total = sum(song["seconds"] for song in present if song["available"] or variant == "counts_removed")
        add = []
        for song in queue:
            if total + song["seconds"] <= p.minutes * 60:
                total += song["seconds"]
                add.append(song["song_id"])
            elif variant == "stops_at_first_misfit":
                break
        return {
            "playlist": playlist,
            "remove": ids(song for song in present if not song["available"]),
            "add": add,
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        playlist, present = own_playlist(tools, p.playlist)
        kept = ids(song for song in present if song["available"])
        queue = [
            song
            for song in tools.pages("list_favourites")
            if song["available"] and song["song_id"] not in kept
        ]
        songs = details(tools, "get_song", "song_id", kept | ids(queue))
        room, add = p.minutes * 60 - sum(songs[song]["seconds"] for song in kept), []
        for favourite in sorted(queue, key=lambda song: song["added_at"], reverse=True):
            if (seconds := songs[favourite["song_id"]]["seconds"]) <= room:
                room -= seconds
                add.append(favourite["song_id"])
        return {"playlist": playlist, "remove": ids(present) - kept, "add": add}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(
            tools, "remove_from_playlist", "song_id", targets["remove"], playlist_id=targets["playlist"]
        )
        add_songs(tools, targets["playlist"], targets["add"])
