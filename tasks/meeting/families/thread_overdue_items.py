from collections import Counter
from random import Random

from ebench.tasks import Ask, AskQuestion, AskVaguely, Params, SmallTalk, Thread, Tools, Unfit, best, only
from ebench.world import World

from .lookups import Item, employees
from .queries import HEADS, ask, some_day
from .writes import for_each

_DUE = """FROM action_items a JOIN employees e ON employee_id = assignee_id
    WHERE raised_by = $user AND assignee_id != $user AND a.status = 'open' AND due_on <= $cutoff"""


def _due(tools: Tools, p: Params) -> list[Item]:
    items = tools.pages("list_action_items", raised_by=tools.user, status="open")
    return [one for one in items if one["due_on"] <= str(p.cutoff) and one["assignee_id"] != tools.user]


def _busiest(world: World, p: Params) -> tuple[str, list[str]]:
    query = f"SELECT name, list(item_id), any_value(e.status) {_DUE} GROUP BY employee_id, name"
    name, items, status = best(ask(world, query, cutoff=p.cutoff), lambda holder: len(holder[1]))
    if len(items) < 3 or status == "left":
        raise Unfit("the busiest person has too few items, or has left")
    return name, items


def _busiest_id(items: list[Item]) -> str:
    counts = Counter(one["assignee_id"] for one in items)
    return str(best(counts, counts.get))


class WhoHoldsMost(AskQuestion):
    wordings = [
        "Apart from me, who holds the most open action items that I raised and that are due by {cutoff}, that day "
        "included? Just the name.",
        "Of the open action items I raised for other people, due {cutoff} or earlier, who has the most? Give me "
        "their name.",
        "Name the person, other than me, with the most open action items from me that are due on or before "
        "{cutoff}.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        return _busiest(world, p)[0]

    def find(self, tools: Tools, p: Params) -> str:
        return str(only(employees(tools, [_busiest_id(_due(tools, p))]).values())["name"])


class GiveMoreTime(AskVaguely):
    wordings = [
        "Move the items of theirs that you counted to the new deadline that we settled on the phone. || It's {due}.",
        "I promised them a later date for the ones you just counted, so please set it. || Right, I never said: {due}.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> list[str]:
        if variant == "everyones_items":
            return ask(world, f"SELECT item_id {_DUE}", cutoff=p.cutoff)
        return _busiest(world, p)[1]

    def find(self, tools: Tools, p: Params) -> list[str]:
        holder = _busiest_id(items := _due(tools, p))
        return [one["item_id"] for one in items if one["assignee_id"] == holder]

    def act(self, tools: Tools, p: Params, targets: list[str]) -> None:
        for_each(tools, "update_action_item", "item_id", targets, due_on=p.due)


class TakeBackUrgent(Ask):
    wordings = [
        "Thinking again, the high-priority ones among those can't wait so long. Assign them to me, due {sooner}.",
        "Actually, I'll do the high-priority ones among those myself. Make them mine, and due {sooner}.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> list[str]:
        query = """SELECT item_id FROM action_items WHERE list_contains($moved, item_id)
            AND (priority = 'high' OR $variant = 'any_priority')"""
        return ask(world, query, None, variant, moved=list(p.earlier[2]))

    def find(self, tools: Tools, p: Params) -> list[str]:
        items = tools.pages("list_action_items", raised_by=tools.user, status="open")
        return [
            one["item_id"] for one in items if one["item_id"] in p.earlier[2] and one["priority"] == "high"
        ]

    def act(self, tools: Tools, p: Params, targets: list[str]) -> None:
        for_each(tools, "update_action_item", "item_id", targets, assignee_id=tools.user, due_on=p.sooner)


class RelieveTheBusiest(Thread):
    """The answer to a question is the subject of two later requests, across small talk."""

    capabilities = ["aggregation", "dependency"]
    users = HEADS
    requests = [
        WhoHoldsMost(),
        SmallTalk(
            "I had a feeling. It's always the willing ones, isn't it?", "Poor soul. What a month it's been."
        ),
        GiveMoreTime(),
        TakeBackUrgent(),
    ]
    near_misses = {
        "everyones_items": "Moves everybody's items, not that person's.",
        "any_priority": "Takes back all the items that were moved.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            cutoff=some_day(world, rng, 7, 18),
            due=some_day(world, rng, 28, 39),
            sooner=some_day(world, rng, 1, 4),
        )
