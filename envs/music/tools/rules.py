"""Who may see and do what, for the rules that several areas of the product share."""

from typing import Annotated

from ebench.world import Row, ToolError, World

Whose = Annotated[
    str | None, "Yours by default. Another user's only if their account is not private or closed."
]


def readable_user(world: World, user_id: str | None) -> str:
    """The user whose library or history is asked for, if the caller may see it."""
    if not user_id or user_id == world.user:
        return str(world.user)
    if other_user(world, user_id)["private"]:
        raise ToolError(f"{user_id} has a private account.")
    return user_id


def other_user(world: World, user_id: str) -> Row:
    user = world.get("users", user_id)
    if user_id == world.user:
        raise ToolError(f"{user_id} is your own account.")
    if user["closed"]:
        raise ToolError(f"{user_id} has closed their account.")
    return user


def available_song(world: World, song_id: str) -> Row:
    song = world.get("songs", song_id)
    if not song["available"]:
        raise ToolError(f"{song_id} has been taken down.")
    return song


def role_in(world: World, playlist: Row) -> str | None:
    if playlist["owner_id"] == world.user:
        return "owner"
    seat = world.first("collaborators", playlist_id=playlist["playlist_id"], user_id=world.user)
    return seat["role"] if seat else None


def visible_playlist(world: World, playlist_id: str) -> Row:
    playlist = world.get("playlists", playlist_id)
    if not playlist["public"] and not role_in(world, playlist):
        raise ToolError(f"{playlist_id} is private.")
    return playlist


def editable_playlist(world: World, playlist_id: str) -> Row:
    playlist = visible_playlist(world, playlist_id)
    if role_in(world, playlist) not in ("owner", "editor"):
        raise ToolError(f"Only the owner and editors of {playlist_id} can change its songs.")
    return playlist


def own_playlist(world: World, playlist_id: str) -> Row:
    playlist = visible_playlist(world, playlist_id)
    if playlist["owner_id"] != world.user:
        raise ToolError(f"Only the owner of {playlist_id} can do that.")
    return playlist


def existing(world: World, table: str, refusal: str, /, **key: str) -> Row:
    if (row := world.first(table, **key)) is None:
        raise ToolError(refusal)
    return row


def checked_text(text: str, what: str, longest: int) -> str:
    if not 1 <= len(text := text.strip()) <= longest:
        raise ToolError(f"{what} must have 1 to {longest} characters.")
    return text


def optional_text(text: str | None, what: str) -> str | None:
    return checked_text(text, what, 500) if text and text.strip() else None
