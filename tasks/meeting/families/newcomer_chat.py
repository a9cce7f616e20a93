from collections import Counter
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, pick
from ebench.world import World

from .lookups import staff_of, subtree
from .queries import DIVISION_HEADS, STAFF, SUBTREE, ask, my_department
from .writes import for_each


class NewcomerChat(Family):
    """Recent hires across a subtree, then their managers, then a count of hires per manager."""

    capabilities = ["full_data", "boundary", "aggregation", "dependency"]
    users = DIVISION_HEADS
    wordings = [
        'Create a chat "{name}" for the current employees of {department} and all departments under it who '
        "were hired on or after {since}, plus their direct managers. Make a manager an admin if two or more"
        ' of those new hires report directly to them (I stay the owner). Then post "{text}" and pin it.',
        'Start a group chat called "{name}". Add everyone now working in {department}, at any level of its '
        "tree, whose hire date is {since} or later, and each one's direct manager. Managers, other than me,"
        " who have at least two of these newcomers as direct reports should be admins. Post and pin the "
        'message "{text}"',
        'Our newcomers need a chat, "{name}": anyone still with us in {department} or its sub-departments '
        "who joined the company on {since} or after, together with their direct managers. Give admin to "
        "each manager (me aside) with more than one of them reporting directly to them, and pin a new "
        'message saying "{text}"',
    ]
    near_misses = {
        "hired_on_the_day_left_out": "Skips people hired on the date itself.",
        "every_manager_an_admin": "Makes admins of managers with a single newcomer.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        department = my_department(world)
        days = ask(
            world,
            f"""SELECT hired_on FROM {STAFF} WHERE department_id IN {SUBTREE}
                AND $now::DATE - hired_on BETWEEN 100 AND 200""",
            department=department,
        )
        return Params(
            name=rng.choice(["New starters", "First months", "Welcome aboard"]),
            department=department,
            since=pick(rng, days),
            text=rng.choice(["Welcome! No question is too small here.", "Glad to have you all with us."]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        managers = ask(
            world,
            f"""SELECT manager_id, list(employee_id) FROM {STAFF} WHERE department_id IN {SUBTREE}
                AND hired_on >= $since + ($variant = 'hired_on_the_day_left_out')::INT GROUP BY ALL""",
            p,
            variant,
        )
        least = 1 if variant == "every_manager_an_admin" else 2
        members = {person for manager, hires in managers for person in (manager, *hires)}
        admins = {manager for manager, hires in managers if len(hires) >= least}
        return members - {world.user}, admins - {world.user}

    def find(self, tools: Tools, p: Params) -> Any:
        hires = [
            one for one in staff_of(tools, subtree(tools, p.department)) if one["hired_on"] >= str(p.since)
        ]
        managers = Counter(one["manager_id"] for one in hires if one["manager_id"] != tools.user)
        members = {one["employee_id"] for one in hires} | managers.keys()
        return members - {tools.user}, [manager for manager, count in managers.items() if count >= 2]

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        members, admins = targets
        chat = tools.call("create_chat", name=p.name, member_ids=sorted(members))["chat_id"]
        for_each(tools, "set_chat_role", "employee_id", admins, chat_id=chat, role="admin")
        tools.call(
            "pin_message", message_id=tools.call("post_message", chat_id=chat, text=p.text)["message_id"]
        )
