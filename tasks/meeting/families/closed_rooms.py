from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import building_id, covers, free_rooms, invitees, my_meetings, period, smallest, span_of
from .queries import (
    HEADS,
    MY_MEETINGS,
    ask,
    building_named,
    is_closed,
    my_building,
    smallest_room,
    some_period,
)
from .writes import for_each


class ClosedRooms(Family):
    """Bookings joined to closures; each is rehoused by head count, floor and availability, or cancelled."""

    capabilities = ["full_data", "filtering", "dependency", "cascade"]
    users = HEADS
    wordings = [
        "Some rooms in {building} are closing for works. For each upcoming meeting I organise there whose "
        "room is closed on its day, move it to the smallest free room on the same floor that seats every "
        "participant who hasn't declined, me included. Keep the time. If there is no such room, cancel the "
        "meeting. Only look at meetings from {first_day} through {last_day}.",
        "Check the upcoming meetings I organise in {building} against the room closures. Where the booked "
        "room will be closed that day, rebook the same time in the smallest room on that same floor that is"
        " free and big enough for me and all invitees who haven't declined, or cancel the meeting when "
        "there isn't one. This is for {first_day} through {last_day} only.",
        "Any upcoming meeting that I organise and that is booked into a room in {building} on a day that "
        "room is closed needs a new room: same floor, same time, the smallest free one with a seat for each"
        " participant who hasn't declined, counting me. Cancel those for which you can't find one. Leave "
        "alone anything before {first_day} or after {last_day}.",
    ]
    near_misses = {
        "any_floor": "Takes a room on another floor.",
        "first_day_only": "Notices a closure only on its first day.",
    }
    fair_readings = {"leavers_not_counted": "Invitees who have left the company need no seat."}

    def sample(self, world: World, rng: Random) -> Params:
        return Params(**some_period(world, rng, 14, 18), building=my_building(world))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        building = building_named(world, p.building)
        stranded = ask(
            world,
            f"""SELECT meeting_id, m.starts_at, m.ends_at, floor, count(*)
                FROM {MY_MEETINGS} m JOIN bookings USING (meeting_id) JOIN rooms r USING (room_id)
                JOIN participants USING (meeting_id) JOIN employees e USING (employee_id)
                WHERE r.building_id = $site AND {is_closed("r.room_id", "m.starts_at")}
                AND response != 'declined' AND ($variant != 'first_day_only'
                    OR m.starts_at::DATE IN (SELECT first_day FROM room_closures WHERE room_id = r.room_id))
                AND (e.status = 'active' OR $variant != 'leavers_not_counted') GROUP BY ALL""",
            p,
            variant,
            site=building,
        )
        moves = {
            meeting: smallest_room(
                world, building, size, starts, ends, "true" if variant == "any_floor" else f"floor = {floor}"
            )
            for meeting, starts, ends, floor, size in stranded
        }
        if variant is None and (len(moves) < 3 or all(moves.values()) or not any(moves.values())):
            raise Unfit("too few meetings, or the same remedy for all")
        return moves

    def find(self, tools: Tools, p: Params) -> Any:
        building = building_id(tools, p.building)
        here = {"building_id": building}
        rooms, closures = tools.pages_together([("list_rooms", here), ("list_room_closures", here)])
        floors = {room["room_id"]: room["floor"] for room in rooms}
        stranded = [
            meeting
            for meeting in my_meetings(tools, **period(p)).values()
            if any(
                one["room_id"] == meeting["room_id"] and covers(one, span_of(meeting)[0].date())
                for one in closures
            )
        ]
        people = invitees(tools, (meeting["meeting_id"] for meeting in stranded))
        moves = {}
        for meeting, free in zip(
            stranded, free_rooms(tools, building, [*map(span_of, stranded)]), strict=True
        ):
            size = 1 + sum(one["response"] != "declined" for one in people[meeting["meeting_id"]])
            nearby = (room for room in free if room["floor"] == floors[meeting["room_id"]])
            moves[meeting["meeting_id"]] = smallest(nearby, size)
        return moves

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        for_each(tools, "book_room", "meeting_id room_id", (move for move in targets.items() if move[1]))
        for_each(tools, "cancel_meeting", "meeting_id", (key for key, room in targets.items() if not room))
