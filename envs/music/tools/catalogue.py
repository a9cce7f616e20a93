"""Songs, albums, artists and labels. Listeners can only read them."""

from typing import Annotated

from ebench.world import Page, Row, ToolError, World, tool

from .cards import album_card, containing, fields, newest_first, song_card, track_card


@tool(writes=False)
def search_songs(world: World, query: str) -> Page[Row]:
    """Find songs whose title contains the text, most streamed first."""
    songs = sorted(containing(world.where("songs"), query, "title"), key=lambda song: -song["streams"])
    return Page(songs, lambda song: song_card(world, song["song_id"]))


@tool(writes=False)
def get_song(world: World, song_id: str) -> Row:
    """Get a song's album, release date, genre, length in seconds, tempo, explicit flag and worldwide streams.
    Unless it is a studio version, original_id is the studio recording that it is a version of."""
    song = world.get("songs", song_id)
    artist, album = world.get("artists", song["artist_id"]), world.get("albums", song["album_id"])
    return {
        **song,
        "artist": artist["name"],
        "genre": artist["genre"],
        "album": album["title"],
        "released_on": album["released_on"],
    }


@tool(writes=False)
def list_song_versions(world: World, song_id: str) -> Page[Row]:
    """List every version of a song, itself included, with streams: the studio original, then its live,
    acoustic, remix and cover versions. Unrelated songs with the same title are not versions."""
    original = world.get("songs", song_id)["original_id"] or song_id
    versions = [world.get("songs", original), *world.where("songs", original_id=original)]
    return Page(versions, lambda song: {**song_card(world, song["song_id"]), "streams": song["streams"]})


@tool(writes=False)
def search_artists(world: World, query: str) -> Page[Row]:
    """Find artists whose name or genre contains the text."""
    artists = containing(world.where("artists"), query, "name", "genre")
    return Page(artists, lambda artist: fields(artist, "artist_id", "name", "genre", "country"))


@tool(writes=False)
def get_artist(world: World, artist_id: str) -> Row:
    """Get an artist's name, genre, country, year formed and monthly listeners."""
    return world.get("artists", artist_id)


@tool(writes=False)
def list_artist_songs(world: World, artist_id: str) -> Page[Row]:
    """List all of an artist's songs, album by album, with streams."""
    world.get("artists", artist_id)
    songs = world.where("songs", artist_id=artist_id)
    return Page(songs, lambda song: {**track_card(song), "album_id": song["album_id"]})


@tool(writes=False)
def list_albums(
    world: World,
    artist_id: Annotated[str | None, "Give this, label_id or both."] = None,
    label_id: str | None = None,
) -> Page[Row]:
    """List an artist's or a label's albums, newest first. An album is a release of any kind: lp, ep, single
    or live."""
    wanted = {name: value for name, value in (("artist_id", artist_id), ("label_id", label_id)) if value}
    if not wanted:
        raise ToolError("Give an artist_id or a label_id.")
    if artist_id:
        world.get("artists", artist_id)
    if label_id:
        world.get("labels", label_id)
    albums = newest_first(world.where("albums", **wanted), "released_on")
    return Page(albums, lambda album: album_card(world, album["album_id"]))


@tool(writes=False)
def get_album(world: World, album_id: str) -> Row:
    """Get an album with its label (null if self-released) and all its tracks in order."""
    label_id = world.get("albums", album_id)["label_id"]
    return {
        **album_card(world, album_id),
        "label": world.get("labels", label_id) if label_id else None,
        "tracks": [track_card(song) for song in world.where("songs", album_id=album_id)],
    }
