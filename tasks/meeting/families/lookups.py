"""Searches through the read tools that several families share."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import Any

from ebench.tasks import Params, Tools, only, top

Item = dict[str, Any]
Span = tuple[datetime, datetime]


def span_of(item: Item) -> Span:
    return datetime.fromisoformat(item["starts_at"]), datetime.fromisoformat(item["ends_at"])


def lasting(start: datetime, minutes: int) -> Span:
    return start, start + timedelta(minutes=minutes)


def minutes_of(item: Item) -> int:
    starts, ends = span_of(item)
    return (ends - starts) // timedelta(minutes=1)


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def covers(days: Item, day: date) -> bool:
    return bool(days["first_day"] <= str(day) <= days["last_day"])


def period(p: Params) -> Item:
    return {"first_day": p.first_day, "last_day": p.last_day}


def on(day: date) -> Item:
    return {"first_day": day, "last_day": day}


def named(tools: Tools, listing: str, name: str) -> Item:
    """The one department, chat or employee that has exactly this name."""
    match: Item = only(item for item in tools.pages(listing, name=name) if item["name"] == name)
    return match


def building_id(tools: Tools, name: str) -> str:
    return str(only(site["building_id"] for site in tools.pages("list_buildings") if site["name"] == name))


def pages_by(
    tools: Tools, listing: str, argument: str, values: Iterable[str], **shared: Any
) -> dict[str, list[Item]]:
    """One listing for each value of an argument."""
    keys = sorted(set(values))
    return dict(
        zip(keys, tools.pages_each(listing, [{argument: key, **shared} for key in keys]), strict=True)
    )


def employees(tools: Tools, ids: Iterable[str]) -> dict[str, Item]:
    records = tools.each("get_employee", [{"employee_id": one} for one in sorted(set(ids))])
    return {record["employee_id"]: record for record in records}


def leavers(tools: Tools) -> set[str]:
    return {person["employee_id"] for person in tools.pages("search_employees", status="left")}


def my_reports(tools: Tools) -> dict[str, Item]:
    reports = tools.pages("search_employees", manager_id=tools.user, status="active")
    return {person["employee_id"]: person for person in reports}


def subtree(tools: Tools, name: str) -> list[Item]:
    departments = tools.pages("list_departments")
    tree = [only(one for one in departments if one["name"] == name)]
    for parent in tree:
        tree += [one for one in departments if one["parent_id"] == parent["department_id"]]
    return tree


def staff_of(tools: Tools, departments: list[Item]) -> list[Item]:
    ids = (one["department_id"] for one in departments)
    return flat(pages_by(tools, "search_employees", "department_id", ids, status="active"))


def flat(listings: dict[str, list[Item]]) -> list[Item]:
    return [item for items in listings.values() for item in items]


def off_on(tools: Tools, day: date) -> set[str]:
    return {one["employee_id"] for one in tools.pages("list_time_off", status="approved", **on(day))}


def my_meetings(tools: Tools, status: str = "scheduled", **days: Any) -> dict[str, Item]:
    meetings = tools.pages("list_meetings", my_role="organiser", status=status, **days)
    return {meeting["meeting_id"]: meeting for meeting in meetings}


def invitees(tools: Tools, meeting_ids: Iterable[str]) -> dict[str, list[Item]]:
    """Each meeting's participants, other than the user."""
    listed = pages_by(tools, "list_participants", "meeting_id", meeting_ids)
    return {
        key: [one for one in people if one["employee_id"] != tools.user] for key, people in listed.items()
    }


def my_chats(tools: Tools) -> list[str]:
    chats = tools.pages("list_chats")
    return [chat["chat_id"] for chat in chats if chat["my_role"] == "owner" and not chat["archived"]]


def roles_in(tools: Tools, chat_ids: Iterable[str]) -> dict[str, dict[str, str]]:
    listed = pages_by(tools, "list_chat_members", "chat_id", chat_ids)
    return {chat: {one["employee_id"]: one["role"] for one in members} for chat, members in listed.items()}


def members_of(tools: Tools, chat_id: str) -> dict[str, str]:
    return roles_in(tools, [chat_id])[chat_id]


def free_rooms(tools: Tools, building: str, spans: list[Span]) -> list[list[Item]]:
    """The building's free rooms at each of these times."""
    here = {"building_id": building}
    days = sorted({starts.date() for starts, _ in spans})
    rooms, closures, *daily = tools.pages_together(
        [
            ("list_rooms", here),
            ("list_room_closures", here),
            *(("list_bookings", here | on(day)) for day in days),
        ]
    )
    free = []
    for span in spans:
        taken = {one["room_id"] for one in closures if covers(one, span[0].date())}
        taken |= {one["room_id"] for one in daily[days.index(span[0].date())] if overlap(span_of(one), span)}
        free.append([room for room in rooms if room["room_id"] not in taken])
    return free


def smallest(rooms: Iterable[Item], seats: int) -> str | None:
    fitting = top(
        (room for room in rooms if room["seats"] >= seats), 1, lambda room: room["seats"], lowest=True
    )
    return str(fitting[0]["room_id"]) if fitting else None
