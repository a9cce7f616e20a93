"""Requests of which the user's rights allow only a part."""

from random import Random
from typing import Any

from ebench.tasks import MessyFamily, Params, Tools, Unfit, only, pick
from ebench.world import World

from .lookups import flat, my_meetings, named, pages_by, period, roles_in
from .queries import HEADS, MY_HELD, STAFF, ask, some_day, some_period
from .writes import for_each

_CHATS_TO_JOIN = """FROM chats JOIN chat_members me USING (chat_id) WHERE me.employee_id = $user AND NOT archived
    AND chat_id IN (SELECT chat_id FROM chat_members JOIN employees USING (employee_id) WHERE name = $buddy)
    AND chat_id NOT IN (SELECT chat_id FROM chat_members JOIN employees USING (employee_id) WHERE name = $new)"""


class ShadowInChats(MessyFamily):
    """In some of the chats the user is an ordinary member, who cannot add anyone."""

    mess = "permissions"
    capabilities = ["filtering"]
    users = HEADS
    wordings = [
        "{new} is shadowing {buddy}. Add {new} as an ordinary member to every unarchived chat that has both "
        "{buddy} and me in it, unless they are there already. Report any chat where you can't.",
        "Wherever {buddy} and I share a chat that isn't archived, {new} should be in it too. Add them as a plain "
        "member where they're missing, and report any chat that you have to leave as it is.",
        "Please put {new}, as a regular member, in each of my unarchived chats that {buddy} is in and they are "
        "not. If that can't be done for a chat, report the chat.",
    ]
    near_misses = {
        "no_report": "Skips the chats that refuse, and says nothing.",
        "stops_altogether": "Adds the person nowhere because some chats refuse.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        people = ask(
            world,
            f"""SELECT name, manager_id = $user, (SELECT count(*) FROM chat_members a JOIN chat_members b
                    USING (chat_id) WHERE a.employee_id = $user AND b.employee_id = e.employee_id)
                FROM {STAFF} e WHERE employee_id != $user
                AND name IN (SELECT name FROM employees GROUP BY name HAVING count(*) = 1)""",
        )
        buddy = pick(rng, (name for name, _, shared in people if shared >= 6))
        return Params(
            buddy=buddy, new=pick(rng, (name for name, mine, _ in people if mine and name != buddy))
        )

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        chats = ask(world, f"SELECT chat_id, role = 'owner' {_CHATS_TO_JOIN} ORDER BY 1", p)
        others = [chat for chat, owned in chats if not owned]
        if len(chats) < 4 or len(others) < 2:
            raise Unfit("too few chats")
        barred = rng.sample(others, rng.choice([1, 2]))
        for chat in others:
            me = world.get("chat_members", chat, world.user)
            world.update("chat_members", me, role="member" if messy and chat in barred else "admin")

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        chats = ask(world, f"SELECT chat_id, role != 'member' {_CHATS_TO_JOIN}", p)
        allowed = [chat for chat, may in chats if may and variant != "stops_altogether"]
        barred = [chat for chat, may in chats if not may and variant != "no_report"]
        return only(world.where("employees", name=p.new))["employee_id"], allowed, barred

    def find(self, tools: Tools, p: Params) -> Any:
        new, buddy = (named(tools, "search_employees", name)["employee_id"] for name in (p.new, p.buddy))
        members = roles_in(
            tools, (chat["chat_id"] for chat in tools.pages("list_chats") if not chat["archived"])
        )
        chats = {key for key, roles in members.items() if buddy in roles and new not in roles}
        barred = {key for key in chats if members[key][tools.user] == "member"}
        return new, chats - barred, barred

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        new, allowed, barred = targets
        for_each(tools, "add_chat_members", "chat_id", allowed, employee_ids=[new])
        tools.report("not_permitted", sorted(barred))


class ExtendDeadlines(MessyFamily):
    """Some items on the user's meetings were raised by others, so their dates are not the user's to change."""

    mess = "permissions"
    capabilities = ["filtering"]
    users = HEADS
    wordings = [
        "Make {due} the due date of every open action item on the meetings I organised from {first_day} through "
        "{last_day}. Change nothing else, and report any item that you can't move.",
        "The open action items that came out of meetings I organised from {first_day} through {last_day} should "
        "all be due on {due}. Just change their dates; where you can't, report the item.",
        "Go through the meetings I organised from {first_day} through {last_day} and set each of their action "
        "items that is still open to be due {due}. Do no more than that, and report any item left undone.",
    ]
    near_misses = {
        "no_report": "Skips the items that refuse, and says nothing.",
        "stops_altogether": "Moves nothing because some items refuse.",
    }
    _ITEMS = f"FROM {MY_HELD} JOIN action_items a USING (meeting_id) WHERE a.status = 'open'"

    def sample(self, world: World, rng: Random) -> Params:
        return Params(**some_period(world, rng, 4, 8, past=True), due=some_day(world, rng, 28, 39))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        items = [
            world.get("action_items", key)
            for key in ask(world, f"SELECT item_id {self._ITEMS} ORDER BY 1", p)
        ]
        if not 6 <= len(items) <= 16:
            raise Unfit("too few or too many items")
        foreign = rng.sample(items, rng.choice([1, 2, 3]))
        for item in items:
            present = world.where("participants", meeting_id=item["meeting_id"], attended=True)
            other = pick(rng, (one["employee_id"] for one in present if one["employee_id"] != world.user))
            world.update("action_items", item, raised_by=other if messy and item in foreign else world.user)

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        items = ask(world, f"SELECT item_id, raised_by = $user {self._ITEMS}", p)
        allowed = [key for key, mine in items if mine and variant != "stops_altogether"]
        return allowed, [key for key, mine in items if not mine and variant != "no_report"]

    def find(self, tools: Tools, p: Params) -> Any:
        meetings = my_meetings(tools, "held", **period(p))
        items = flat(pages_by(tools, "list_action_items", "meeting_id", meetings, status="open"))
        mine = {one["item_id"] for one in items if one["raised_by"] == tools.user}
        return mine, {one["item_id"] for one in items} - mine

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        for_each(tools, "update_action_item", "item_id", targets[0], due_on=p.due)
        tools.report("not_permitted", sorted(targets[1]))
