"""Who may touch a meeting, and how its room and its people's calendars stay in step with it."""

from ebench.world import Row, ToolError, World

from .rules import current_employee, distinct_people, fields


def my_place(world: World, meeting_id: str) -> Row:
    world.get("meetings", meeting_id)
    place = world.first("participants", meeting_id=meeting_id, employee_id=world.user)
    if place is None:
        raise ToolError(f"You are not a participant of {meeting_id}.")
    return place


def upcoming(world: World, meeting_id: str) -> Row:
    meeting = world.get("meetings", meeting_id)
    if meeting["status"] != "scheduled":
        raise ToolError(f"{meeting_id} was {meeting['status']} and can no longer be changed.")
    return meeting


def organised(world: World, meeting_id: str) -> Row:
    if world.get("meetings", meeting_id)["organiser_id"] != world.user:
        raise ToolError(f"Only the organiser of {meeting_id} can do that.")
    return upcoming(world, meeting_id)


def invite(world: World, meeting: Row, employee_ids: list[str], role: str) -> int:
    people = distinct_people(employee_ids)
    for person in people:
        current_employee(world, person)
        if world.first("participants", meeting_id=meeting["meeting_id"], employee_id=person):
            raise ToolError(f"{person} is already a participant of this meeting.")
        world.insert("participants", meeting_id=meeting["meeting_id"], employee_id=person, role=role)
        put_on_calendar(world, meeting, person)
    return len(people)


def put_on_calendar(world: World, meeting: Row, employee_id: str) -> None:
    if not world.first("calendar_entries", meeting_id=meeting["meeting_id"], employee_id=employee_id):
        shown = fields(meeting, "meeting_id", "title", "starts_at", "ends_at")
        world.insert("calendar_entries", employee_id=employee_id, kind="meeting", **shown)


def take_off_calendars(world: World, **which: str) -> None:
    for entry in world.where("calendar_entries", **which):
        world.delete("calendar_entries", entry)


def require_free(world: World, room_id: str, meeting: Row) -> None:
    for closure in world.where("room_closures", room_id=room_id):
        if closure["first_day"] <= meeting["starts_at"].date() <= closure["last_day"]:
            raise ToolError(f"{room_id} is closed from {closure['first_day']} to {closure['last_day']}.")
    for other in world.where("bookings", room_id=room_id):
        overlaps = other["starts_at"] < meeting["ends_at"] and meeting["starts_at"] < other["ends_at"]
        if overlaps and other["meeting_id"] != meeting["meeting_id"]:
            raise ToolError(
                f"{room_id} is booked from {other['starts_at']:%H:%M} to {other['ends_at']:%H:%M}."
            )
