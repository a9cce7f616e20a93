"""Invitations and the answers to them."""

from typing import Annotated, Literal

from ebench.world import Page, Row, ToolError, World, tool

from .rules import fields, given, name_of
from .scheduling import invite, my_place, organised, put_on_calendar, take_off_calendars, upcoming


@tool(writes=False)
def list_participants(world: World, meeting_id: str) -> Page[Row]:
    """List the organiser and invitees of a meeting that you are a participant of, with their responses and, if it
    was held, whether they attended. People who have left the company stay until they are removed, and are not
    marked here."""
    my_place(world, meeting_id)
    return Page(
        world.where("participants", meeting_id=meeting_id),
        lambda place: given(
            name=name_of(world, place["employee_id"]),
            **fields(place, "employee_id", "role", "response", "attended"),
        ),
    )


@tool(writes=True)
def invite_participants(
    world: World,
    meeting_id: str,
    employee_ids: Annotated[list[str], "Up to 100."],
    role: Literal["required", "optional"] = "required",
) -> Row:
    """Invite people to an upcoming meeting that you organise, and put it on their calendars. The whole call is
    refused if any of them is a participant already or has left the company. The room's size is not checked."""
    return {
        "meeting_id": meeting_id,
        "invited": invite(world, organised(world, meeting_id), employee_ids, role),
    }


@tool(writes=True)
def remove_participant(world: World, meeting_id: str, employee_id: str) -> Row:
    """Take one invitee off an upcoming meeting that you organise, and the meeting off their calendar."""
    world.delete("participants", _invitee(world, meeting_id, employee_id))
    take_off_calendars(world, meeting_id=meeting_id, employee_id=employee_id)
    return {"meeting_id": meeting_id, "removed": employee_id}


@tool(writes=True)
def set_participant_role(
    world: World, meeting_id: str, employee_id: str, role: Literal["required", "optional"]
) -> Row:
    """Make one invitee of your upcoming meeting required or optional. Their response is kept."""
    place = world.update("participants", _invitee(world, meeting_id, employee_id), role=role)
    return fields(place, "meeting_id", "employee_id", "role")


@tool(writes=True)
def respond_to_meeting(
    world: World, meeting_id: str, response: Literal["accepted", "tentative", "declined"]
) -> Row:
    """Answer, or change your answer to, an invitation to an upcoming meeting. It is on your calendar unless you
    decline. An organiser cannot respond."""
    me, meeting = my_place(world, meeting_id), upcoming(world, meeting_id)
    if me["role"] == "organiser":
        raise ToolError(f"You organise {meeting_id}. Cancel it or hand it over instead.")
    if response == "declined":
        take_off_calendars(world, meeting_id=meeting_id, employee_id=world.user)
    else:
        put_on_calendar(world, meeting, world.user)
    return fields(world.update("participants", me, response=response), "meeting_id", "response")


def _invitee(world: World, meeting_id: str, employee_id: str) -> Row:
    organised(world, meeting_id)
    place = world.first("participants", meeting_id=meeting_id, employee_id=employee_id)
    if place is None or place["role"] == "organiser":
        raise ToolError(f"{employee_id} is not an invitee of {meeting_id}.")
    return place
