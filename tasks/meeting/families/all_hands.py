from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools
from ebench.world import World

from .lookups import building_id, free_rooms, lasting, off_on, smallest, staff_of, subtree
from .queries import (
    GROUP_HEADS,
    STAFF,
    SUBTREE,
    ask,
    building_named,
    is_off,
    my_building,
    my_department,
    smallest_room,
    some_start,
)
from .writes import book, schedule


class AllHands(Family):
    """A department subtree, thinned by contract and time off; the head count then picks the room."""

    capabilities = ["full_data", "filtering", "dependency", "cascade"]
    users = GROUP_HEADS
    wordings = [
        'Schedule "{title}" for {start}, {minutes} minutes. Invite everyone who currently works in '
        "{department} or any department under it, as required, except contractors and anyone with approved "
        "time off that day. Book the smallest free room in {building} that seats all of us.",
        'I want a {minutes}-minute meeting called "{title}" on {start}, with all current staff of '
        "{department} and its sub-departments as required participants. Leave out contractors and people on"
        " approved time off that day. Hold it in the smallest room in {building} that is free and has a "
        "seat for each invitee and me.",
        'Please set up "{title}" on {start} for {minutes} minutes. Required: the current employees of '
        "{department}, sub-departments included, who aren't contractors and don't have approved time off "
        "that day. Then get the smallest free room in {building} that fits them and me.",
    ]
    near_misses = {
        "sub_departments_left_out": "Invites only the department's own people.",
        "contractors_invited": "Invites contractors too.",
        "pending_time_off_counted": "Leaves out people whose time off is only requested.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            title=rng.choice(["All hands", "Half-year review", "Strategy update", "Town hall"]),
            start=some_start(world, rng),
            minutes=rng.choice([45, 60, 90]),
            department=my_department(world),
            building=my_building(world),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        statuses = "'approved', 'pending'" if variant == "pending_time_off_counted" else "'approved'"
        people = ask(
            world,
            f"""SELECT employee_id FROM {STAFF} e JOIN departments d USING (department_id)
                WHERE department_id IN {SUBTREE} AND employee_id != $user
                AND (d.name = $department OR $variant != 'sub_departments_left_out')
                AND (contract != 'contractor' OR $variant = 'contractors_invited')
                AND NOT {is_off("e.employee_id", "$start::DATE", statuses)}""",
            p,
            variant,
        )
        building = building_named(world, p.building)
        return people, smallest_room(world, building, len(people) + 1, *lasting(p.start, p.minutes))

    def find(self, tools: Tools, p: Params) -> Any:
        staff = staff_of(tools, subtree(tools, p.department))
        people = {one["employee_id"] for one in staff if one["contract"] != "contractor"}
        people -= off_on(tools, p.start.date()) | {tools.user}
        [rooms] = free_rooms(tools, building_id(tools, p.building), [lasting(p.start, p.minutes)])
        return people, smallest(rooms, len(people) + 1)

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        people, room = targets
        book(tools, schedule(tools, p.title, p.start, p.minutes, people), room)
