from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools
from ebench.world import World

from .lookups import employees, members_of, named, staff_of, subtree
from .queries import GROUP_HEADS, SUBTREE, ask, chat_named, my_department, my_team_chat
from .writes import for_each


class SyncTeamChat(Family):
    """A two-way difference between a chat and a subtree, with an exception and a change of roles."""

    capabilities = ["full_data", "filtering", "boundary"]
    users = GROUP_HEADS
    wordings = [
        'Bring the chat "{chat}" in line with {department}, sub-departments included. Add every current '
        "employee there of level {level} or above who is missing. Remove members who have left the company "
        "or who work outside that part of the organisation, except that admins from outside who still work "
        "here stay as they are. Don't remove anyone over their level. Finally, make sure the heads of the "
        "sub-departments are admins.",
        'The chat "{chat}" has drifted. Everyone currently in {department} or a department under it should '
        "be in it if they are at least level {level}; more junior current staff from there stay if they are"
        " in it already. All other members should go, apart from admins who are still with the company. The"
        " head of each department under it should end up an admin. Leave other roles alone.",
        'Please update the members of "{chat}". In: any missing current staff of {department} and its '
        "sub-departments at level {level} or higher. Out: all former employees, admin or not, and ordinary "
        "members who work elsewhere in the company. Then give admin to each head of one of those "
        "sub-departments who doesn't have it yet.",
    ]
    near_misses = {
        "above_the_level_only": "Doesn't add people of exactly that level.",
        "outside_admins_removed": "Removes admins who work elsewhere.",
        "leavers_kept": "Keeps former employees of the department.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(chat=my_team_chat(world), department=my_department(world), level=rng.choice([2, 3, 4]))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        chat = chat_named(world, p.chat)
        people = ask(
            world,
            f"""SELECT employee_id, CASE
                    WHEN role IS NULL THEN if(inside AND status = 'active'
                        AND level >= $level + ($variant = 'above_the_level_only')::INT, 'add', NULL)
                    WHEN status = 'left' AND NOT (inside AND $variant = 'leavers_kept') THEN 'remove'
                    WHEN NOT inside AND (role = 'member' OR $variant = 'outside_admins_removed') THEN 'remove'
                    END AS step,
                    inside AND employee_id IN (SELECT head_id FROM departments)
                        AND coalesce(role, 'member') = 'member'
                FROM (SELECT *, department_id IN {SUBTREE} AS inside FROM employees)
                LEFT JOIN (FROM chat_members WHERE chat_id = $chat) USING (employee_id)
                WHERE inside OR role IS NOT NULL""",
            p,
            variant,
            chat=chat,
        )
        added, removed = (
            [person for person, step, _ in people if step == kind] for kind in ("add", "remove")
        )
        return chat, added, removed, [person for person, _, promoted in people if promoted]

    def find(self, tools: Tools, p: Params) -> Any:
        chat, tree = named(tools, "list_chats", p.chat)["chat_id"], subtree(tools, p.department)
        roles = members_of(tools, chat)
        levels = {one["employee_id"]: one["level"] for one in staff_of(tools, tree)}
        others = employees(tools, roles.keys() - levels.keys())
        return (
            chat,
            [person for person, level in levels.items() if level >= p.level and person not in roles],
            [key for key, one in others.items() if one["status"] == "left" or roles[key] == "member"],
            [one["head_id"] for one in tree if roles.get(one["head_id"], "member") == "member"],
        )

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        chat, added, removed, promoted = targets
        tools.call("add_chat_members", chat_id=chat, employee_ids=sorted(added))
        for_each(tools, "remove_chat_member", "employee_id", removed, chat_id=chat)
        for_each(tools, "set_chat_role", "employee_id", promoted, chat_id=chat, role="admin")
