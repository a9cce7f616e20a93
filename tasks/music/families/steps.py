"""Look-ups and writes that several families make through the tools."""

from collections.abc import Iterable
from typing import Any

from ebench.tasks import Tools, only
from ebench.world import Row

SONGS_PER_CALL = 50


def ids(items: Iterable[Row], column: str = "song_id") -> set[str]:
    return {item[column] for item in items}


def details(tools: Tools, tool: str, argument: str, values: Iterable[str]) -> dict[str, Any]:
    """One call for each value, in one turn."""
    keys = sorted(set(values))
    return dict(zip(keys, tools.each(tool, [{argument: key} for key in keys]), strict=True))


def listings(tools: Tools, tool: str, argument: str, values: Iterable[str]) -> dict[str, list[Any]]:
    """All the pages of a listing, for each value."""
    keys = sorted(set(values))
    return dict(zip(keys, tools.pages_each(tool, [{argument: key} for key in keys]), strict=True))


def mine(tools: Tools, *names: str) -> list[list[Any]]:
    """Several listings that take no arguments."""
    return tools.pages_together((name, {}) for name in names)


def named(playlists: Iterable[Row], name: str) -> str:
    return str(only(playlist for playlist in playlists if playlist["name"] == name)["playlist_id"])


def own_playlist(tools: Tools, name: str) -> tuple[str, list[Any]]:
    playlist = named(tools.pages("list_playlists"), name)
    return playlist, tools.pages("list_playlist_songs", playlist_id=playlist)


def readable(people: Iterable[Row]) -> set[str]:
    return {person["user_id"] for person in people if not person["private"] and not person["closed"]}


def write_each(tools: Tools, tool: str, argument: str, values: Iterable[str], **same: Any) -> None:
    tools.each(tool, [{argument: value, **same} for value in sorted(values)])


def add_songs(tools: Tools, playlist: str, songs: Iterable[str]) -> None:
    ordered = sorted(set(songs))
    batches = [ordered[start : start + SONGS_PER_CALL] for start in range(0, len(ordered), SONGS_PER_CALL)]
    tools.each("add_to_playlist", [{"playlist_id": playlist, "song_ids": batch} for batch in batches])


def remove_entries(tools: Tools, entries: Iterable[tuple[str, str]]) -> None:
    tools.each(
        "remove_from_playlist",
        [{"playlist_id": playlist, "song_id": song} for playlist, song in sorted(entries)],
    )


def new_playlist(tools: Tools, name: str, songs: Iterable[str], **options: Any) -> str:
    playlist = str(tools.call("create_playlist", name=name, **options)["playlist_id"])
    add_songs(tools, playlist, songs)
    return playlist


def songs_on(tools: Tools, playlists: Iterable[Row]) -> dict[str, list[Any]]:
    return listings(tools, "list_playlist_songs", "playlist_id", ids(playlists, "playlist_id"))


def users_with_handles(tools: Tools, handles: list[str]) -> list[str]:
    results = listings(tools, "search_users", "query", handles)
    return [
        only(user for user in results[handle] if user["handle"] == handle)["user_id"] for handle in handles
    ]
