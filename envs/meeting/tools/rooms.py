"""Buildings, rooms and bookings."""

from ebench.world import Day, Page, Row, ToolError, World, tool

from .rules import filtered, on_days, touching_days
from .scheduling import organised, require_free


@tool(writes=False)
def list_buildings(world: World) -> Page[Row]:
    """List the company's buildings."""
    return Page(world.where("buildings"))


@tool(writes=False, page_size=10)
def list_rooms(world: World, building_id: str | None = None) -> Page[Row]:
    """List meeting rooms. A room is free at a time if it is neither booked then (list_bookings) nor closed that
    day (list_room_closures)."""
    return Page(filtered(world, "rooms", building_id=building_id))


@tool(writes=False)
def list_bookings(
    world: World, first_day: Day, last_day: Day, building_id: str | None = None, room_id: str | None = None
) -> Page[Row]:
    """List everyone's room bookings, earliest first. First and last days are included."""
    return Page(on_days(_in_rooms(world, "bookings", building_id, room_id), first_day, last_day))


@tool(writes=False)
def list_room_closures(
    world: World, building_id: str | None = None, first_day: Day | None = None, last_day: Day | None = None
) -> Page[Row]:
    """List the room closures that touch the days given. First and last days are included. A closure does not
    cancel the bookings that were made before it."""
    return Page(touching_days(_in_rooms(world, "room_closures", building_id, None), first_day, last_day))


@tool(writes=True)
def book_room(world: World, meeting_id: str, room_id: str) -> Row:
    """Book a room for an upcoming meeting that you organise, in place of any that it has. The room must be
    neither booked nor closed then, and have a seat for each participant who has not declined, you included."""
    meeting, room = organised(world, meeting_id), world.get("rooms", room_id)
    coming = sum(
        place["response"] != "declined" for place in world.where("participants", meeting_id=meeting_id)
    )
    if coming > room["seats"]:
        raise ToolError(f"{room_id} seats {room['seats']}, and {coming} participants have not declined.")
    require_free(world, room_id, meeting)
    if booking := world.first("bookings", meeting_id=meeting_id):
        return world.update("bookings", booking, room_id=room_id)
    span = {"starts_at": meeting["starts_at"], "ends_at": meeting["ends_at"]}
    return world.insert("bookings", meeting_id=meeting_id, room_id=room_id, **span)


@tool(writes=True)
def release_room(world: World, meeting_id: str) -> Row:
    """Give up the room of an upcoming meeting that you organise. The meeting goes ahead without one."""
    organised(world, meeting_id)
    booking = world.first("bookings", meeting_id=meeting_id)
    if booking is None:
        raise ToolError(f"{meeting_id} has no room.")
    world.delete("bookings", booking)
    return {"meeting_id": meeting_id, "released": booking["room_id"]}


def _in_rooms(world: World, table: str, building_id: str | None, room_id: str | None) -> list[Row]:
    if room_id is not None:
        world.get("rooms", room_id)
    rooms = filtered(world, "rooms", building_id=building_id, room_id=room_id)
    return [row for room in rooms for row in world.where(table, room_id=room["room_id"])]
