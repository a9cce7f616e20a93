from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, only, pick
from ebench.world import World

from .lookups import invitees, my_chats, my_meetings, named, roles_in
from .queries import MY_CHATS, MY_UPCOMING, STAFF, TEAM_HEADS, ask, my_department
from .writes import for_each


class StandIn(Family):
    """One person replaces another across meetings, chats and action items, without doubling anything."""

    capabilities = ["full_data", "filtering", "cascade"]
    users = TEAM_HEADS
    wordings = [
        "{new} is taking over from {old}; both are in {department}. Remove {old} from every upcoming "
        "meeting I organise and every unarchived chat I own. Put {new} on those meetings in the same role, "
        "except where {old} had declined, and in those chats as an ordinary member. Where {new} is already "
        "in, leave their place as it is. Also give {new} the open action items that I raised for {old}.",
        "In {department}, {old} is handing their work to {new}. Take {old} off all upcoming meetings that I"
        " organise, and unless {old} declined or {new} is on it already, invite {new} with the role {old} "
        "had. Take {old} out of the unarchived chats I own too, adding {new} as a plain member to any of "
        "those they're missing from. Reassign to {new} each open action item of {old}'s that was raised by "
        "me.",
        "Swap {old} for {new} (both of {department}) in what I run. Upcoming meetings I organise: {old} "
        "comes off all of them, and {new} is invited as required or optional just as {old} was, but not to "
        "ones {old} declined. Unarchived chats I own: wherever {old} is, they come out and {new} goes in as"
        " a regular member. Don't alter any place {new} already has. Open action items I raised: those "
        "assigned to {old} go to {new}.",
    ]
    near_misses = {
        "always_required": "Invites the stand-in as required where the other was optional.",
        "declined_meetings_included": "Invites the stand-in to meetings that had been declined.",
        "closed_items_moved": "Reassigns action items that are no longer open.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        people = ask(
            world,
            f"""SELECT name, (SELECT count(*) FROM {MY_UPCOMING} JOIN participants q USING (meeting_id)
                    WHERE q.employee_id = e.employee_id) FROM {STAFF} e WHERE employee_id != $user
                AND department_id = (SELECT department_id FROM employees WHERE employee_id = $user)""",
        )
        old = pick(rng, (name for name, meetings in people if meetings >= 6))
        return Params(
            old=old,
            new=pick(rng, (name for name, _ in people if name != old)),
            department=my_department(world),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        person = """SELECT employee_id FROM employees e JOIN departments d USING (department_id)
            WHERE e.name = $who AND d.name = $department"""
        old, new = (only(ask(world, person, p, who=name)) for name in (p.old, p.new))
        meetings = ask(
            world,
            f"""SELECT meeting_id, CASE
                    WHEN meeting_id IN (SELECT meeting_id FROM participants WHERE employee_id = $to) THEN ''
                    WHEN response = 'declined' AND $variant != 'declined_meetings_included' THEN ''
                    WHEN $variant = 'always_required' THEN 'required' ELSE role END
                FROM {MY_UPCOMING} JOIN participants USING (meeting_id) WHERE employee_id = $who""",
            p,
            variant,
            who=old,
            to=new,
        )
        chats = ask(
            world,
            f"""SELECT chat_id, NOT bool_or(employee_id = $to) FROM {MY_CHATS} JOIN chat_members USING (chat_id)
                GROUP BY ALL HAVING bool_or(employee_id = $who)""",
            who=old,
            to=new,
        )
        items = ask(
            world,
            """SELECT item_id FROM action_items WHERE raised_by = $user AND assignee_id = $who
               AND (status = 'open' OR $variant = 'closed_items_moved')""",
            p,
            variant,
            who=old,
        )
        return old, new, meetings, chats, items

    def find(self, tools: Tools, p: Params) -> Any:
        team = named(tools, "list_departments", p.department)["department_id"]
        staff = tools.pages("search_employees", department_id=team)
        old, new = (
            only(one["employee_id"] for one in staff if one["name"] == name) for name in (p.old, p.new)
        )
        meetings = []
        for key, people in invitees(tools, my_meetings(tools)).items():
            places = {one["employee_id"]: one for one in people}
            if old in places:
                skipped = new in places or places[old]["response"] == "declined"
                meetings.append((key, "" if skipped else places[old]["role"]))
        chats = [
            (key, new not in members)
            for key, members in roles_in(tools, my_chats(tools)).items()
            if old in members
        ]
        items = tools.pages("list_action_items", raised_by=tools.user, assignee_id=old, status="open")
        return old, new, meetings, chats, [one["item_id"] for one in items]

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        old, new, meetings, chats, items = targets
        for_each(tools, "remove_participant", "meeting_id", dict(meetings), employee_id=old)
        for_each(
            tools,
            "invite_participants",
            "meeting_id role",
            (one for one in meetings if one[1]),
            employee_ids=[new],
        )
        for_each(tools, "remove_chat_member", "chat_id", dict(chats), employee_id=old)
        for_each(
            tools,
            "add_chat_members",
            "chat_id",
            (key for key, missing in chats if missing),
            employee_ids=[new],
        )
        for_each(tools, "update_action_item", "item_id", items, assignee_id=new)
