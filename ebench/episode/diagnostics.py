"""T1-Bench's measures of an agent's calls against the reference's. They describe, and never decide `passed`."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import orjson

from ebench.episode.toolbox import Toolbox, parsed_arguments
from ebench.episode.turn import Call, Turn, tool_calls
from ebench.errors import MalformedCall
from ebench.tasks.memory import MEMORY_TOOLS
from ebench.world.replica import Replica

Parameters = frozenset[tuple[str, Any]]


class Compared(NamedTuple):
    """All that the measures need of a call."""

    name: str
    parameters: Parameters
    result_hash: int


_references: WeakKeyDictionary[Replica, dict[int, list[Compared]]] = WeakKeyDictionary()


def diagnostics_of(toolbox: Toolbox, turns: Sequence[Turn]) -> dict[str, Any]:
    return compared(_reference_of(toolbox), _of_the_product(tool_calls(turns), toolbox))


def _reference_of(toolbox: Toolbox) -> list[Compared]:
    """Running it costs as much as an episode's own calls, so a task's trials and models share one run."""
    task, replica = toolbox.task, toolbox.stage.world.replica
    known, key = _references.setdefault(replica, {}), hash((toolbox.domain, task.model_dump_json()))
    if key not in known:
        fresh = Toolbox(toolbox.domain, replica, task)
        calls = [
            Call("", call["name"], orjson.dumps(call["arguments"]).decode())
            for turn in task.reference
            for call in turn
        ]
        for call in calls:
            fresh.apply(call)
        known[key] = _of_the_product(calls, toolbox)
    return known[key]


def _of_the_product(calls: Iterable[Call], toolbox: Toolbox) -> list[Compared]:
    def defaults(name: str) -> dict[str, Any]:
        tool = toolbox.stage.tools.get(name)
        fields = tool.spec["parameters"]["properties"] if tool else {}
        return {key: field["default"] for key, field in fields.items() if "default" in field}

    return [as_compared(call, defaults(call.name)) for call in calls if call.name not in MEMORY_TOOLS]


def compared(reference: Sequence[Compared], made: Sequence[Compared]) -> dict[str, Any]:
    names = Counter(call.name for call in reference) & Counter(call.name for call in made)
    shared = sum(
        _best_overlap(*([c.parameters for c in calls if c.name == name] for calls in (reference, made)))
        for name in names
    )
    sizes = (sum(len(call.parameters) for call in calls) for calls in (made, reference))
    wanted, given = (Counter((c.name, c.result_hash) for c in calls) for calls in (reference, made))
    scores = {
        **_scores("tool", names.total(), len(made), len(reference)),
        **_scores("parameter", shared, *sizes),
        "output_match": (wanted & given).total() / len(reference),
    }
    return scores | {
        "t1_pass": all(scores[n] == 1 for n in ("tool_recall", "parameter_recall", "output_match"))
    }


def _scores(prefix: str, shared: int, given: int, wanted: int) -> dict[str, float]:
    """Giving nothing is precise only where nothing was wanted."""
    precision, recall = shared / given if given else float(not wanted), shared / wanted if wanted else 1.0
    f1 = 2 * shared / (given + wanted) if given + wanted else 1.0
    return {f"{prefix}_precision": precision, f"{prefix}_recall": recall, f"{prefix}_f1": f1}


def _best_overlap(wanted: Collection[Parameters], given: Collection[Parameters]) -> int:
    """Equal calls are paired first, and then the two that share most, again and again."""
    equal = Counter(wanted) & Counter(given)
    left, right = (list((Counter(calls) - equal).elements()) for calls in (wanted, given))
    total = sum(map(len, equal.elements()))
    pairs = [(-len(one & other), i, j) for i, one in enumerate(left) for j, other in enumerate(right)]
    taken_left, taken_right = set(), set()
    for overlap, i, j in sorted(pair for pair in pairs if pair[0]):
        if i not in taken_left and j not in taken_right:
            total -= overlap
            taken_left.add(i)
            taken_right.add(j)
    return total


def as_compared(call: Call, defaults: Mapping[str, Any]) -> Compared:
    """A value that is null or the default is the same as none."""
    try:
        arguments = parsed_arguments(call)
    except MalformedCall:
        arguments = {}
    given = {(name, _normal(value)) for name, value in arguments.items() if value is not None}
    usual = {(name, _normal(value)) for name, value in defaults.items()}
    return Compared(call.name, frozenset(given - usual), hash(call.result))


def _normal(value: Any) -> Any:
    """Letter case, spacing, the order of a list and the spelling of a number or a time don't matter."""
    if isinstance(value, list):
        return frozenset(Counter(_normal(str(item)) for item in value).items())
    text = " ".join(str(value).split())
    if not text[:1].isalpha():
        with suppress(ValueError):
            return float(text)
        with suppress(ValueError):
            return datetime.fromisoformat(text).replace(tzinfo=None)
    return text.casefold()
