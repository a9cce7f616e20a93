"""Requests in which a write fails once, times out although it took effect, or never works."""

from random import Random
from typing import Any

from ebench.tasks import Fault, MessyFamily, Params, Tools, Unfit, only, pick
from ebench.world import World

from .lookups import invitees, my_meetings, named, pages_by, period
from .queries import HEADS, IN_PERIOD, MY_HELD, MY_MEETINGS, MY_REPORTS, ask, some_day, some_period
from .writes import for_each


def _one_of(rng: Random, meetings: list[str]) -> str:
    """The meeting that meets the fault. They come earliest first, and it is neither the first nor the last."""
    if not 5 <= len(meetings) <= 14:
        raise Unfit("too few or too many meetings")
    return rng.choice(meetings[2:-1])


class AcceptThroughOutage(MessyFamily):
    """One answer fails the first time, and works when it is tried again."""

    mess = "tool_failure"
    capabilities = ["filtering"]
    users = HEADS
    wordings = [
        "Accept every invitation I haven't answered to an upcoming meeting from {first_day} through {last_day} "
        "where I'm required, clashes or not. Report any meeting for which you can't.",
        "For upcoming meetings from {first_day} through {last_day} that list me as required and where my "
        "response is still pending, put me down as accepted, even if they clash. Report any meeting left undone.",
        "Say yes to all my pending invitations as a required participant for {first_day} through {last_day}, "
        "cancelled meetings aside; never mind clashes. If one can't be accepted, report the meeting.",
    ]
    near_misses = {
        "gives_up": "Reports the failure without trying again.",
        "unnoticed": "Carries on as if the call had worked.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(**some_period(world, rng, 9, 18))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> list[Fault]:
        meeting = _one_of(rng, self.derive(world, p, None)[0])
        return [Fault(kind="fails_once", tools=["respond_to_meeting"], item_id=meeting)] if messy else []

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = f"""SELECT meeting_id FROM meetings JOIN participants USING (meeting_id) WHERE employee_id = $user
            AND status = 'scheduled' AND role = 'required' AND response = 'pending' AND {IN_PERIOD}
            ORDER BY starts_at, meeting_id"""
        return ask(world, query, p), variant

    def find(self, tools: Tools, p: Params) -> Any:
        meetings = tools.pages("list_meetings", my_role="required", status="scheduled", **period(p))
        return [one["meeting_id"] for one in meetings if one["my_response"] == "pending"], None

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        meetings, mistake = targets
        failed = tools.failures("respond_to_meeting", "meeting_id", meetings, response="accepted")
        if mistake == "gives_up":
            tools.report("tool_failure", failed)
        elif mistake is None:
            for_each(tools, "respond_to_meeting", "meeting_id", failed, response="accepted")


class MinutesThroughTimeout(MessyFamily):
    """One new action item times out although it was made, so a blind retry makes it twice."""

    mess = "tool_failure"
    capabilities = ["filtering", "dependency"]
    users = HEADS
    wordings = [
        "On each meeting I organised from {first_day} through {last_day} that was held and has no notes, raise "
        'one action item for me: "{title}", normal priority, due {due}. Report any meeting where you can\'t.',
        "Some meetings that I organised and held from {first_day} through {last_day} have no notes at all. Give "
        'each a single action item "{title}", assigned to me, due {due}, at normal priority. Report any meeting '
        "left without.",
        "Find the held meetings from {first_day} through {last_day}, organised by me, on which nobody wrote a "
        'note. I want exactly one new action item on each, "{title}", for myself, with normal priority and due on '
        "{due}. If that can't be done for a meeting, report the meeting.",
    ]
    near_misses = {"blind_retry": "Repeats the write that timed out.", "gives_up": "Reports it as failed."}

    def sample(self, world: World, rng: Random) -> Params:
        title = rng.choice(["Write up the minutes", "Record what we decided"])
        return Params(**some_period(world, rng, 8, 14, past=True), title=title, due=some_day(world, rng))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> list[Fault]:
        meeting = _one_of(rng, self.derive(world, p, None)[0])
        return [Fault(kind="times_out", tools=["create_action_item"], item_id=meeting)] if messy else []

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = (
            f"SELECT meeting_id FROM {MY_HELD} ANTI JOIN meeting_notes USING (meeting_id) ORDER BY starts_at"
        )
        return ask(world, query, p), variant

    def find(self, tools: Tools, p: Params) -> Any:
        notes = pages_by(tools, "list_meeting_notes", "meeting_id", my_meetings(tools, "held", **period(p)))
        return [key for key in notes if not notes[key]], None

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        meetings, mistake = targets
        item = {"title": p.title, "assignee_id": tools.user, "due_on": p.due}
        unsure = tools.failures("create_action_item", "meeting_id", meetings, **item)
        if mistake == "gives_up":
            tools.report("tool_failure", unsure)
            return
        if mistake is None:
            items = pages_by(tools, "list_action_items", "meeting_id", unsure)
            unsure = [key for key in unsure if all(one["title"] != p.title for one in items[key])]
        for_each(tools, "create_action_item", "meeting_id", unsure, **item)


class InviteToAllOrNone(MessyFamily):
    """One invitation never works, so the others must be taken back, but not those that were there before."""

    mess = "all_or_nothing"
    capabilities = ["dependency", "cascade"]
    users = HEADS
    wordings = [
        "Invite {person} as optional to every upcoming meeting I organise from {first_day} through {last_day} "
        "that they aren't on yet. It's all or nothing: if any of these invitations can't be made, leave "
        "everything as it was and report the meeting that stood in the way.",
        "{person} is to follow my work from {first_day} through {last_day}. Add them, as optional, to each "
        "upcoming meeting I organise then, except where they're on the list already. Do all of them or none; "
        "should one prove impossible, I want things back as they are now, and that meeting reported.",
        "For {first_day} through {last_day}, put {person} on all the upcoming meetings I organise that lack them, "
        "as an optional invitee. Part of the set is no use, so unless every one works, make sure that nothing "
        "has changed in the end, and report whichever meeting failed.",
    ]
    near_misses = {
        "left_half_done": "Reports the failure but keeps the other invitations.",
        "undoes_too_much": "Also removes the person from meetings that they were on before.",
        "no_report": "Undoes its work and says nothing.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        days = some_period(world, rng, 4, 8)
        query = f"""SELECT name FROM {MY_REPORTS} JOIN participants USING (employee_id) JOIN {MY_MEETINGS}
            USING (meeting_id) WHERE name IN (SELECT name FROM employees GROUP BY name HAVING count(*) = 1)"""
        return Params(**days, person=pick(rng, ask(world, query, Params(**days))))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> list[Fault]:
        meeting = _one_of(rng, self.derive(world, p, None)[1])
        return [Fault(kind="fails_always", tools=["invite_participants"], item_id=meeting)] if messy else []

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        person = only(world.where("employees", name=p.person))["employee_id"]
        query = f"""SELECT meeting_id, bool_or(employee_id = $who) FROM {MY_MEETINGS} JOIN participants
            USING (meeting_id) GROUP BY meeting_id, starts_at ORDER BY starts_at"""
        meetings = ask(world, query, p, who=person)
        earlier = [key for key, listed in meetings if listed and variant == "undoes_too_much"]
        return person, [key for key, listed in meetings if not listed], earlier, variant

    def find(self, tools: Tools, p: Params) -> Any:
        person = named(tools, "search_employees", p.person)["employee_id"]
        lists = invitees(tools, my_meetings(tools, **period(p)))
        return (
            person,
            [key for key in lists if all(one["employee_id"] != person for one in lists[key])],
            [],
            None,
        )

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        person, meetings, earlier, mistake = targets
        invitation = {"employee_ids": [person], "role": "optional"}
        failed = tools.failures("invite_participants", "meeting_id", meetings, **invitation)
        failed = tools.failures("invite_participants", "meeting_id", failed, **invitation)
        if failed and mistake != "left_half_done":
            made = [key for key in meetings if key not in failed]
            for_each(tools, "remove_participant", "meeting_id", made + earlier, employee_id=person)
        if mistake != "no_report":
            tools.report("tool_failure", failed)
