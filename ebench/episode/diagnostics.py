"""T1-Bench's measures of an agent's calls against the reference's. They describe, and never decide `passed`."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import orjson

from ebench.episode.toolbox import Toolbox, parsed_arguments
from ebench.episode.turn import Call, Turn, tool_calls
from ebench.errors import MalformedCall
from ebench.tasks.memory import MEMORY_TOOLS

Parameters = frozenset[tuple[str, Any]]
Defaults = Mapping[str, Mapping[str, Any]]
"""By tool and parameter."""


def diagnostics_of(toolbox: Toolbox, turns: Sequence[Turn]) -> dict[str, Any]:
    fresh = Toolbox(toolbox.domain, toolbox.stage.world.replica, toolbox.task)
    reference = [
        Call("", call["name"], orjson.dumps(call["arguments"]).decode())
        for turn in toolbox.task.reference
        for call in turn
    ]
    for call in reference:
        fresh.apply(call)
    made = list(tool_calls(turns))
    defaults = {
        name: {key: field.get("default") for key, field in tool.spec["parameters"]["properties"].items()}
        for name in {call.name for call in [*reference, *made]}
        if (tool := fresh.stage.tools.get(name))
    }
    reference, made = (
        [call for call in calls if call.name not in MEMORY_TOOLS] for calls in (reference, made)
    )
    return compared(reference, made, defaults)


def compared(reference: Sequence[Call], made: Sequence[Call], defaults: Defaults) -> dict[str, Any]:
    names = Counter(call.name for call in reference) & Counter(call.name for call in made)
    wanted, given = (
        [(call.name, _parameters(call, defaults)) for call in calls] for calls in (reference, made)
    )
    shared = sum(
        _best_overlap(*([values for tool, values in calls if tool == name] for calls in (wanted, given)))
        for name in names
    )
    sizes = (sum(len(values) for _, values in calls) for calls in (given, wanted))
    outputs = Counter((c.name, c.result) for c in reference) & Counter((c.name, c.result) for c in made)
    scores = {
        **_scores("tool", names.total(), len(made), len(reference)),
        **_scores("parameter", shared, *sizes),
        "output_match": outputs.total() / len(reference),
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


def _parameters(call: Call, defaults: Defaults) -> Parameters:
    """A value that is null or the default is the same as none."""
    try:
        arguments = parsed_arguments(call)
    except MalformedCall:
        return frozenset()
    usual = defaults.get(call.name, {})
    values = ((name, _normal(value)) for name, value in arguments.items() if value is not None)
    return frozenset((name, value) for name, value in values if value != _normal(usual.get(name)))


def _normal(value: Any) -> Any:
    """Letter case, spacing, the order of a list and the spelling of a number or a time don't matter."""
    if isinstance(value, list):
        return frozenset(Counter(_normal(str(item)) for item in value).items())
    text = " ".join(str(value).split())
    with suppress(ValueError):
        return float(text)
    with suppress(ValueError):
        return datetime.fromisoformat(text).replace(tzinfo=None)
    return text.casefold()
