from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, pick
from ebench.world import World

from .lookups import Item, pages_by
from .queries import HEADS, ask, some_day


class DeclutterChats(Family):
    """Role, own posts and everyone's posts sort each chat into archive, leave, mute or unmute."""

    capabilities = ["full_data", "aggregation", "boundary", "filtering"]
    users = HEADS
    wordings = [
        "Declutter my unarchived chats, looking only at messages sent on or after {since}. Archive the ones"
        " I own that have no such messages. Leave the ones where I'm an ordinary member and haven't posted "
        "in that time. Every other one should end up muted if it has {many} or more of those messages, and "
        "unmuted if it has fewer. Don't change muting on the ones you archive.",
        "Go over all my chats that aren't archived, and judge them by their messages from {since} onwards. "
        "If I own it and nobody has posted, just archive it. If I'm neither owner nor admin and I haven't "
        "posted, take me out of it. For all the rest: muted with at least {many} messages, unmuted "
        "otherwise.",
        "I'm in too many chats. Counting from {since}, that day included, and ignoring chats already "
        "archived: archive those I own with no messages at all (and do nothing else to them), and leave "
        "those in which I'm a plain member with no message of my own. Of the chats that remain, mute each "
        "with {many} messages or more and unmute each with fewer.",
    ]
    near_misses = {
        "more_than_only": "Leaves a chat with exactly that many messages unmuted.",
        "left_as_an_admin": "Leaves chats in which the user is an admin.",
        "never_unmuted": "Mutes busy chats, and forgets to unmute quiet ones.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        since = some_day(world, rng, -30, -14)
        counts = ask(
            world,
            """SELECT count(*) FROM messages JOIN chat_members USING (chat_id)
               WHERE employee_id = $user AND sent_at >= $since GROUP BY chat_id HAVING count(*) BETWEEN 4 AND 20""",
            since=since,
        )
        return Params(since=since, many=pick(rng, counts))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return ask(
            world,
            """SELECT chat_id, CASE
                   WHEN role = 'owner' AND total = 0 THEN 'archive'
                   WHEN own = 0 AND (role = 'member' OR role = 'admin' AND $variant = 'left_as_an_admin') THEN 'leave'
                   WHEN total >= $many + ($variant = 'more_than_only')::INT THEN if(muted, NULL, 'mute')
                   WHEN muted AND $variant != 'never_unmuted' THEN 'unmute' END AS step
               FROM (SELECT chat_id, role, muted, count(message_id) AS total, count(*) FILTER (sender_id = $user) AS own
                     FROM chats JOIN chat_members USING (chat_id)
                     LEFT JOIN (FROM messages WHERE sent_at >= $since) USING (chat_id)
                     WHERE employee_id = $user AND NOT archived GROUP BY ALL)
               WHERE step IS NOT NULL""",
            p,
            variant,
        )

    def find(self, tools: Tools, p: Params) -> Any:
        chats = {one["chat_id"]: one for one in tools.pages("list_chats") if not one["archived"]}
        steps = []
        for key, messages in pages_by(tools, "list_messages", "chat_id", chats, first_day=p.since).items():
            role, busy = chats[key]["my_role"], len(messages) >= p.many
            if role == "owner" and not messages:
                steps.append((key, "archive"))
            elif role == "member" and all(one["sender_id"] != tools.user for one in messages):
                steps.append((key, "leave"))
            elif busy != chats[key]["muted"]:
                steps.append((key, "mute" if busy else "unmute"))
        return steps

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        calls: dict[str, tuple[str, Item]] = {
            "archive": ("update_chat", {"archived": True}),
            "leave": ("remove_chat_member", {"employee_id": tools.user}),
            "mute": ("mute_chat", {"muted": True}),
            "unmute": ("mute_chat", {"muted": False}),
        }
        tools.together(
            (calls[step][0], {"chat_id": chat, **calls[step][1]}) for chat, step in sorted(targets)
        )
