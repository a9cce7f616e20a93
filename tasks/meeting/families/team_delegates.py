from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, only, top
from ebench.world import World

from .lookups import flat, off_on, pages_by, subtree
from .queries import SENIOR_HEADS, STAFF, SUBTREE, ask, is_off, some_start
from .writes import schedule


class TeamDelegates(Family):
    """The best candidate in each leaf of a division, after exclusions from three sources."""

    capabilities = ["full_data", "aggregation", "filtering", "cascade"]
    users = SENIOR_HEADS
    wordings = [
        'Schedule "{title}" on {start} for {minutes} minutes, no room. From each team anywhere under '
        "{department} (a team being a department with none below it), invite as required the three "
        "longest-serving current full-time employees of level {level} or below, passing over anyone who has"
        " approved time off that day or a pending transfer. Invite the head of each of those teams as "
        "optional, whether or not they're off.",
        "I want three delegates from every bottom-level department under {department} at a {minutes}-minute"
        ' meeting, "{title}", on {start}; it needs no room. A delegate must be a current full-timer, at '
        "most level {level}, with no pending transfer and no approved time off that day. In each of those "
        "departments take the three eligible people with the earliest hire dates, as required. All those "
        "departments' heads are optional invitees, no conditions.",
        'Set up "{title}" for {start}, lasting {minutes} minutes, without a room. Look at each department '
        "in the {department} tree that has no sub-departments. Its head is always invited as optional. "
        "Required are its three earliest-hired people among those who still work here, are full-time, are "
        "no higher than level {level}, aren't on approved time off that day and aren't awaiting a decision "
        "on a transfer.",
    ]
    near_misses = {
        "below_the_level_only": "Passes over people of exactly that level.",
        "transfers_ignored": "Picks people with a pending transfer.",
        "time_off_ignored": "Picks people who are off that day.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        division = ask(
            world,
            """SELECT d.name FROM departments d JOIN employees h ON h.employee_id = head_id, employees me
               WHERE me.employee_id = $user AND h.level = 9 AND h.employee_id IN (me.employee_id, me.manager_id)""",
        )
        return Params(
            title=rng.choice(["Staff forum", "Ways of working", "Listening session"]),
            start=some_start(world, rng),
            minutes=rng.choice([60, 90]),
            department=only(division),
            level=rng.choice([4, 5]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        teams = f"""(FROM departments d WHERE department_id IN {SUBTREE} AND NOT EXISTS (FROM departments
            WHERE parent_id = d.department_id))"""
        delegates = ask(
            world,
            f"""SELECT employee_id FROM {STAFF} e JOIN {teams} USING (department_id)
                WHERE contract = 'full_time' AND level <= $level - ($variant = 'below_the_level_only')::INT
                AND ($variant = 'time_off_ignored' OR NOT {is_off("e.employee_id", "$start::DATE")})
                AND ($variant = 'transfers_ignored' OR employee_id NOT IN (SELECT employee_id FROM transfers
                    WHERE status = 'pending'))
                QUALIFY row_number() OVER (PARTITION BY department_id ORDER BY hired_on, employee_id) <= 3""",
            p,
            variant,
        )
        return delegates, ask(world, f"SELECT head_id FROM {teams}", p)

    def find(self, tools: Tools, p: Params) -> Any:
        tree = subtree(tools, p.department)
        heads = {
            one["department_id"]: one["head_id"]
            for one in tree
            if all(other["parent_id"] != one["department_id"] for other in tree)
        }
        moving = flat(pages_by(tools, "list_transfers", "from_department_id", heads, status="pending"))
        barred = off_on(tools, p.start.date()) | {one["employee_id"] for one in moving}
        delegates = []
        for staff in pages_by(tools, "search_employees", "department_id", heads, status="active").values():
            eligible = (
                one
                for one in staff
                if one["contract"] == "full_time"
                and one["level"] <= p.level
                and one["employee_id"] not in barred
            )
            delegates += [
                one["employee_id"] for one in top(eligible, 3, lambda one: one["hired_on"], lowest=True)
            ]
        return delegates, list(heads.values())

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        schedule(tools, p.title, p.start, p.minutes, targets[0], optional_ids=sorted(targets[1]))
