"""Calls of the write tools that several families share."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from ebench.tasks import Tools, Unfit

from .lookups import lasting


def meeting_at(title: str, start: datetime, minutes: int, required: Iterable[str]) -> dict[str, Any]:
    """The arguments of create_meeting."""
    starts_at, ends_at = lasting(start, minutes)
    if not (people := sorted(required)):
        raise Unfit("nobody to invite")
    return {"title": title, "starts_at": starts_at, "ends_at": ends_at, "required_ids": people}


def schedule(
    tools: Tools, title: str, start: datetime, minutes: int, required: Iterable[str], **more: Any
) -> str:
    return str(
        tools.call("create_meeting", **meeting_at(title, start, minutes, required), **more)["meeting_id"]
    )


def book(tools: Tools, meeting_id: str, room_id: str | None) -> None:
    if room_id is None:
        raise Unfit("no room is free")
    tools.call("book_room", meeting_id=meeting_id, room_id=room_id)


def for_each(tools: Tools, tool: str, arguments: str, targets: Iterable[Any], **shared: Any) -> None:
    """One call for each target. `arguments` names the target's value, or its values if it is a tuple."""
    rows = sorted(target if isinstance(target, tuple) else (target,) for target in targets)
    tools.each(tool, [dict(zip(arguments.split(), row, strict=True)) | shared for row in rows])


def grouped(pairs: Iterable[tuple[Any, str]]) -> list[tuple[Any, list[str]]]:
    groups: dict[Any, list[str]] = {}
    for key, value in sorted(pairs):
        groups.setdefault(key, []).append(value)
    return list(groups.items())
