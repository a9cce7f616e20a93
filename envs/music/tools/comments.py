"""Comments on songs, their replies and their likes."""

from typing import Annotated

from ebench.world import Page, Row, ToolError, World, tool

from .cards import fields, newest_first
from .rules import Whose, checked_text, existing, readable_user


@tool(writes=False)
def list_song_comments(world: World, song_id: str) -> Page[Row]:
    """List a song's comments and replies, oldest first. A reply's parent_id is the top-level comment that it
    is under."""
    world.get("songs", song_id)
    comments = sorted(world.where("comments", song_id=song_id), key=lambda comment: comment["posted_at"])
    return Page(comments, lambda comment: _card(world, comment, "user_id"))


@tool(writes=False)
def list_user_comments(world: World, user_id: Whose = None) -> Page[Row]:
    """List the comments and replies that a user has written, newest first. Replies have a parent_id."""
    comments = newest_first(world.where("comments", user_id=readable_user(world, user_id)), "posted_at")
    return Page(comments, lambda comment: _card(world, comment, "song_id"))


@tool(writes=True)
def post_comment(
    world: World,
    song_id: str,
    text: Annotated[str, "Up to 500 characters."],
    parent_id: Annotated[str | None, "To reply: a top-level comment on this song."] = None,
) -> Row:
    """Comment on a song, even one that has been taken down, or reply under a top-level comment."""
    if parent_id:
        parent = world.get("comments", parent_id)
        if parent["song_id"] != song_id:
            raise ToolError(f"{parent_id} is a comment on another song.")
        if parent["parent_id"]:
            raise ToolError(
                f"{parent_id} is a reply. Reply under {parent['parent_id']}, its top-level comment."
            )
    return world.insert(
        "comments",
        song_id=song_id,
        user_id=world.user,
        parent_id=parent_id or None,
        text=checked_text(text, "A comment", 500),
        posted_at=world.now,
    )


@tool(writes=True)
def delete_comment(world: World, comment_id: str) -> Row:
    """Delete a comment or reply of yours, with its likes and all replies under it. This cannot be undone."""
    comment = world.get("comments", comment_id)
    if comment["user_id"] != world.user:
        raise ToolError(f"{comment_id} was written by someone else.")
    world.delete("comments", comment)
    return {"deleted": comment_id}


@tool(writes=True)
def like_comment(world: World, comment_id: str) -> Row:
    """Like someone else's comment or reply."""
    comment = world.get("comments", comment_id)
    if comment["user_id"] == world.user:
        raise ToolError("You cannot like your own comment.")
    world.insert("comment_likes", comment_id=comment_id, user_id=world.user)
    return fields(world.update("comments", comment, likes=comment["likes"] + 1), "comment_id", "likes")


@tool(writes=True)
def unlike_comment(world: World, comment_id: str) -> Row:
    """Take back your like of a comment or reply."""
    comment = world.get("comments", comment_id)
    refusal = f"You have not liked {comment_id}."
    world.delete(
        "comment_likes", existing(world, "comment_likes", refusal, comment_id=comment_id, user_id=world.user)
    )
    return fields(world.update("comments", comment, likes=comment["likes"] - 1), "comment_id", "likes")


def _card(world: World, comment: Row, context: str) -> Row:
    liked = world.first("comment_likes", comment_id=comment["comment_id"], user_id=world.user)
    shown = fields(comment, "comment_id", context, "parent_id", "text", "posted_at", "likes")
    return {**shown, "liked_by_you": liked is not None}
