from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import invitees, minutes_of, my_meetings, named, pages_by, period, staff_of
from .queries import IN_PERIOD, MY_MEETINGS, STAFF, SUBTREE, TEAM_HEADS, ask, my_department, some_period
from .writes import for_each


class LightenLoad(Family):
    """Hours summed per calendar pick the people; their role and response pick what happens at each meeting."""

    capabilities = ["full_data", "aggregation", "boundary", "dependency", "cascade"]
    users = TEAM_HEADS
    wordings = [
        "Find the current members of {department}, other than me, whose calendars now hold {hours} hours or"
        " more of meetings from {first_day} through {last_day}. Add up the lengths, even of overlapping "
        "meetings, and ignore blocks. In the meetings I organise on those days, remove these people "
        "wherever they are optional, and make them optional wherever they are required but haven't accepted"
        " (declined included).",
        "Some of {department} are overloaded from {first_day} through {last_day}: the meeting entries on "
        "their calendar (not blocks; each counted in full) total at least {hours} hours as of now. For each"
        " such current employee except me, go through the meetings I organise in that period. Already "
        "optional: uninvite them. Required with any response but accepted: switch them to optional. "
        "Required and accepted: leave it.",
        "Ease the load on anyone currently in {department}, me aside, who has at least {hours} hours of "
        "meetings on their calendar from {first_day} through {last_day}, measured before any change by "
        "summing each meeting's length, with no focus or personal time. Within those dates, drop them from "
        "the meetings I organise where they were optional, and downgrade them from required to optional "
        "where they are pending, tentative or declined.",
    ]
    near_misses = {
        "more_than_only": "Skips people with exactly that many hours.",
        "blocks_counted": "Counts focus and personal blocks as meetings.",
        "accepted_downgraded": "Makes people optional although they had accepted.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        days = some_period(world, rng, 9, 18)
        return Params(**days, department=my_department(world), hours=rng.randint(6, 12))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        places = ask(
            world,
            f"""SELECT meeting_id, employee_id, role FROM {MY_MEETINGS} JOIN participants USING (meeting_id)
                WHERE role != 'organiser' AND (role = 'optional' OR response != 'accepted'
                    OR $variant = 'accepted_downgraded')
                AND employee_id IN (
                    SELECT employee_id FROM calendar_entries JOIN {STAFF} USING (employee_id)
                    WHERE department_id IN {SUBTREE} AND {IN_PERIOD} AND (kind = 'meeting'
                        OR $variant = 'blocks_counted')
                    GROUP BY ALL HAVING sum(epoch(ends_at - starts_at))
                        >= 3600 * $hours + ($variant = 'more_than_only')::INT)""",
            p,
            variant,
        )
        if variant is None and len(places) < 20:
            raise Unfit("too little to lighten")
        return places

    def find(self, tools: Tools, p: Params) -> Any:
        staff = {
            one["employee_id"] for one in staff_of(tools, [named(tools, "list_departments", p.department)])
        }
        calendars = pages_by(tools, "list_calendar", "employee_id", staff - {tools.user}, **period(p))
        overloaded = {
            key
            for key, entries in calendars.items()
            if sum(minutes_of(one) for one in entries if one["kind"] == "meeting") >= 60 * p.hours
        }
        return [
            (key, one["employee_id"], one["role"])
            for key, people in invitees(tools, my_meetings(tools, **period(p))).items()
            for one in people
            if one["employee_id"] in overloaded
            and (one["role"] == "optional" or one["response"] != "accepted")
        ]

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        optional, required = (
            [one[:2] for one in targets if one[2] == role] for role in ("optional", "required")
        )
        for_each(tools, "remove_participant", "meeting_id employee_id", optional)
        for_each(tools, "set_participant_role", "meeting_id employee_id", required, role="optional")
