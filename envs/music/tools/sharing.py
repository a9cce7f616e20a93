"""Other people and playlists: collaborators and saves."""

from typing import Literal

from ebench.world import Page, Row, ToolError, World, tool

from .cards import newest_first, playlist_card
from .rules import existing, other_user, own_playlist, visible_playlist


@tool(writes=False)
def list_collaborations(world: World) -> Page[Row]:
    """List other people's playlists on which you are a collaborator, with your role."""
    seats = world.where("collaborators", user_id=world.user)
    return Page(seats, lambda seat: {**playlist_card(world, seat["playlist_id"]), "role": seat["role"]})


@tool(writes=True)
def set_collaborator(world: World, playlist_id: str, user_id: str, role: Literal["editor", "viewer"]) -> Row:
    """Add a collaborator to a playlist that you own, or change their role. Editors can add and remove songs;
    viewers can only look. Closed accounts are refused."""
    own_playlist(world, playlist_id)
    other_user(world, user_id)
    if seat := world.first("collaborators", playlist_id=playlist_id, user_id=user_id):
        return world.update("collaborators", seat, role=role)
    return world.insert("collaborators", playlist_id=playlist_id, user_id=user_id, role=role)


@tool(writes=True)
def remove_collaborator(world: World, playlist_id: str, user_id: str) -> Row:
    """Remove a collaborator from a playlist that you own, or yourself from someone else's. The songs that they
    added stay."""
    if user_id != world.user:
        own_playlist(world, playlist_id)
    refusal = f"{user_id} is not a collaborator on {playlist_id}."
    world.delete(
        "collaborators", existing(world, "collaborators", refusal, playlist_id=playlist_id, user_id=user_id)
    )
    return {"removed": user_id}


@tool(writes=False)
def list_saved_playlists(world: World) -> Page[Row]:
    """List other people's playlists that you have saved, most recently saved first."""
    saves = newest_first(world.where("saved_playlists", user_id=world.user), "saved_at")
    return Page(
        saves, lambda save: {**playlist_card(world, save["playlist_id"]), "saved_at": save["saved_at"]}
    )


@tool(writes=True)
def save_playlist(world: World, playlist_id: str) -> Row:
    """Save someone else's public playlist to your library."""
    playlist = visible_playlist(world, playlist_id)
    if playlist["owner_id"] == world.user or not playlist["public"]:
        raise ToolError("Only other people's public playlists can be saved.")
    world.insert("saved_playlists", user_id=world.user, playlist_id=playlist_id, saved_at=world.now)
    return {"saved": playlist_id}


@tool(writes=True)
def unsave_playlist(world: World, playlist_id: str) -> Row:
    """Remove a playlist from your saved playlists."""
    refusal = f"{playlist_id} is not among your saved playlists."
    save = existing(world, "saved_playlists", refusal, user_id=world.user, playlist_id=playlist_id)
    world.delete("saved_playlists", save)
    return {"unsaved": playlist_id}
