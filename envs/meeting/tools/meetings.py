"""Meetings. Each write keeps the booking and everyone's calendar in step."""

from typing import Annotated, Literal

from ebench.world import Day, Page, Row, Time, ToolError, World, tool

from .rules import current_employee, fields, future_span, given, on_days, optional, written
from .scheduling import invite, my_place, organised, put_on_calendar, require_free, take_off_calendars


@tool(writes=False, page_size=10)
def list_meetings(
    world: World,
    first_day: Day | None = None,
    last_day: Day | None = None,
    my_role: Literal["organiser", "required", "optional"] | None = None,
    status: Annotated[Literal["scheduled", "held", "cancelled"] | None, "Scheduled means upcoming."] = None,
) -> Page[Row]:
    """List the meetings that you organise or are invited to, earliest first, declined and cancelled ones
    included. First and last days are included."""
    places = world.where("participants", **given(employee_id=world.user, role=my_role))
    meetings = (world.get("meetings", place["meeting_id"]) for place in places)
    matches = (meeting for meeting in meetings if status in (None, meeting["status"]))
    return Page(on_days(matches, first_day, last_day), lambda meeting: _summary(world, meeting))


@tool(writes=False)
def get_meeting(world: World, meeting_id: str) -> Row:
    """Get a meeting that you are a participant of, with its agenda and when it was created."""
    meeting = world.get("meetings", meeting_id)
    return {**_summary(world, meeting), **fields(meeting, "agenda", "created_at")}


@tool(writes=True)
def create_meeting(
    world: World,
    title: str,
    starts_at: Time,
    ends_at: Time,
    required_ids: Annotated[list[str] | None, "Up to 100 current employees. You are in it anyway."] = None,
    optional_ids: Annotated[list[str] | None, "Up to 100 others."] = None,
    agenda: str | None = None,
) -> Row:
    """Schedule a meeting within one day, with you as its organiser and no room. It goes on everyone's calendar.
    Clashes and time off are not checked."""
    meeting = world.insert(
        "meetings",
        title=written(title, "title"),
        agenda=optional(agenda, "agenda"),
        organiser_id=world.user,
        created_at=world.now,
        **future_span(world, starts_at, ends_at),
    )
    me = {"meeting_id": meeting["meeting_id"], "employee_id": world.user}
    world.insert("participants", **me, role="organiser", response="accepted")
    put_on_calendar(world, meeting, world.user)
    invited = sum(
        invite(world, meeting, [person for person in people or () if person != world.user], role)
        for role, people in (("required", required_ids), ("optional", optional_ids))
    )
    return {**fields(meeting, "meeting_id", "title", "starts_at", "ends_at"), "participants": invited + 1}


@tool(writes=True)
def update_meeting(world: World, meeting_id: str, title: str | None = None, agenda: str | None = None) -> Row:
    """Change the title or agenda of an upcoming meeting that you organise. Calendars follow."""
    changes = given(title=None if title is None else written(title, "title"))
    if agenda is not None:
        changes["agenda"] = optional(agenda, "agenda")
    meeting = world.update("meetings", organised(world, meeting_id), **changes)
    _update_calendars(world, meeting)
    return fields(meeting, "meeting_id", "title", "agenda")


@tool(writes=True)
def reschedule_meeting(world: World, meeting_id: str, starts_at: Time, ends_at: Time) -> Row:
    """Change the time of an upcoming meeting that you organise. Responses are kept, and calendars and the room
    booking move with it. Refused if it would take new time in a room that is booked or closed then: release or
    change the room first."""
    before, span = organised(world, meeting_id), future_span(world, starts_at, ends_at)
    meeting = world.update("meetings", before, **span)
    if booking := world.first("bookings", meeting_id=meeting_id):
        if starts_at < before["starts_at"] or ends_at > before["ends_at"]:
            require_free(world, booking["room_id"], meeting)
        world.update("bookings", booking, **span)
    _update_calendars(world, meeting)
    return fields(meeting, "meeting_id", "starts_at", "ends_at")


@tool(writes=True)
def cancel_meeting(world: World, meeting_id: str) -> Row:
    """Cancel an upcoming meeting that you organise. This is final. It frees the room and leaves all calendars;
    the list of participants is kept as a record."""
    meeting = world.update("meetings", organised(world, meeting_id), status="cancelled")
    if booking := world.first("bookings", meeting_id=meeting_id):
        world.delete("bookings", booking)
    take_off_calendars(world, meeting_id=meeting_id)
    return fields(meeting, "meeting_id", "status")


@tool(writes=True)
def hand_over_meeting(world: World, meeting_id: str, employee_id: str) -> Row:
    """Make a current employee who has accepted your upcoming meeting its organiser. It keeps its room, and you
    stay on it as a required participant who has accepted."""
    meeting = organised(world, meeting_id)
    heir = world.first("participants", meeting_id=meeting_id, employee_id=employee_id, response="accepted")
    if heir is None or employee_id == world.user:
        raise ToolError(f"{employee_id} is not an invitee who has accepted {meeting_id}.")
    current_employee(world, employee_id)
    world.update("participants", my_place(world, meeting_id), role="required")
    world.update("participants", heir, role="organiser")
    return fields(world.update("meetings", meeting, organiser_id=employee_id), "meeting_id", "organiser_id")


def _summary(world: World, meeting: Row) -> Row:
    me = my_place(world, meeting["meeting_id"])
    booking = world.first("bookings", meeting_id=meeting["meeting_id"])
    return {
        **fields(meeting, "meeting_id", "title", "starts_at", "ends_at", "status", "organiser_id"),
        "room_id": booking and booking["room_id"],
        "my_role": me["role"],
        "my_response": me["response"],
    }


def _update_calendars(world: World, meeting: Row) -> None:
    for entry in world.where("calendar_entries", meeting_id=meeting["meeting_id"]):
        world.update("calendar_entries", entry, **fields(meeting, "title", "starts_at", "ends_at"))
