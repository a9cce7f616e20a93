from random import Random
from typing import Any

from ebench.tasks import Ask, AskQuestion, AskVaguely, Params, Thread, Tools, Unfit, best, only, pick
from ebench.world import World

from .lookups import employees, invitees, my_meetings, on
from .queries import HEADS, STAFF, ask
from .writes import for_each

_MEMBERS = "FROM employees WHERE list_contains($members, employee_id)"


class GatherAttendees(Ask):
    wordings = [
        'Start a chat "{name}" with the current employees who actually attended my "{title}" on {day}.',
        'I ran "{title}" on {day}. Put everyone who really came, and still works here, in a new chat called '
        '"{name}".',
        'Make me a chat named "{name}" for those recorded as attending "{title}", which I organised on {day}. '
        "Skip anyone who has left the company.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> list[str]:
        query = f"""SELECT employee_id FROM meetings m JOIN participants USING (meeting_id)
            JOIN {STAFF} USING (employee_id) WHERE organiser_id = $user AND employee_id != $user
            AND m.title = $title AND starts_at::DATE = $day
            AND if($variant = 'acceptances', response = 'accepted', attended)"""
        return ask(world, query, None, variant, title=p.title, day=p.day)

    def find(self, tools: Tools, p: Params) -> list[str]:
        meeting = only(
            key for key, one in my_meetings(tools, "held", **on(p.day)).items() if one["title"] == p.title
        )
        came = employees(
            tools, (one["employee_id"] for one in invitees(tools, [meeting])[meeting] if one["attended"])
        )
        return [key for key, one in came.items() if one["status"] == "active"]

    def act(self, tools: Tools, p: Params, targets: list[str]) -> str:
        return str(tools.call("create_chat", name=p.name, member_ids=sorted(targets))["chat_id"])


class PinWelcome(AskVaguely):
    wordings = [
        'Now post my opening line there, word for word, and pin it. || It goes: "{text}"',
        'I\'ve drafted a first message on paper. Post exactly that in it, and pin it. || Here it is: "{text}"',
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        return str(p.text)

    def find(self, tools: Tools, p: Params) -> str:
        return str(p.text)

    def act(self, tools: Tools, p: Params, targets: str) -> None:
        message = tools.call("post_message", chat_id=p.made[0], text=targets)
        tools.call("pin_message", message_id=message["message_id"])


class WhoIsOldestHand(AskQuestion):
    wordings = [
        "Which of the people you added has been with the company longest? Just the name.",
        "Me aside, who in there has the earliest hire date? Give me the name.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        people = ask(world, f"SELECT name, hired_on {_MEMBERS}", members=list(p.earlier[0]))
        return str(best(people, lambda one: one[1], lowest=True)[0])

    def find(self, tools: Tools, p: Params) -> str:
        return str(
            best(employees(tools, p.earlier[0]).values(), lambda one: one["hired_on"], lowest=True)["name"]
        )


class PromoteAndPrune(Ask):
    wordings = [
        "Make that person an admin. And I've changed my mind about having contractors and interns in it: take "
        "them out.",
        "Then that one should be admin. Also, I was too generous: remove whoever is on a contractor or intern "
        "contract.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        people = ask(world, f"SELECT employee_id, name, contract {_MEMBERS}", members=list(p.earlier[0]))
        admin = only(key for key, name, _ in people if name == p.earlier[2])
        unwanted = ("contractor", "intern", "part_time" if variant == "part_timers_too" else "")
        removed = [key for key, _, contract in people if contract in unwanted]
        if variant is None and (admin in removed or not removed):
            raise Unfit("nobody goes, or the new admin would")
        return admin, removed

    def find(self, tools: Tools, p: Params) -> Any:
        people = employees(tools, p.earlier[0])
        admin = only(key for key, one in people.items() if one["name"] == p.earlier[2])
        return admin, [key for key, one in people.items() if one["contract"] in ("contractor", "intern")]

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.call("set_chat_role", chat_id=p.made[0], employee_id=targets[0], role="admin")
        for_each(tools, "remove_chat_member", "employee_id", targets[1], chat_id=p.made[0])


class FollowUpChat(Thread):
    """A new chat is only ever "it" or "there", and an answer names the person whom the last request means."""

    capabilities = ["filtering", "dependency"]
    users = HEADS
    requests = [GatherAttendees(), PinWelcome(), WhoIsOldestHand(), PromoteAndPrune()]
    near_misses = {
        "acceptances": "Adds those who accepted, not those who came.",
        "part_timers_too": "Removes everyone who is not full-time.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        meetings = ask(
            world,
            """SELECT title, starts_at::DATE FROM meetings JOIN participants USING (meeting_id)
               WHERE organiser_id = $user GROUP BY ALL
               HAVING count(DISTINCT meeting_id) = 1 AND count_if(attended) >= 8""",
        )
        title, day = pick(rng, meetings)
        name = rng.choice(["Next steps", "Carrying on", "Loose ends"])
        text = rng.choice(["Let's keep the discussion going here.", "Post your open questions by Friday."])
        return Params(title=title, day=day, name=name, text=text)
