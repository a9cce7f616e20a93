from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit, best, only, pick
from ebench.world import World

from .lookups import leavers, named, pages_by, roles_in
from .queries import HEADS, MY_CHATS, STAFF, ask, chat_named, some_day
from .writes import for_each


class MergeChats(Family):
    """A count decides which chat survives; members, roles and pinned messages then flow into it."""

    capabilities = ["full_data", "aggregation", "dependency"]
    users = HEADS
    wordings = [
        'Merge my chats "{one}" and "{other}". Keep the one that has had more messages since {since}, that '
        "day included. Add to it the other's members who are missing and still work here, and make sure "
        "that the other's admins who still work here are admins in it. Repost each of the other's pinned "
        "messages in it, word for word, and pin the copies. Then archive the other chat, leaving its "
        "members as they are.",
        '"{one}" and "{other}" should become one chat. Whichever has fewer messages dated {since} or later '
        "gets archived with its members untouched. Every current employee in that one should be in the "
        "surviving chat too, and be an admin there if they were an admin of the archived one; nobody gets "
        "demoted. Also post the exact text of each of its pinned messages in the surviving chat, and pin "
        "those posts.",
        'Of the chats "{one}" and "{other}", fold the quieter into the busier, going by the number of '
        "messages on or after {since}. That means: add the quieter one's members to the busier one where "
        "missing, promote its admins to admin there (skip former employees for both), copy its pinned "
        "messages over verbatim as new pinned posts, and archive it without removing anyone.",
    ]
    near_misses = {
        "larger_chat_kept": "Keeps the chat with more members.",
        "admins_not_promoted": "Carries admins over as ordinary members.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        names = ask(
            world,
            f"SELECT name FROM {MY_CHATS} JOIN chat_members USING (chat_id) GROUP BY ALL HAVING count(*) >= 10",
        )
        one = pick(rng, names)
        return Params(one=one, other=pick(rng, set(names) - {one}), since=some_day(world, rng, -21, -5))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        counts = ask(
            world,
            """SELECT chat_id, if($variant = 'larger_chat_kept', any_value(members),
                   count(*) FILTER (sent_at >= $since)) AS total
               FROM messages JOIN (SELECT chat_id, count(*) AS members FROM chat_members GROUP BY ALL) USING (chat_id)
               WHERE chat_id IN ($a, $b) GROUP BY chat_id ORDER BY total DESC, chat_id""",
            p,
            variant,
            a=chat_named(world, p.one),
            b=chat_named(world, p.other),
        )
        (kept, _), (folded, _) = counts
        people = ask(
            world,
            f"""SELECT employee_id, k.role IS NULL, f.role = 'admin'
                    AND coalesce(k.role, 'member') = 'member' AND $variant != 'admins_not_promoted'
                FROM chat_members f JOIN {STAFF} USING (employee_id)
                LEFT JOIN (FROM chat_members WHERE chat_id = $kept) k USING (employee_id)
                    WHERE f.chat_id = $folded""",
            p,
            variant,
            kept=kept,
            folded=folded,
        )
        pins = "SELECT text FROM messages WHERE pinned AND chat_id = $chat"
        texts = ask(world, pins, chat=folded)
        if variant is None and (not texts or set(texts) & set(ask(world, pins, chat=kept))):
            raise Unfit("no pinned message, or one that is in both chats")
        return (
            kept,
            folded,
            [key for key, new, _ in people if new],
            [key for key, _, up in people if up],
            texts,
        )

    def find(self, tools: Tools, p: Params) -> Any:
        chats = [named(tools, "list_chats", name)["chat_id"] for name in (p.one, p.other)]
        recent = pages_by(tools, "list_messages", "chat_id", chats, first_day=p.since)
        kept = best(chats, lambda chat: len(recent[chat]))
        folded = only(set(chats) - {kept})
        roles = roles_in(tools, chats)
        movers = roles[folded].keys() - leavers(tools)
        admins = [key for key in movers if roles[folded][key] == "admin" and roles[kept].get(key) != "admin"]
        texts = [one["text"] for one in tools.pages("list_messages", chat_id=folded, pinned=True)]
        return kept, folded, movers - roles[kept].keys(), admins, texts

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        kept, folded, added, admins, texts = targets
        tools.call("add_chat_members", chat_id=kept, employee_ids=sorted(added))
        for_each(tools, "set_chat_role", "employee_id", admins, chat_id=kept, role="admin")
        copies = tools.each("post_message", [{"chat_id": kept, "text": text} for text in sorted(texts)])
        for_each(tools, "pin_message", "message_id", (copy["message_id"] for copy in copies))
        tools.call("update_chat", chat_id=folded, archived=True)
