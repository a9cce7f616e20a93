"""The short forms in which rows appear in lists. Agents pay for every token of them."""

from collections.abc import Iterable
from operator import itemgetter

from ebench.world import Row, World


def fields(row: Row, *names: str) -> dict[str, object]:
    return {name: row[name] for name in names}


def newest_first(rows: Iterable[Row], column: str) -> list[Row]:
    return sorted(rows, key=itemgetter(column), reverse=True)


def containing(rows: Iterable[Row], query: str, *columns: str) -> list[Row]:
    wanted = query.strip().casefold()
    return [row for row in rows if any(wanted in row[column].casefold() for column in columns)]


def song_card(world: World, song_id: str) -> Row:
    song = world.get("songs", song_id)
    artist = world.get("artists", song["artist_id"])["name"]
    return {
        **fields(song, "song_id", "title", "artist_id"),
        "artist": artist,
        **fields(song, "version", "available"),
    }


def track_card(song: Row) -> Row:
    return fields(song, "song_id", "title", "version", "available", "streams")


def album_card(world: World, album_id: str) -> Row:
    album = world.get("albums", album_id)
    artist = world.get("artists", album["artist_id"])["name"]
    return {
        **fields(album, "album_id", "title", "artist_id"),
        "artist": artist,
        **fields(album, "kind", "released_on"),
    }


def user_card(world: World, user_id: str) -> Row:
    return fields(world.get("users", user_id), "user_id", "handle", "name", "private", "closed")


def playlist_card(world: World, playlist_id: str) -> Row:
    playlist = world.get("playlists", playlist_id)
    size = len(world.where("playlist_songs", playlist_id=playlist_id))
    return {**fields(playlist, "playlist_id", "name", "owner_id", "public"), "songs": size}
