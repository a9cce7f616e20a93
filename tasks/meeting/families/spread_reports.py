from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import named, staff_of
from .queries import MY_REPORTS, STAFF, SUBTREE, TEAM_HEADS, ask, my_department
from .writes import for_each


class SpreadReports(Family):
    """People are dealt out one at a time to whoever is least loaded, and each new pairing gets a chat."""

    capabilities = ["aggregation", "boundary", "dependency", "filtering"]
    users = TEAM_HEADS
    wordings = [
        "I have too many direct reports. Move those of level {level} or below to the level {lead} people in"
        " {department}, except anyone with a pending transfer. Take them one at a time, earliest hired "
        "first, and give each to whichever of those leads has the fewest direct reports at that point; on a"
        " tie, the lead hired first. Count current employees only throughout. Then, for each lead who "
        'gained someone, create a chat "{prefix} " plus the lead\'s name, with that lead and all their '
        "direct reports.",
        "Hand my current direct reports who are at most level {level} and have no pending transfer to the "
        "leads (level {lead}) of {department}. Go in order of hire date, oldest first. Each goes to the "
        "lead who then has the fewest current direct reports, ties going to the longest-serving lead. "
        'Afterwards start one chat per lead who got anyone, named "{prefix} <lead\'s full name>", holding '
        "the lead and everyone still employed who now reports directly to them.",
        "Rebalance {department}. Everyone still here who reports directly to me at level {level} or lower, "
        "unless a transfer of theirs is pending, gets one of its level {lead} leads as manager. Deal them "
        "out from longest-serving to newest, always to the lead with the smallest number of current reports"
        " so far (earliest hire date breaks ties). Each lead who receives someone also gets a new chat with"
        ' all their current reports, old and new: call it "{prefix}", a space and the lead\'s full name.',
    ]
    near_misses = {
        "leavers_counted": "Counts former employees among a lead's reports.",
        "transfers_ignored": "Moves people who have a pending transfer.",
        "newest_first": "Deals out the newest hire first.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            department=my_department(world),
            level=rng.choice([3, 4, 5]),
            lead=6,
            prefix=rng.choice(["Crew", "Squad"]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        leads = ask(
            world,
            f"""SELECT l.employee_id, l.name, coalesce(list(r.employee_id) FILTER (r.status = 'active'), []),
                    count(*) FILTER (r.status = 'left' AND $variant = 'leavers_counted')
                FROM {STAFF} l LEFT JOIN employees r ON r.manager_id = l.employee_id
                WHERE l.level = $lead AND l.department_id IN {SUBTREE}
                GROUP BY l.employee_id, l.name, l.hired_on ORDER BY l.hired_on, l.employee_id""",
            p,
            variant,
        )
        movers = ask(
            world,
            f"""SELECT employee_id FROM {MY_REPORTS} WHERE level <= $level AND ($variant = 'transfers_ignored'
                    OR employee_id NOT IN (SELECT employee_id FROM transfers WHERE status = 'pending'))
                ORDER BY hired_on {"DESC" if variant == "newest_first" else ""}, employee_id""",
            p,
            variant,
        )
        moves, crews = {}, {}
        for person in movers:
            key, name, reports, _ = min(leads, key=lambda lead: len(lead[2]) + lead[3])
            reports.append(person)
            moves[person], crews[name] = key, [key, *reports]
        if variant is None and len(moves) < 4:
            raise Unfit("too few people move")
        return moves, crews

    def find(self, tools: Tools, p: Params) -> Any:
        team = named(tools, "list_departments", p.department)
        staff = sorted(staff_of(tools, [team]), key=lambda one: one["hired_on"])
        moving = {
            one["employee_id"]
            for one in tools.pages(
                "list_transfers", from_department_id=team["department_id"], status="pending"
            )
        }
        names = {one["employee_id"]: one["name"] for one in staff if one["level"] == p.lead}
        crews = {lead: [one["employee_id"] for one in staff if one["manager_id"] == lead] for lead in names}
        moves = {}
        for one in staff:
            if (
                one["manager_id"] == tools.user
                and one["level"] <= p.level
                and one["employee_id"] not in moving
            ):
                moves[one["employee_id"]] = lead = min(crews, key=lambda key: len(crews[key]))
                crews[lead].append(one["employee_id"])
        return moves, {names[lead]: [lead, *crews[lead]] for lead in moves.values()}

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        moves, crews = targets
        for_each(tools, "set_manager", "employee_id manager_id", moves.items())
        for_each(
            tools,
            "create_chat",
            "name member_ids",
            ((f"{p.prefix} {name}", sorted(crew)) for name, crew in crews.items()),
        )
