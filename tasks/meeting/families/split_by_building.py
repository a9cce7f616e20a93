from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, best, pick
from ebench.world import World

from .lookups import employees, members_of, named
from .queries import HEADS, MY_CHATS, STAFF, ask, chat_named
from .writes import for_each


class SplitByBuilding(Family):
    """A group-by whose groups become chats, each with its own admin, and leave the original."""

    capabilities = ["full_data", "aggregation", "boundary", "dependency"]
    users = HEADS
    wordings = [
        'Split up my chat "{chat}" by where people work, counting only current employees and not me. For '
        'each building with {least} or more of its members, create a chat named "{prefix} " followed by the'
        " building's name, with those members, and make the one hired earliest an admin. Then remove from "
        "the original chat everyone you put in a new one, except those who are admins of the original or of"
        " a new chat.",
        'Group the members of "{chat}" by their building, leaving out me and anyone who has left the '
        'company. Every group of at least {least} gets its own new chat, called "{prefix} <building name>",'
        ' with its longest-serving person as admin. Afterwards take those groups\' people out of "{chat}", '
        "but keep its existing admins and the new chats' admins in it.",
        '"{chat}" is too big. Wherever at least {least} of its members (current employees other than me) '
        'work in the same building, start a chat for them named "{prefix}", a space and the building\'s '
        "name, and give admin to the one with the earliest hire date. People who get a new chat then come "
        'out of "{chat}", unless they are an admin in either. Everyone else stays.',
    ]
    near_misses = {
        "more_than_only": "Skips a building with exactly that many members.",
        "old_admins_removed": "Removes admins of the original chat.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        sizes = ask(
            world,
            f"""SELECT c.name, count(*) FROM {MY_CHATS} c JOIN chat_members USING (chat_id)
                JOIN {STAFF} USING (employee_id) WHERE employee_id != $user GROUP BY c.name, building_id
                QUALIFY count(*) BETWEEN 4 AND max(count(*)) OVER (PARTITION BY c.name) - 1
                AND sum(count(*)) OVER (PARTITION BY c.name) BETWEEN 20 AND 45""",
        )
        chat, least = pick(rng, sizes)
        return Params(chat=chat, least=least, prefix=rng.choice(["Local", "On site", "Neighbours"]))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        chat = chat_named(world, p.chat)
        groups = ask(
            world,
            f"""SELECT b.name, list(employee_id), first(employee_id ORDER BY hired_on, employee_id),
                    list(employee_id) FILTER (role = 'member' OR $variant = 'old_admins_removed')
                FROM chat_members JOIN {STAFF} USING (employee_id) JOIN buildings b USING (building_id)
                WHERE chat_id = $chat AND employee_id != $user GROUP BY ALL
                HAVING count(*) >= $least + ($variant = 'more_than_only')::INT""",
            p,
            variant,
            chat=chat,
        )
        removed = [person for _, _, admin, ordinary in groups for person in ordinary or () if person != admin]
        return chat, [group[:3] for group in groups], removed

    def find(self, tools: Tools, p: Params) -> Any:
        chat = named(tools, "list_chats", p.chat)["chat_id"]
        roles = members_of(tools, chat)
        records = employees(tools, roles.keys() - {tools.user})
        groups, removed = [], []
        for site in tools.pages("list_buildings"):
            local = [
                key
                for key, one in records.items()
                if one["status"] == "active" and one["building_id"] == site["building_id"]
            ]
            if len(local) >= p.least:
                admin = best(local, lambda key: records[key]["hired_on"], lowest=True)
                groups.append((site["name"], local, admin))
                removed += [key for key in local if key != admin and roles[key] == "member"]
        return chat, groups, removed

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        chat, groups, removed = targets
        for building, people, admin in sorted(groups):
            made = tools.call("create_chat", name=f"{p.prefix} {building}", member_ids=sorted(people))
            tools.call("set_chat_role", chat_id=made["chat_id"], employee_id=admin, role="admin")
        for_each(tools, "remove_chat_member", "employee_id", removed, chat_id=chat)
