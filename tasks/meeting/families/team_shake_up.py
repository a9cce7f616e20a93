from collections import Counter
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import covers, employees, flat, invitees, members_of, my_meetings, named, pages_by, span_of
from .queries import MY_UPCOMING, STAFF, TEAM_HEADS, ask, chat_named, my_department, my_team_chat
from .writes import for_each, grouped

_MY_DEPARTMENT = "(SELECT department_id FROM departments WHERE head_id = $user)"


class TeamShakeUp(Family):
    """Transfers and a flattening decide who reports to the user, and so whose time off and seats follow."""

    capabilities = ["full_data", "aggregation", "dependency", "boundary", "cascade"]
    users = TEAM_HEADS
    wordings = [
        "Reorganise {department}, in this order. First decide the pending transfers into it, oldest request "
        "first: approve one unless you have already approved {places}, or one from the same department; "
        "otherwise reject it. Second, where one of its level 6 leads has fewer than {span} current direct "
        "reports, make those people report to me. From here on, my reports are the current employees who report "
        "directly to me after those two steps. Third, decide their pending time off, oldest request first: "
        "reject it if it shares a day with approved time off (your approvals included) of another of my reports "
        "at the same level, and approve it if not. Fourth, remove each of my reports, whatever their response, "
        "from the upcoming meetings I organise on days when they now have approved time off. Fifth, invite my "
        'reports as required to each upcoming "{department} weekly" they aren\'t on, unless they have approved '
        'time off that day. Last, add those of my reports who are missing to the chat "{chat}".',
        "{department} is changing shape. Take its pending incoming transfers in the order they were requested, "
        "and approve each until you have approved {places}, passing over any from a department that you already "
        "took someone from; reject all the others. Any level 6 lead there with under {span} current direct "
        "reports hands them all to me. Everything else concerns the current employees who then report "
        "directly to me, old and new. Go through their pending time off in the order it was requested, "
        "approving each request unless another of them with the same level has approved "
        "time off on one of its days, counting what you just approved; reject it in that case. With that "
        "settled, none of them should be on the list of an upcoming meeting I organise on a day of their "
        'approved time off, and otherwise all should be on every upcoming "{department} weekly" (invite the '
        'missing as required, and leave existing places be). They should all be in the chat "{chat}" too.',
        "Please do these for {department}, each on the result of the one before. 1) Pending transfers in, "
        "earliest requested first: approve until {places} are approved, but only the first from any one "
        "department, and reject the rest. 2) Its level 6 leads keep their current direct reports only if they "
        "have {span} or more; otherwise those people move under me. 3) Pending time off of everyone who is now "
        "my current direct report, earliest requested first: approve, unless it overlaps time off approved by "
        "then for another such report of equal level, in which case reject. 4) Uninvite those reports from any "
        "upcoming meeting I organise that falls in their approved time off, old or new, even if they declined. "
        '5) Invite them, as required, to every upcoming "{department} weekly" that they are not on and that is '
        'outside their approved time off. 6) Add any of them who aren\'t in the chat "{chat}" to it.',
    ]
    near_misses = {
        "old_reports_only": "Forgets that the transfers and the flattening give the user new reports.",
        "any_source": "Approves several transfers from one department.",
        "any_level": "Rejects time off that overlaps that of a report at any level.",
    }
    fair_readings = {"ties_reversed": "Requests made in the same minute are taken in the other order."}

    def sample(self, world: World, rng: Random) -> Params:
        chat, department = my_team_chat(world), my_department(world)
        return Params(department=department, chat=chat, places=rng.choice([3, 4]), span=rng.choice([4, 5, 6]))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        ties = "DESC" if variant == "ties_reversed" else ""
        transfers = ask(
            world,
            f"""SELECT transfer_id, employee_id,
                    first AND count_if(first) OVER (ORDER BY requested_at, transfer_id {ties}) <= $places
                FROM (SELECT *, $variant = 'any_source' OR 1 = row_number() OVER (
                          PARTITION BY from_department_id ORDER BY requested_at, transfer_id {ties}) AS first
                      FROM transfers WHERE status = 'pending' AND to_department_id = {_MY_DEPARTMENT})""",
            p,
            variant,
        )
        adopted = ask(
            world,
            f"""SELECT e.employee_id FROM {STAFF} e JOIN employees m ON m.employee_id = e.manager_id
                WHERE m.level = 6 AND m.department_id = {_MY_DEPARTMENT}
                QUALIFY count(*) OVER (PARTITION BY m.employee_id) < $span""",
            p,
        )
        new = [] if variant == "old_reports_only" else adopted + [who for _, who, taken in transfers if taken]
        reports = f"(FROM {STAFF} WHERE manager_id = $user OR list_contains($new::TEXT[], employee_id))"
        requests = ask(
            world,
            f"""SELECT time_off_id, o.status, if($variant = 'any_level', 0, level), range(first_day, last_day + 1,
                    INTERVAL 1 DAY) FROM time_off o JOIN {reports} USING (employee_id)
                WHERE o.status != 'rejected' ORDER BY o.status, requested_at, time_off_id {ties}""",
            p,
            variant,
            new=new,
        )
        away, granted, decisions = set[Any](), [], {}
        for key, status, level, days in requests:
            wanted = {(level, day) for day in days}
            if status == "pending":
                status = decisions[key] = "rejected" if wanted & away else "approved"
            if status == "approved":
                away |= wanted
                granted.append(key)
        seats = ask(
            world,
            f"""SELECT meeting_id, employee_id, role IS NOT NULL AS listed
                FROM {MY_UPCOMING} m CROSS JOIN {reports} e LEFT JOIN participants USING (meeting_id, employee_id)
                WHERE (role IS NOT NULL OR m.title = $department || ' weekly') AND (role IS NOT NULL) = EXISTS (
                    FROM time_off o WHERE o.employee_id = e.employee_id AND list_contains($granted, time_off_id)
                    AND starts_at::DATE BETWEEN o.first_day AND o.last_day)""",
            p,
            new=new,
            granted=granted,
        )
        joiners = ask(
            world,
            f"SELECT employee_id FROM {reports} EXCEPT SELECT employee_id FROM chat_members WHERE chat_id = $id",
            new=new,
            id=chat_named(world, p.chat),
        )
        if variant is None and not (adopted and len(seats) >= 18):
            raise Unfit("too little follows")
        verdicts = {key: "approved" if taken else "rejected" for key, _, taken in transfers}
        return verdicts, adopted, decisions, seats, chat_named(world, p.chat), joiners

    def find(self, tools: Tools, p: Params) -> Any:
        team = named(tools, "list_departments", p.department)["department_id"]
        queue = tools.pages("list_transfers", to_department_id=team, status="pending")
        verdicts, movers = {}, dict[str, str]()
        for one in sorted(queue, key=lambda one: one["requested_at"]):
            fits = len(movers) < p.places and one["from_department_id"] not in movers
            verdicts[one["transfer_id"]] = "approved" if fits else "rejected"
            if fits:
                movers[one["from_department_id"]] = one["employee_id"]
        staff = tools.pages("search_employees", department_id=team, status="active")
        crews = Counter(one["manager_id"] for one in staff)
        small = [
            one["employee_id"] for one in staff if one["level"] == 6 and crews[one["employee_id"]] < p.span
        ]
        adopted = [one["employee_id"] for one in staff if one["manager_id"] in small]
        reports = {one["employee_id"]: one for one in staff if one["manager_id"] in (tools.user, *small)}
        reports |= employees(tools, movers.values())
        requests = flat(pages_by(tools, "list_time_off", "employee_id", reports))
        approved, decisions = [one for one in requests if one["status"] == "approved"], {}
        for one in sorted(
            (one for one in requests if one["status"] == "pending"), key=lambda one: one["requested_at"]
        ):
            clash = any(
                reports[other["employee_id"]]["level"] == reports[one["employee_id"]]["level"]
                and max(one["first_day"], other["first_day"]) <= min(one["last_day"], other["last_day"])
                for other in approved
            )
            decisions[one["time_off_id"]] = "rejected" if clash else "approved"
            approved += [one] * (not clash)
        meetings, seats = my_meetings(tools), []
        for key, people in invitees(tools, meetings).items():
            listed = {one["employee_id"] for one in people}
            off = {one["employee_id"] for one in approved if covers(one, span_of(meetings[key])[0].date())}
            seats += [(key, person, True) for person in listed & off]
            if meetings[key]["title"] == f"{p.department} weekly":
                seats += [(key, person, False) for person in reports.keys() - listed - off]
        chat = named(tools, "list_chats", p.chat)["chat_id"]
        return verdicts, adopted, decisions, seats, chat, reports.keys() - members_of(tools, chat)

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        verdicts, adopted, decisions, seats, chat, joiners = targets
        for_each(tools, "decide_transfer", "transfer_id decision", verdicts.items())
        for_each(tools, "set_manager", "employee_id", adopted, manager_id=tools.user)
        for_each(tools, "decide_time_off", "time_off_id decision", decisions.items())
        for_each(tools, "remove_participant", "meeting_id employee_id", (one[:2] for one in seats if one[2]))
        missing = grouped(one[:2] for one in seats if not one[2])
        for_each(tools, "invite_participants", "meeting_id employee_ids", missing)
        tools.call("add_chat_members", chat_id=chat, employee_ids=sorted(joiners))
