from collections import Counter
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit, best, top
from ebench.world import World

from .lookups import leavers, minutes_of, my_reports, pages_by, period
from .queries import HEADS, IN_PERIOD, STAFF, ask, some_period


class CloseCollaborators(Family):
    """Minutes spent together, summed per person over meetings on both sides of the table."""

    capabilities = ["full_data", "aggregation", "filtering", "dependency"]
    users = HEADS
    wordings = [
        "Work out who I spent the most time with in meetings from {first_day} through {last_day}: add up "
        "the scheduled minutes of the meetings that both they and I attended, whoever organised them. "
        'Create a chat "{name}" with the top {count} among current employees who don\'t report directly to '
        "me, and make the one with the most minutes an admin.",
        'Start a chat called "{name}" with my {count} closest collaborators, leaving out my direct reports '
        "and people who have left before you rank them. Closest means most total minutes in meetings, mine "
        "or anyone's, that we both actually attended from {first_day} through {last_day}. The closest of "
        "all should be an admin.",
        "Take every meeting I attended from {first_day} through {last_day}, as organiser or invitee, and "
        "credit its length to each other person who attended. Ignoring former employees and my direct "
        'reports, put the {count} people with the highest totals in a new chat "{name}", with the highest '
        "as admin.",
    ]
    near_misses = {
        "meetings_counted": "Ranks by the number of meetings, not their length.",
        "absentees_credited": "Credits people who were invited and did not attend.",
        "own_meetings_only": "Looks only at meetings that the user organised.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        name = rng.choice(["Sounding board", "Close partners", "Kitchen cabinet"])
        return Params(**some_period(world, rng, 11, 18, past=True), name=name, count=rng.randint(8, 15))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        ranked = ask(
            world,
            f"""SELECT q.employee_id FROM meetings JOIN participants me USING (meeting_id)
                JOIN participants q USING (meeting_id) JOIN {STAFF} e ON e.employee_id = q.employee_id
                WHERE {IN_PERIOD} AND me.employee_id = $user AND me.attended AND q.employee_id != $user
                AND manager_id IS DISTINCT FROM $user AND (q.attended OR $variant = 'absentees_credited')
                AND (organiser_id = $user OR $variant != 'own_meetings_only') GROUP BY ALL
                ORDER BY sum(if($variant = 'meetings_counted', 1, epoch(ends_at - starts_at))) DESC, 1 LIMIT $count""",
            p,
            variant,
        )
        if len(ranked) < (1 if variant else p.count):
            raise Unfit("too few collaborators")
        return ranked, ranked[0]

    def find(self, tools: Tools, p: Params) -> Any:
        lengths = {
            one["meeting_id"]: minutes_of(one)
            for one in tools.pages("list_meetings", status="held", **period(p))
        }
        together: Counter[str] = Counter()
        for key, people in pages_by(tools, "list_participants", "meeting_id", lengths).items():
            present = [one["employee_id"] for one in people if one["attended"]]
            if tools.user in present:
                together.update(dict.fromkeys(present, lengths[key]))
        eligible = together.keys() - leavers(tools) - my_reports(tools).keys() - {tools.user}
        return top(eligible, p.count, together.__getitem__), best(eligible, together.__getitem__)

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        members, closest = targets
        chat = tools.call("create_chat", name=p.name, member_ids=sorted(members))["chat_id"]
        tools.call("set_chat_role", chat_id=chat, employee_id=closest, role="admin")
