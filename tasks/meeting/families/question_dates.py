"""Questions whose answer is a date."""

from collections import Counter
from datetime import timedelta
from random import Random

from ebench.tasks import Params, Question, Tools, Unfit, best, only
from ebench.world import World

from .lookups import covers, employees, flat, invitees, my_meetings, pages_by, period, staff_of, subtree
from .queries import HEADS, MY_HELD, SENIOR_HEADS, STAFF, SUBTREE, ask, my_department, some_period


class ThinnestDay(Question):
    """Overlapping time off counted per day, across a department tree."""

    answer_type = "date"
    capabilities = ["full_data", "filtering", "aggregation"]
    users = SENIOR_HEADS
    wordings = [
        "Suppose all pending time off gets approved. On which date from {first_day} through {last_day} would the "
        "most current employees of level {level} or higher be off, in {department} and all departments under it?",
        "Counting both approved and pending time off, which single date from {first_day} through {last_day} has "
        "the most people away among the current staff in or anywhere below {department} who are at least level "
        "{level}?",
        "Give me the date, from {first_day} through {last_day}, that is covered by the most approved or pending "
        "time off of people at level {level} and up who now work in {department}, at any depth of its tree.",
    ]
    near_misses = {"approved_only": "Leaves out pending requests.", "first_days": "Counts only first days."}

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            **some_period(world, rng, 7, 18), department=my_department(world), level=rng.choice([2, 3, 4])
        )

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        days = ask(
            world,
            f"""SELECT day::DATE, count(*) FROM generate_series($first_day, $last_day, INTERVAL 1 DAY) AS t(day)
                JOIN time_off o ON day BETWEEN first_day AND last_day JOIN {STAFF} USING (employee_id)
                WHERE department_id IN {SUBTREE} AND level >= $level
                AND (day = first_day OR $variant != 'first_days')
                AND (o.status = 'approved' OR o.status = 'pending' AND $variant != 'approved_only') GROUP BY day""",
            p,
            variant,
        )
        return str(best(days, lambda day: day[1])[0])

    def find(self, tools: Tools, p: Params) -> str:
        tree = subtree(tools, p.department)
        staff = {one["employee_id"] for one in staff_of(tools, tree) if one["level"] >= p.level}
        homes = (one["department_id"] for one in tree)
        requests = flat(pages_by(tools, "list_time_off", "department_id", homes, **period(p)))
        away = [one for one in requests if one["status"] != "rejected" and one["employee_id"] in staff]
        days = (p.first_day + timedelta(ahead) for ahead in range((p.last_day - p.first_day).days + 1))
        return str(best(days, lambda day: sum(covers(one, day) for one in away)))


class NewestRegular(Question):
    """Attendance counted per person, and then joined to the directory."""

    answer_type = "date"
    capabilities = ["full_data", "aggregation", "boundary"]
    users = HEADS
    wordings = [
        "Among current employees other than me who actually attended at least {times} of the meetings I "
        "organised from {first_day} through {last_day}, who was hired most recently? Answer with their hire date.",
        "Call someone a regular if they still work here and turned up to {times} or more meetings that I "
        "organised from {first_day} through {last_day}; I don't count. What is the latest hire date of a regular?",
        "On what date did the newest of my regulars join the company? I mean current staff, me aside, recorded "
        "as attending no fewer than {times} of the meetings I organised from {first_day} through {last_day}.",
    ]
    near_misses = {
        "invitations": "Counts invitations, not attendance.",
        "more_than": "Needs one meeting more.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(**some_period(world, rng, 12, 18, past=True), times=rng.choice([3, 4]))

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        query = f"""SELECT max(hired_on) FROM {STAFF} WHERE employee_id IN (
            SELECT employee_id FROM {MY_HELD} JOIN participants USING (meeting_id)
            WHERE employee_id != $user AND (attended OR $variant = 'invitations')
            GROUP BY employee_id HAVING count(*) >= $times + ($variant = 'more_than')::INT)"""
        if (hired_on := only(ask(world, query, p, variant))) is None:
            raise Unfit("nobody came that often")
        return str(hired_on)

    def find(self, tools: Tools, p: Params) -> str:
        places = flat(invitees(tools, my_meetings(tools, "held", **period(p))))
        visits = Counter(one["employee_id"] for one in places if one["attended"])
        regulars = employees(tools, (key for key in visits if visits[key] >= p.times)).values()
        return str(max(one["hired_on"] for one in regulars if one["status"] == "active"))
