from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import building_id, free_rooms, invitees, my_meetings, period, smallest, span_of
from .queries import HEADS, MY_MEETINGS, ask, building_named, my_building, smallest_room, some_period
from .writes import book, for_each


class OvercrowdedRooms(Family):
    """Head counts against seats, a first remedy, and a second that depends on the new count."""

    capabilities = ["full_data", "aggregation", "boundary", "dependency", "cascade"]
    users = HEADS
    wordings = [
        "Find the upcoming meetings I organise in {building} that have more participants who haven't "
        "declined, me included, than their room has seats. From each of those, remove all optional invitees"
        " who haven't accepted, including any who declined. If one is still over capacity after that, move "
        "it to the smallest free room in the building that is big enough. Only look at meetings from "
        "{first_day} through {last_day}.",
        "Some upcoming meetings that I organise have outgrown their rooms in {building}: counting me and "
        "every invitee who hasn't declined, there aren't enough seats. For those meetings only, first "
        "uninvite each optional person whose response is anything but accepted. Where there still aren't "
        "enough seats, rebook the smallest free room in that building that has enough. This is for "
        "{first_day} through {last_day} only.",
        "Sort out the overcrowding at the upcoming meetings I organise in {building}. A meeting is "
        "overcrowded if I and the invitees who haven't declined outnumber its room's seats. Take its "
        "optional invitees off it unless they have accepted (so pending, tentative and declined all go), "
        "and only if it is overcrowded even then, switch it to the smallest free room there that fits. "
        "Leave alone anything before {first_day} or after {last_day}.",
    ]
    near_misses = {
        "full_counted_as_over": "Treats a room that is exactly full as overcrowded.",
        "sized_before_removals": "Chooses rooms for the head count from before the removals.",
    }
    fair_readings = {"leavers_not_counted": "Invitees who have left the company need no seat."}

    def sample(self, world: World, rng: Random) -> Params:
        return Params(**some_period(world, rng, 14, 18), building=my_building(world))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        building = building_named(world, p.building)
        crowded = ask(
            world,
            f"""SELECT meeting_id, m.starts_at, m.ends_at, seats, count(*) FILTER (coming) AS before,
                    count(*) FILTER (coming AND NOT spare), list(employee_id) FILTER (spare)
                FROM {MY_MEETINGS} m JOIN bookings USING (meeting_id) JOIN rooms r USING (room_id)
                JOIN (SELECT *, role = 'optional' AND response != 'accepted' AS spare,
                        response != 'declined' AND (status = 'active' OR $variant != 'leavers_not_counted') AS coming
                      FROM participants JOIN employees USING (employee_id)) USING (meeting_id)
                WHERE r.building_id = $site GROUP BY ALL
                HAVING before > seats - ($variant = 'full_counted_as_over')::INT""",
            p,
            variant,
            site=building,
        )
        removals, moves = list[tuple[str, str]](), {}
        for meeting, starts, ends, seats, before, after, spare in crowded:
            removals += [(meeting, person) for person in spare or ()]
            if (size := before if variant == "sized_before_removals" else after) > seats:
                moves[meeting] = smallest_room(world, building, size, starts, ends)
        if variant is None and (len(removals) < 4 or not moves):
            raise Unfit("too few removals, or no move")
        return removals, moves

    def find(self, tools: Tools, p: Params) -> Any:
        building = building_id(tools, p.building)
        seats = {room["room_id"]: room["seats"] for room in tools.pages("list_rooms", building_id=building)}
        meetings = {
            key: one for key, one in my_meetings(tools, **period(p)).items() if one["room_id"] in seats
        }
        removals, sizes = [], {}
        for key, people in invitees(tools, meetings).items():
            coming = [one for one in people if one["response"] != "declined"]
            if len(coming) + 1 > seats[meetings[key]["room_id"]]:
                spare = [one for one in people if one["role"] == "optional" and one["response"] != "accepted"]
                removals += [(key, one["employee_id"]) for one in spare]
                if (size := 1 + sum(one not in spare for one in coming)) > seats[meetings[key]["room_id"]]:
                    sizes[key] = size
        free = free_rooms(tools, building, [span_of(meetings[key]) for key in sizes])
        return removals, {key: smallest(rooms, sizes[key]) for key, rooms in zip(sizes, free, strict=True)}

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        removals, moves = targets
        for_each(tools, "remove_participant", "meeting_id employee_id", removals)
        for meeting in sorted(moves):
            book(tools, meeting, moves[meeting])
