from collections import Counter
from datetime import timedelta
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import employees, flat, invitees, my_meetings, period
from .queries import HEADS, MY_HELD, STAFF, ask, some_period, some_start
from .writes import for_each, schedule


class AbsenteeCatchUp(Family):
    """Unexcused absences counted over many meetings, then a meeting and an action item per person."""

    capabilities = ["full_data", "aggregation", "filtering", "dependency", "cascade"]
    users = HEADS
    wordings = [
        "Of the meetings I organised and held from {first_day} through {last_day}, count for each current "
        "employee how many they missed as a required invitee without having declined. Invite everyone with "
        'two or more such misses, as required, to a new {minutes}-minute meeting "{title}" on {start}, no '
        'room. On that new meeting, give each of them an action item "{item}" due {due}: high priority for '
        "three or more misses, normal otherwise.",
        'Set up "{title}" on {start} for {minutes} minutes, without a room. Required: anyone still at the '
        "company who was a no-show at least twice at meetings I organised from {first_day} through "
        "{last_day}. A no-show is a required invitee who didn't decline and didn't attend a meeting that "
        'was held. Raise an action item "{item}" on the new meeting for each of them, due {due}, at normal '
        "priority for exactly two no-shows and high for more.",
        "Some people keep skipping the meetings I organise. Looking at those held from {first_day} through "
        "{last_day}, find the current employees who were required, hadn't declined and didn't attend, on "
        'more than one occasion. Schedule "{title}" with them as required on {start} ({minutes} minutes, no'
        ' room), and assign each one "{item}" as an action item of that meeting, due {due}. Make it high '
        "priority if they skipped three times or more, else normal.",
    ]
    near_misses = {
        "declined_counted": "Counts meetings that the person had declined.",
        "optional_counted": "Counts meetings at which the person was optional.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        start = some_start(world, rng)
        return Params(
            **some_period(world, rng, 15, 18, past=True),
            title=rng.choice(["Catching up", "What you missed", "Decisions recap"]),
            start=start,
            minutes=rng.choice([30, 45]),
            item=rng.choice(["Read the meeting notes", "Send me your status"]),
            due=start.date() + timedelta(7),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        absentees = ask(
            world,
            f"""SELECT employee_id, if(count(*) > 2, 'high', 'normal')
                FROM {MY_HELD} JOIN participants USING (meeting_id) JOIN {STAFF} USING (employee_id)
                WHERE NOT attended AND (role = 'required' OR $variant = 'optional_counted')
                AND (response != 'declined' OR $variant = 'declined_counted') GROUP BY ALL HAVING count(*) >= 2""",
            p,
            variant,
        )
        if variant is None and len(absentees) < 5:
            raise Unfit("too few absentees")
        return absentees

    def find(self, tools: Tools, p: Params) -> Any:
        places = flat(invitees(tools, my_meetings(tools, "held", **period(p))))
        misses = Counter(
            one["employee_id"]
            for one in places
            if one["role"] == "required" and one["response"] != "declined" and not one["attended"]
        )
        records = employees(tools, (person for person, count in misses.items() if count >= 2))
        return [
            (key, "high" if misses[key] > 2 else "normal")
            for key, one in records.items()
            if one["status"] == "active"
        ]

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        meeting = schedule(tools, p.title, p.start, p.minutes, (person for person, _ in targets))
        for_each(
            tools,
            "create_action_item",
            "assignee_id priority",
            targets,
            meeting_id=meeting,
            title=p.item,
            due_on=p.due,
        )
