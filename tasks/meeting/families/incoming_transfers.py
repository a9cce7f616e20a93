from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, pick
from ebench.world import World

from .lookups import employees, invitees, members_of, my_meetings, named, pages_by
from .queries import MY_UPCOMING, TEAM_HEADS, ask, chat_named, my_department, my_team_chat
from .writes import for_each, grouped


class IncomingTransfers(Family):
    """Each transfer is judged on two records; those approved are then brought into a chat and a series."""

    capabilities = ["filtering", "boundary", "dependency", "cascade"]
    users = TEAM_HEADS
    wordings = [
        "Decide the pending transfers into {department}. Approve those of people hired on or before "
        "{hired_by} who have no overdue action item assigned to them, and reject the others. Add the people"
        ' you approve to the chat "{chat}", and invite them as required to every upcoming "{series}" that I'
        " organise, wherever they aren't in already.",
        "Please clear the queue of transfers into {department}. Reject anyone who was hired after "
        "{hired_by} or is the assignee of an overdue action item; approve the rest. Each approved person "
        'should then be in the chat "{chat}" and on all my upcoming "{series}" meetings, invited as '
        "required. Leave existing memberships and invitations as they are.",
        "People are waiting to transfer into {department}. I'll take those whose hire date is {hired_by} or"
        " earlier, provided none of the action items assigned to them is overdue. Approve them and reject "
        'the other pending requests. Then, where they\'re missing, put the new arrivals in "{chat}" (the '
        'chat) and make them required invitees of each upcoming "{series}" of mine.',
    ]
    near_misses = {
        "hired_on_the_day_rejected": "Rejects someone hired on the date itself.",
        "overdue_items_ignored": "Approves people with overdue action items.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        department = my_department(world)
        days = ask(
            world,
            """SELECT hired_on FROM transfers t JOIN employees USING (employee_id)
               JOIN departments d ON d.department_id = to_department_id WHERE head_id = $user
                   AND t.status = 'pending'""",
        )
        hired_by = pick(rng, sorted(days)[len(days) // 2 : -1])
        return Params(
            department=department, hired_by=hired_by, chat=my_team_chat(world), series=f"{department} weekly"
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        judged = ask(
            world,
            """SELECT transfer_id, employee_id, if(
                   hired_on <= $hired_by - ($variant = 'hired_on_the_day_rejected')::INT AND NOT EXISTS (
                       FROM action_items a WHERE assignee_id = e.employee_id AND a.status = 'open'
                       AND due_on < $now::DATE AND $variant != 'overdue_items_ignored'), 'approved', 'rejected')
               FROM transfers t JOIN employees e USING (employee_id)
               JOIN departments d ON d.department_id = to_department_id
               WHERE d.name = $department AND t.status = 'pending'""",
            p,
            variant,
        )
        chat = chat_named(world, p.chat)
        arrivals = [person for _, person, decision in judged if decision == "approved"]
        invitations = ask(
            world,
            f"""SELECT meeting_id, employee_id FROM {MY_UPCOMING} m, employees
                WHERE m.title = $series AND list_contains($arrivals, employee_id)
                EXCEPT SELECT meeting_id, employee_id FROM participants""",
            p,
            arrivals=arrivals,
        )
        members = ask(world, "SELECT employee_id FROM chat_members WHERE chat_id = $chat", chat=chat)
        return (
            [(key, decision) for key, _, decision in judged],
            chat,
            set(arrivals) - set(members),
            invitations,
        )

    def find(self, tools: Tools, p: Params) -> Any:
        team = named(tools, "list_departments", p.department)["department_id"]
        pending = {
            one["employee_id"]: one["transfer_id"]
            for one in tools.pages("list_transfers", to_department_id=team, status="pending")
        }
        settled = [
            key for key, one in employees(tools, pending).items() if one["hired_on"] <= str(p.hired_by)
        ]
        items = pages_by(tools, "list_action_items", "assignee_id", settled, status="open")
        arrivals = {
            key for key in settled if all(one["due_on"] >= str(tools.now.date()) for one in items[key])
        }
        chat = named(tools, "list_chats", p.chat)["chat_id"]
        series = invitees(tools, (key for key, one in my_meetings(tools).items() if one["title"] == p.series))
        return (
            [(key, "approved" if person in arrivals else "rejected") for person, key in pending.items()],
            chat,
            arrivals - members_of(tools, chat).keys(),
            [
                (key, person)
                for key, people in series.items()
                for person in arrivals - {one["employee_id"] for one in people}
            ],
        )

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        decisions, chat, joiners, invitations = targets
        for_each(tools, "decide_transfer", "transfer_id decision", decisions)
        tools.call("add_chat_members", chat_id=chat, employee_ids=sorted(joiners))
        for_each(tools, "invite_participants", "meeting_id employee_ids", grouped(invitations))
