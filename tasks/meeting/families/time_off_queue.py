from collections import Counter
from datetime import date, datetime, timedelta
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import Item, covers, flat, invitees, my_meetings, my_reports, pages_by, span_of
from .queries import MY_REPORTS, MY_UPCOMING, TEAM_HEADS, ask, my_department
from .writes import for_each


class TimeOffQueue(Family):
    """A queue in which each approval uses up room for the next, and then empties meetings."""

    capabilities = ["aggregation", "boundary", "dependency", "cascade"]
    users = TEAM_HEADS
    wordings = [
        "Holiday planning for {department}. Decide all pending time off of my direct reports, in the order "
        "it was requested, oldest first. Approve a request unless that would put more than {most} of my "
        "direct reports on approved time off on any one of its days, counting what you have just approved; "
        "otherwise reject it. Then remove each person from the upcoming meetings I organise that fall "
        "within the time off you just approved for them.",
        "I have to keep {department} staffed. At most {most} of my direct reports may be off on the same "
        "day. Work through their pending time off requests first come, first served: approve each one that "
        "keeps all of its days within that limit, given everything approved up to then, and reject each one"
        " that doesn't. For the newly approved requests only, take the person off any upcoming meeting I "
        "organise on those days, whatever their response.",
        "Requests have piled up in {department}. Please go through my direct reports' pending time off, "
        "earliest submitted first. Reject a request if on any of its days {most} or more of my other direct"
        " reports already have approved time off (your approvals so far included), and approve it if not. "
        "Afterwards, uninvite people from the upcoming meetings I organise during the days that you "
        "approved for them.",
    ]
    near_misses = {
        "own_approvals_not_counted": "Judges each request against the old approvals alone.",
        "in_order_of_first_day": "Takes requests in the order in which they begin.",
        "one_too_many": "Allows one more person off than the limit.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        queue = f"time_off o JOIN {MY_REPORTS} USING (employee_id) WHERE o.status = 'pending'"
        if ask(world, f"SELECT requested_at FROM {queue} GROUP BY ALL HAVING count(*) > 1"):
            raise Unfit("a tie decides the answer")
        return Params(department=my_department(world), most=rng.choice([2, 3]))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        requests = ask(
            world,
            f"""SELECT time_off_id, o.status, generate_series(first_day, last_day, INTERVAL 1 DAY)
                FROM time_off o JOIN {MY_REPORTS} USING (employee_id) WHERE o.status != 'rejected'
                ORDER BY o.status,
                    {"first_day" if variant == "in_order_of_first_day" else "requested_at"}, time_off_id""",
        )
        away: Counter[datetime] = Counter()
        decisions = {}
        for key, status, days in requests:
            if status == "pending":
                fits = max(away[day] for day in days) < p.most + (variant == "one_too_many")
                decisions[key] = "approved" if fits else "rejected"
            if status == "approved" or (
                decisions[key] == "approved" and variant != "own_approvals_not_counted"
            ):
                away.update(days)
        removals = ask(
            world,
            f"""SELECT meeting_id, employee_id FROM {MY_UPCOMING} JOIN participants USING (meeting_id)
                JOIN time_off USING (employee_id)
                WHERE list_contains($approved, time_off_id) AND starts_at::DATE BETWEEN first_day AND last_day""",
            approved=[key for key, decision in decisions.items() if decision == "approved"],
        )
        if variant is None and not removals:
            raise Unfit("no meeting is affected")
        return decisions, removals

    def find(self, tools: Tools, p: Params) -> Any:
        requests = flat(pages_by(tools, "list_time_off", "employee_id", my_reports(tools)))
        approved = [one for one in requests if one["status"] == "approved"]
        decisions, granted = {}, list[Item]()
        for request in sorted(
            (one for one in requests if one["status"] == "pending"), key=lambda one: one["requested_at"]
        ):
            first, last = date.fromisoformat(request["first_day"]), date.fromisoformat(request["last_day"])
            days = (first + timedelta(ahead) for ahead in range((last - first).days + 1))
            fits = all(sum(covers(one, day) for one in approved + granted) < p.most for day in days)
            decisions[request["time_off_id"]] = "approved" if fits else "rejected"
            granted += [request] * fits
        absent = {
            key: {one["employee_id"] for one in granted if covers(one, span_of(meeting)[0].date())}
            for key, meeting in my_meetings(tools).items()
        }
        lists = invitees(tools, (key for key in absent if absent[key]))
        return decisions, [
            (key, one["employee_id"])
            for key in lists
            for one in lists[key]
            if one["employee_id"] in absent[key]
        ]

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        for_each(tools, "decide_time_off", "time_off_id decision", targets[0].items())
        for_each(tools, "remove_participant", "meeting_id employee_id", targets[1])
