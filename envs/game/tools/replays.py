"""Matches saved to watch again."""

from typing import Annotated

from ebench.world import Page, Row, ToolError, World, tool

from .rules import fields, newest_first, optional_text, required_text

Folder = Annotated[str, "Any name. A folder exists as soon as a match is in it."]


@tool(writes=False, page_size=10)
def list_saved_matches(world: World) -> Page[Row]:
    """List your saved matches in all folders, last saved first. A replay can expire after it was saved."""
    return Page(
        newest_first(world.where("saved_matches", player_id=world.user), "saved_at"),
        lambda saved: (
            fields(saved, "match_id", "folder", "pinned", "note", "saved_at")
            | fields(world.get("matches", saved["match_id"]), "replay_available")
        ),
    )


@tool(writes=True)
def save_match(world: World, match_id: str, folder: Folder = "General", note: str | None = None) -> Row:
    """Save anyone's match whose replay is available, unpinned. A match can be in only one of your folders."""
    if not world.get("matches", match_id)["replay_available"]:
        raise ToolError(f"The replay of {match_id} is no longer available.")
    key = {"player_id": world.user, "match_id": match_id}
    if saved := world.first("saved_matches", **key):
        raise ToolError(f"{match_id} is already saved, in {saved['folder']}. update_saved_match moves it.")
    folder = required_text(folder, "folder")
    return world.insert("saved_matches", **key, folder=folder, note=optional_text(note), saved_at=world.now)


@tool(writes=True)
def update_saved_match(
    world: World,
    match_id: str,
    folder: str | None = None,
    pinned: bool | None = None,
    note: Annotated[str | None, "Empty to clear it."] = None,
) -> Row:
    """Move a saved match to another folder, pin or unpin it, or change its note. The rest stays as it is."""
    saved = world.get("saved_matches", world.user, match_id)
    return world.update(
        "saved_matches",
        saved,
        folder=saved["folder"] if folder is None else required_text(folder, "folder"),
        pinned=saved["pinned"] if pinned is None else pinned,
        note=saved["note"] if note is None else optional_text(note),
    )


@tool(writes=True)
def unsave_match(world: World, match_id: str) -> Row:
    """Remove a match from your saved matches, pinned or not."""
    world.delete("saved_matches", world.get("saved_matches", world.user, match_id))
    return {"unsaved": match_id}
