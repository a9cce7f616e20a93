from collections import Counter
from datetime import timedelta
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit, best
from ebench.world import World

from .lookups import employees, free_rooms, lasting, named, off_on, smallest, staff_of
from .queries import (
    GROUP_HEADS,
    STAFF,
    ask,
    building_named,
    is_off,
    my_building,
    my_department,
    smallest_room,
    some_start,
)
from .writes import book, schedule


class Roadshow(Family):
    """Head counts order the sessions, a majority picks each building, and time and size pick each room."""

    capabilities = ["full_data", "aggregation", "dependency", "cascade"]
    users = GROUP_HEADS
    wordings = [
        "I'm visiting each department directly under {department}. Schedule one {minutes}-minute meeting "
        'per department, titled "{prefix} " plus its name, with its current employees as required, minus '
        "anyone on approved time off that day. Start the first on {start} and each next one two hours after"
        " the previous one starts, going from most invitees to fewest. Hold each in the building where most"
        " of its invitees work, in the smallest free room that seats them and me.",
        "Plan my tour of the departments one level below {department}: a meeting of {minutes} minutes for "
        'each, called "{prefix} <department name>". Its required invitees are that department\'s current '
        "staff who don't have approved time off that day. The one with the longest invitee list starts on "
        "{start}, and the others follow in descending order of invitees, with starts two hours apart. For "
        "each, book the smallest free room that fits everyone, me too, in whichever building the largest "
        "number of its invitees work in.",
        "Every department directly below {department} gets its own session with me, {minutes} minutes long "
        'and named "{prefix}", a space and the department\'s name. Invite all its current people as '
        "required, except those with approved time off on the day. Sessions begin every two hours from "
        "{start}, the one with the most invitees first and the fewest last. Each needs the smallest free "
        "room with seats for the invitees and me, in the building that is home to most of those invitees.",
    ]
    near_misses = {
        "ordered_by_staff": "Orders the sessions by head count, with those who are off.",
        "my_building": "Books every room in the user's own building.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        start = some_start(world, rng).replace(hour=rng.choice([9, 10, 11]))
        prefix = rng.choice(["Roadshow:", "Ask me anything:", "Plans for"])
        return Params(
            department=my_department(world), prefix=prefix, start=start, minutes=rng.choice([45, 60, 90])
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        teams = ask(
            world,
            f"""SELECT d.name, list(employee_id) FILTER (present), mode(e.building_id) FILTER (present)
                FROM (SELECT *, NOT {is_off("s.employee_id", "$start::DATE")} AS present FROM {STAFF} s) e
                JOIN departments d USING (department_id) JOIN departments above ON above.department_id = d.parent_id
                WHERE above.name = $department GROUP BY d.name
                ORDER BY count(*) FILTER (present OR $variant = 'ordered_by_staff') DESC, d.name""",
            p,
            variant,
        )
        sessions = []
        for index, (name, people, building) in enumerate(teams):
            start = p.start + timedelta(hours=2 * index)
            site = building_named(world, my_building(world)) if variant == "my_building" else building
            sessions.append(
                (name, start, people, smallest_room(world, site, len(people) + 1, *lasting(start, p.minutes)))
            )
        return sessions

    def find(self, tools: Tools, p: Params) -> Any:
        teams = tools.pages(
            "list_departments", parent_id=named(tools, "list_departments", p.department)["department_id"]
        )
        present = {one["employee_id"] for one in staff_of(tools, teams)} - off_on(tools, p.start.date())
        records = employees(tools, present).values()
        waiting = {
            team["name"]: [one for one in records if one["department_id"] == team["department_id"]]
            for team in teams
        }
        sessions, start = [], p.start
        while waiting:
            name = best(waiting, lambda key: len(waiting[key]))
            people = waiting.pop(name)
            sites = Counter(one["building_id"] for one in people)
            site = best(sites, sites.__getitem__)
            if 2 * sites[site] <= len(people):
                raise Unfit("no building has a majority")
            [rooms] = free_rooms(tools, site, [lasting(start, p.minutes)])
            sessions.append(
                (name, start, [one["employee_id"] for one in people], smallest(rooms, len(people) + 1))
            )
            start += timedelta(hours=2)
        return sessions

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        for name, start, people, room in targets:
            book(tools, schedule(tools, f"{p.prefix} {name}", start, p.minutes, people), room)
