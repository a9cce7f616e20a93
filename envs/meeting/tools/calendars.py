"""Calendars: busy time from meetings, and blocks that people set for themselves."""

from typing import Annotated, Literal

from ebench.world import Day, Page, Row, Time, ToolError, World, tool

from .rules import fields, filtered, future_span, on_days, written

_PUBLIC = ("kind", "starts_at", "ends_at")


@tool(writes=False)
def list_calendar(
    world: World, first_day: Day, last_day: Day, employee_id: Annotated[str | None, "By default, you."] = None
) -> Page[Row]:
    """List someone's calendar, earliest first: each meeting that is not cancelled and that they have not declined,
    and their focus and personal blocks. Time off is not shown. First and last days are included. Of other
    people's entries you see only the kind and the time."""
    person = world.user if employee_id is None else employee_id
    shown = ("entry_id", "title", "meeting_id", *_PUBLIC) if person == world.user else _PUBLIC
    entries = filtered(world, "calendar_entries", employee_id=person)
    return Page(on_days(entries, first_day, last_day), lambda entry: fields(entry, *shown))


@tool(writes=True)
def add_calendar_block(
    world: World, title: str, starts_at: Time, ends_at: Time, kind: Literal["focus", "personal"] = "focus"
) -> Row:
    """Block time on your own calendar, within one day. Clashes are not checked."""
    span = future_span(world, starts_at, ends_at)
    block = world.insert(
        "calendar_entries", employee_id=world.user, kind=kind, title=written(title, "title"), **span
    )
    return fields(block, "entry_id", "title", *_PUBLIC)


@tool(writes=True)
def delete_calendar_block(world: World, entry_id: str) -> Row:
    """Delete one of your focus or personal blocks."""
    entry = world.get("calendar_entries", entry_id)
    if entry["employee_id"] != world.user:
        raise ToolError(f"{entry_id} is on someone else's calendar.")
    if entry["kind"] == "meeting":
        raise ToolError(f"{entry_id} is a meeting. Decline or cancel it instead.")
    world.delete("calendar_entries", entry)
    return {"deleted": entry_id}
