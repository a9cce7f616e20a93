from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, pick
from ebench.world import World

from .lookups import leavers, members_of, named
from .queries import HEADS, MY_CHATS, STAFF, ask, chat_named, some_start
from .writes import schedule

_OFFER = "Who wants to join the "
_YES = ("Count me in", "I'd love to", "Put me down")


class SignUps(Family):
    """Free text in a chat, two threads mixed, where each person's latest word stands."""

    capabilities = ["full_data", "filtering", "dependency", "cascade"]
    users = HEADS
    wordings = [
        'In the chat "{chat}" I asked who wants to join the {outing}. Schedule "{title}" on {start} for '
        "{minutes} minutes, no room, and invite as required everyone whose latest message about it says "
        "they're coming. Invite as optional the chat's members who never answered about it. Leave out "
        "anyone who has left the company.",
        'Turn the sign-ups for the {outing} in "{chat}" into a meeting: "{title}", {start}, {minutes} '
        "minutes, without a room. Some people changed their minds, so go by each one's last word on that "
        "outing. A yes is a required invitee, a no isn't invited, and a member of the chat who said nothing"
        " about it is optional. Current employees only.",
        'Please read the replies about the {outing} in my chat "{chat}" and create a {minutes}-minute '
        'meeting "{title}" on {start} (no room). Of the members who still work here, those whose most '
        "recent reply on it is a yes are required, those who haven't replied on it are optional, and the "
        "others aren't invited.",
    ]
    near_misses = {
        "first_answer_taken": "Goes by each person's first answer.",
        "other_outing_counted": "Counts answers about another outing.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        offers = ask(
            world,
            f"SELECT name, text FROM {MY_CHATS} JOIN messages USING (chat_id) WHERE starts_with(text, $offer)",
            offer=_OFFER,
        )
        chat, offer = pick(rng, offers)
        outing = offer.removeprefix(_OFFER).removesuffix("?")
        return Params(
            chat=chat,
            outing=outing,
            title=outing.capitalize(),
            start=some_start(world, rng, 3, 18),
            minutes=rng.choice([90, 120]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        answers = ask(
            world,
            f"""SELECT employee_id, {"arg_min" if variant == "first_answer_taken" else "arg_max"}(yes, sent_at)
                FROM chat_members JOIN {STAFF} USING (employee_id) LEFT JOIN (
                    SELECT chat_id, sender_id AS employee_id, sent_at, regexp_matches(text, $yes) AS yes FROM messages
                    WHERE chat_id = $chat AND (contains(text, $outing) OR $variant = 'other_outing_counted' AND yes)
                ) USING (chat_id, employee_id) WHERE chat_id = $chat AND employee_id != $user GROUP BY ALL""",
            p,
            variant,
            chat=chat_named(world, p.chat),
            yes="|".join(_YES),
        )
        return [person for person, yes in answers if yes], [person for person, yes in answers if yes is None]

    def find(self, tools: Tools, p: Params) -> Any:
        chat = named(tools, "list_chats", p.chat)["chat_id"]
        messages = sorted(tools.pages("list_messages", chat_id=chat), key=lambda one: one["sent_at"])
        latest = {one["sender_id"]: one["text"] for one in messages if p.outing in one["text"]}
        members = members_of(tools, chat).keys() - leavers(tools) - {tools.user}
        return [key for key in members if latest.get(key, "").startswith(_YES)], members - latest.keys()

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        schedule(tools, p.title, p.start, p.minutes, targets[0], optional_ids=sorted(targets[1]))
