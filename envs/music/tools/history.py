"""Listening history."""

from datetime import date
from typing import Annotated

from ebench.world import Day, Page, Row, ToolError, World, tool

from .cards import fields, newest_first
from .rules import Whose, readable_user


@tool(writes=False, page_size=25)
def list_plays(
    world: World,
    first_day: Annotated[Day | None, "Inclusive."] = None,
    last_day: Annotated[Day | None, "Inclusive."] = None,
    user_id: Whose = None,
) -> Page[Row]:
    """List listening history, newest first. A play belongs to the day and time at which it started."""
    first, last = first_day or date.min, last_day or date.max
    if first > last:
        raise ToolError("first_day is after last_day.")
    history = world.where("plays", user_id=readable_user(world, user_id))

    def show(play: Row) -> Row:
        song = fields(world.get("songs", play["song_id"]), "song_id", "title", "artist_id", "album_id")
        return {**fields(play, "play_id", "played_at"), **song, **fields(play, "seconds_played", "device")}

    return Page(
        newest_first((play for play in history if first <= play["played_at"].date() <= last), "played_at"),
        show,
    )


@tool(writes=True)
def delete_play(world: World, play_id: str) -> Row:
    """Erase one play from your history. This cannot be undone."""
    play = world.get("plays", play_id)
    if play["user_id"] != world.user:
        raise ToolError(f"{play_id} is in someone else's history.")
    world.delete("plays", play)
    return {"deleted": play_id}
