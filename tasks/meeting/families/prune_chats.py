from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, pick
from ebench.world import World

from .lookups import leavers, my_chats, roles_in
from .queries import HEADS, MY_CHATS, ask
from .writes import for_each


class PruneChats(Family):
    """Stale members go; what is left of each chat decides whether it is archived or told."""

    capabilities = ["full_data", "aggregation", "boundary", "dependency"]
    users = HEADS
    wordings = [
        "Tidy the unarchived chats I own. Remove everyone who has left the company. Then archive each of "
        "those chats that has fewer than {least} members, me included, whether or not it lost anyone. In "
        'each chat that lost someone and stays open, post "{text}"',
        "Go through every chat that I own and that isn't archived, and take out the former employees. After"
        " that, any of these chats with under {least} members, counting me, should be archived, even if "
        'nobody was taken out. Post "{text}" in the ones that stay open, but only where you removed '
        "somebody.",
        "People who have left the company are still in my chats. Remove them from all unarchived chats that"
        " I own. Keep a chat open only if it then has {least} or more members including me, and archive all"
        ' my others. Wherever you removed someone and the chat remains open, send the message "{text}"',
    ]
    near_misses = {
        "counted_before_removals": "Judges a chat's size with the leavers still in it.",
        "posted_everywhere": "Posts in open chats that lost nobody.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        sizes = ask(
            world, f"SELECT count(*) FROM {MY_CHATS} JOIN chat_members USING (chat_id) GROUP BY chat_id"
        )
        text = rng.choice(
            ["I've removed former colleagues from this chat.", "The member list is up to date again."]
        )
        return Params(least=pick(rng, (size for size in sizes if size < 18)), text=text)

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        chats = ask(
            world,
            f"""SELECT chat_id, list(employee_id) FILTER (status = 'left'),
                    count(*) FILTER (status = 'active' OR $variant = 'counted_before_removals') < $least
                FROM {MY_CHATS} JOIN chat_members USING (chat_id) JOIN employees USING (employee_id)
                GROUP BY ALL""",
            p,
            variant,
        )
        return (
            [(chat, person) for chat, gone, _ in chats for person in gone or ()],
            [chat for chat, _, small in chats if small],
            [chat for chat, gone, small in chats if not small and (gone or variant == "posted_everywhere")],
        )

    def find(self, tools: Tools, p: Params) -> Any:
        chats, gone = roles_in(tools, my_chats(tools)), leavers(tools)
        removals = [(chat, person) for chat, members in chats.items() for person in members.keys() & gone]
        small = {chat for chat, members in chats.items() if len(members.keys() - gone) < p.least}
        return removals, small, {chat for chat, _ in removals} - small

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        removals, small, told = targets
        for_each(tools, "remove_chat_member", "chat_id employee_id", removals)
        for_each(tools, "update_chat", "chat_id", small, archived=True)
        for_each(tools, "post_message", "chat_id", told, text=p.text)
