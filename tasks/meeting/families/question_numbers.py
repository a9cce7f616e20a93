"""Questions whose answer is a number."""

from datetime import timedelta
from random import Random

from ebench.tasks import Params, Question, Tools, Unfit, only
from ebench.world import World

from .lookups import (
    covers,
    flat,
    invitees,
    minutes_of,
    my_meetings,
    named,
    pages_by,
    period,
    staff_of,
    subtree,
)
from .queries import HEADS, MY_HELD, SENIOR_HEADS, STAFF, SUBTREE, ask, my_department, some_period


class GuestMinutes(Question):
    """Meeting lengths times attendance, for people outside one department."""

    answer_type = "number"
    capabilities = ["full_data", "filtering", "aggregation"]
    users = HEADS
    wordings = [
        "How many person-minutes did people whose department is not {department} itself spend in the meetings I "
        "organised from {first_day} through {last_day}? Count a meeting's full length for each one who actually "
        "attended, former employees too (by their last department). Give the total in minutes.",
        "Take the meetings I organised from {first_day} through {last_day}. For each, multiply its length in "
        "minutes by the number of actual attendees listed in the directory under any department other than "
        "{department} itself, whether or not they still work here. What is the sum, in minutes?",
        "I'd like to know how much of other teams' time I used from {first_day} through {last_day}. Add up, in "
        "minutes, the whole length of each meeting I organised, once for every person who attended it and whose "
        "listed department isn't exactly {department}. Include people who have left since.",
    ]
    near_misses = {
        "acceptances": "Counts those who accepted, not those who came.",
        "own_people_too": "Counts the department's own people.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(**some_period(world, rng, 9, 17, past=True), department=my_department(world))

    def derive(self, world: World, p: Params, variant: str | None) -> int:
        query = f"""SELECT coalesce(sum(date_diff('minute', starts_at, ends_at)), 0) FROM {MY_HELD}
            JOIN participants USING (meeting_id) JOIN employees USING (employee_id)
            JOIN departments d USING (department_id) WHERE (d.name != $department OR $variant = 'own_people_too')
            AND if($variant = 'acceptances', response = 'accepted', attended)"""
        if (minutes := int(only(ask(world, query, p, variant)))) < 300 and variant is None:
            raise Unfit("too few guests")
        return minutes

    def find(self, tools: Tools, p: Params) -> int:
        home = named(tools, "list_departments", p.department)["department_id"]
        own = {one["employee_id"] for one in tools.pages("search_employees", department_id=home)}
        meetings = my_meetings(tools, "held", **period(p))
        return sum(
            minutes_of(meetings[key])
            for key, people in invitees(tools, meetings).items()
            for one in people
            if one["attended"] and one["employee_id"] not in own
        )


class HolidayDays(Question):
    """Time off across a department tree, clipped to a period."""

    answer_type = "number"
    capabilities = ["full_data", "aggregation", "boundary"]
    users = SENIOR_HEADS
    wordings = [
        "How many person-days of approved holiday (not training or family leave) do the current staff of "
        "{department} and all departments under it have from {first_day} through {last_day}? Count only weekdays "
        "inside that period. Answer in days.",
        "For everyone now working in {department}, at any level of its tree, count the weekdays from {first_day} "
        "through {last_day} that are covered by approved time off of the kind holiday. What is the total number "
        "of days?",
        "Give me one number, in days: the approved holiday, other kinds of time off aside, that falls on "
        "weekdays from {first_day} through {last_day}, summed over the current employees in or anywhere below "
        "{department}.",
    ]
    near_misses = {
        "not_clipped": "Counts the days of a holiday that lie outside the period.",
        "any_kind": "Counts training and family leave.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(**some_period(world, rng, 7, 14), department=my_department(world))

    def derive(self, world: World, p: Params, variant: str | None) -> int:
        query = f"""SELECT count(*) FROM (
                SELECT unnest(generate_series(first_day, last_day, INTERVAL 1 DAY)) AS day
                FROM time_off o JOIN {STAFF} USING (employee_id) WHERE department_id IN {SUBTREE}
                AND o.status = 'approved' AND (kind = 'holiday' OR $variant = 'any_kind')
                AND first_day <= $last_day AND $first_day <= last_day)
            WHERE isodow(day) < 6 AND (day BETWEEN $first_day AND $last_day OR $variant = 'not_clipped')"""
        if (days := int(only(ask(world, query, p, variant)))) < 12 and variant is None:
            raise Unfit("too few days")
        return days

    def find(self, tools: Tools, p: Params) -> int:
        tree = subtree(tools, p.department)
        staff = {one["employee_id"] for one in staff_of(tools, tree)}
        homes = (one["department_id"] for one in tree)
        away = flat(pages_by(tools, "list_time_off", "department_id", homes, status="approved", **period(p)))
        holidays = [one for one in away if one["kind"] == "holiday" and one["employee_id"] in staff]
        days = (p.first_day + timedelta(ahead) for ahead in range((p.last_day - p.first_day).days + 1))
        return sum(covers(one, day) for day in days if day.weekday() < 5 for one in holidays)
