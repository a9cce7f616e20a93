"""Playlists and the songs on them."""

from typing import Annotated, Any

from ebench.world import Page, Row, ToolError, World, tool

from .cards import fields, playlist_card, song_card, user_card
from .rules import (
    checked_text,
    editable_playlist,
    existing,
    optional_text,
    own_playlist,
    role_in,
    visible_playlist,
)

FREE_PLAYLISTS = 15
SONGS_PER_CALL = 50


@tool(writes=False)
def list_playlists(world: World, owner_id: Annotated[str | None, "You by default."] = None) -> Page[Row]:
    """List the playlists that a user owns, with their numbers of songs. Of another user's, you see those that
    are public or on which you collaborate."""
    owned = world.where("playlists", owner_id=world.get("users", owner_id or world.user)["user_id"])
    visible = [playlist for playlist in owned if playlist["public"] or role_in(world, playlist)]
    return Page(visible, lambda playlist: playlist_card(world, playlist["playlist_id"]))


@tool(writes=False)
def get_playlist(world: World, playlist_id: str) -> Row:
    """Get a playlist's description, its collaborators with their roles, and how many people have saved it."""
    playlist = visible_playlist(world, playlist_id)
    seats = world.where("collaborators", playlist_id=playlist_id)
    return {
        **playlist,
        "saves": len(world.where("saved_playlists", playlist_id=playlist_id)),
        "collaborators": [{**user_card(world, seat["user_id"]), "role": seat["role"]} for seat in seats],
    }


@tool(writes=False)
def list_playlist_songs(world: World, playlist_id: str) -> Page[Row]:
    """List a playlist's songs, earliest added first, with who added each and when."""
    visible_playlist(world, playlist_id)
    entries = sorted(
        world.where("playlist_songs", playlist_id=playlist_id), key=lambda entry: entry["added_at"]
    )
    return Page(
        entries, lambda entry: {**song_card(world, entry["song_id"]), **fields(entry, "added_by", "added_at")}
    )


@tool(writes=True)
def create_playlist(world: World, name: str, public: bool = False, description: str | None = None) -> Row:
    """Create an empty playlist. Names need not be unique. On the free plan you can own 15 playlists."""
    on_free_plan = world.get("users", world.user)["plan"] == "free"
    if on_free_plan and len(world.where("playlists", owner_id=world.user)) >= FREE_PLAYLISTS:
        raise ToolError(f"On the free plan you can own only {FREE_PLAYLISTS} playlists.")
    return world.insert(
        "playlists",
        owner_id=world.user,
        name=checked_text(name, "A name", 100),
        description=optional_text(description, "A description"),
        public=public,
        created_at=world.now,
    )


@tool(writes=True)
def update_playlist(
    world: World,
    playlist_id: str,
    name: str | None = None,
    public: bool | None = None,
    description: Annotated[str | None, "Empty text removes it."] = None,
) -> Row:
    """Change a playlist that you own. What you leave out stays. Making it private also removes it, for good,
    from everyone's saved playlists."""
    playlist = own_playlist(world, playlist_id)
    values: dict[str, Any] = {}
    if name is not None:
        values["name"] = checked_text(name, "A name", 100)
    if description is not None:
        values["description"] = optional_text(description, "A description")
    if public is not None:
        values["public"] = public
    if not values:
        raise ToolError("Give a name, public or a description.")
    if public is False:
        for save in world.where("saved_playlists", playlist_id=playlist_id):
            world.delete("saved_playlists", save)
    return world.update("playlists", playlist, **values)


@tool(writes=True)
def delete_playlist(world: World, playlist_id: str) -> Row:
    """Delete a playlist that you own, with its song entries, collaborators and saves. This cannot be undone."""
    world.delete("playlists", own_playlist(world, playlist_id))
    return {"deleted": playlist_id}


@tool(writes=True)
def add_to_playlist(world: World, playlist_id: str, song_ids: Annotated[list[str], "1 to 50 songs."]) -> Row:
    """Add songs to a playlist that you own or edit. Their order doesn't matter. Songs that are already on it
    or have been taken down are skipped, and reported."""
    editable_playlist(world, playlist_id)
    if not 1 <= len(song_ids) <= SONGS_PER_CALL:
        raise ToolError(f"Give 1 to {SONGS_PER_CALL} songs at a time.")
    wanted, skipped = dict.fromkeys(song_ids), {}
    for song_id in wanted:
        entry = {"playlist_id": playlist_id, "song_id": song_id}
        if world.first("playlist_songs", **entry):
            skipped[song_id] = "already on the playlist"
        elif not world.get("songs", song_id)["available"]:
            skipped[song_id] = "taken down"
        else:
            world.insert("playlist_songs", **entry, added_by=world.user, added_at=world.now)
    return {"added": len(wanted) - len(skipped), "skipped": skipped}


@tool(writes=True)
def remove_from_playlist(world: World, playlist_id: str, song_id: str) -> Row:
    """Remove one song from a playlist that you own or edit, whoever added it."""
    editable_playlist(world, playlist_id)
    refusal = f"{song_id} is not on {playlist_id}."
    world.delete(
        "playlist_songs", existing(world, "playlist_songs", refusal, playlist_id=playlist_id, song_id=song_id)
    )
    return {"removed": song_id}
