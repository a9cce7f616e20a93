"""Grades a finished episode."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ebench.episode.conduct import RequestVerdict, request_verdicts
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Turn
from ebench.grading import Mismatch, change_hash, mismatch
from ebench.tasks.requests import first_failure, graded_requests
from ebench.world.change import Change, in_product

Stop = Literal["done", "max_turns", "context", "length"]


@dataclass
class Verdict:
    passed: bool
    state_ok: bool
    trajectory_ok: bool
    """Every call, those made by code included, named a real tool, with well-formed arguments."""
    stop: Stop
    change: Change
    mismatch: Mismatch
    change_hash: str | None
    """Set for failures, so that those with the same change can be grouped."""
    near_miss: str | None
    damaged_rows: int = 0
    """Deleted or overwritten, where they should not have been."""
    requests: list[RequestVerdict] = field(default_factory=list)
    """In a conversation. `mismatch` and the near miss are then those of the first request with a wrong state."""
    measures: dict[str, Any] = field(default_factory=dict)


def verdict_on(toolbox: Toolbox, turns: Sequence[Turn], stop: Stop) -> Verdict:
    task, schema, change = toolbox.task, toolbox.domain.schema, toolbox.change()
    requests = []
    if task.requests:
        states = graded_requests(schema, task, [*toolbox.stage.earlier, change])
        requests = list(request_verdicts(toolbox, turns, states, set()))
        failed = first_failure(states)
        wrong, left = (failed.mismatch, failed.change) if failed else (Mismatch(), None)
    else:
        wrong = mismatch(schema, task.expected, change, task.open_fields)
        left = change if wrong else None
    failure = None if left is None else change_hash(schema, left, task.open_fields)
    # Some near misses change nothing, but an agent that did nothing has not shown that it made one.
    near_misses = (name for name, known in task.near_misses.items() if known == failure and left)
    calls = (made for turn in turns for call in turn.calls for made in (call, *call.inner))
    return Verdict(
        passed=not wrong and all(request.passed for request in requests),
        state_ok=not in_product([*wrong.missing, *wrong.unexpected, *(row["actual"] for row in wrong.wrong)])
        and all(request.state_ok for request in requests if request.kind in ("task", "clarify")),
        trajectory_ok=all(call.status != "malformed" for call in calls),
        stop=stop,
        change=change,
        mismatch=wrong,
        change_hash=failure,
        near_miss=next(near_misses, None),
        damaged_rows=_damaged_rows(wrong),
        requests=requests,
        measures=toolbox.measures(),
    )


def _damaged_rows(wrong: Mismatch) -> int:
    """An extra insert destroys nothing, and neither does an update that is only incomplete."""
    destroyed = sum(row["op"] != "insert" for row in wrong.unexpected)
    updates = (row for row in wrong.wrong if row["actual"]["op"] == "update")
    return destroyed + sum(not row["actual"]["after"].keys().isdisjoint(row["columns"]) for row in updates)
