"""Grades a finished episode."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ebench.episode.conduct import RequestVerdict, request_verdicts
from ebench.episode.diagnostics import diagnostics_of
from ebench.episode.judge import judgement_in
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
    """In a conversation. `change` and `mismatch` are then as the first request with a wrong state left them."""
    measures: dict[str, Any] = field(default_factory=dict)


def verdict_on(toolbox: Toolbox, turns: Sequence[Turn], stop: Stop) -> Verdict:
    if toolbox.task.requests:
        return _on_conversation(toolbox, turns, stop)
    task, change = toolbox.task, toolbox.change()
    wrong = mismatch(toolbox.domain.schema, task.expected, change, task.open_fields)
    return _on_state(toolbox, turns, stop, change, wrong, ok=not wrong)


def _on_state(
    toolbox: Toolbox, turns: Sequence[Turn], stop: Stop, change: Change, wrong: Mismatch, *, ok: bool
) -> Verdict:
    task = toolbox.task
    failure = None if ok else change_hash(toolbox.domain.schema, change, task.open_fields)
    # Some near misses change nothing, but an agent that did nothing has not shown that it made one.
    near_misses = (name for name, left in task.near_misses.items() if left == failure and change)
    calls = (made for turn in turns for call in turn.calls for made in (call, *call.inner))
    return Verdict(
        passed=ok,
        state_ok=not _wrong_in_product(wrong),
        trajectory_ok=all(call.status != "malformed" for call in calls),
        stop=stop,
        change=change,
        mismatch=wrong,
        change_hash=failure,
        near_miss=" or ".join(near_misses) or None,
        damaged_rows=_damaged_rows(wrong),
        measures=toolbox.measures(),
    )


def _on_conversation(toolbox: Toolbox, turns: Sequence[Turn], stop: Stop) -> Verdict:
    task, judgement = toolbox.task, judgement_in(turns)
    states = graded_requests(toolbox.domain.schema, task, [*toolbox.stage.earlier, toolbox.change()])
    shown = first_failure(states) or states[-1]
    verdict = _on_state(toolbox, turns, stop, shown.change, shown.mismatch, ok=shown.ok)
    verdict.requests = list(
        request_verdicts(toolbox, turns, states, judgement.upheld(task) if judgement else set())
    )
    verdict.passed = all(request.passed for request in verdict.requests)
    verdict.state_ok = not any(_wrong_in_product(state.mismatch) for state in states)
    verdict.damaged_rows = sum(_damaged_rows(state.mismatch) for state in states)
    verdict.measures |= diagnostics_of(toolbox, turns)
    if judgement:
        verdict.measures |= {"helpfulness": judgement.helpfulness, "coherence": judgement.coherence}
    return verdict


def _wrong_in_product(wrong: Mismatch) -> Change:
    return in_product([*wrong.missing, *wrong.unexpected, *(row["actual"] for row in wrong.wrong)])


def _damaged_rows(wrong: Mismatch) -> int:
    """An extra insert destroys nothing, and neither does an update that is only incomplete."""
    destroyed = sum(row["op"] != "insert" for row in wrong.unexpected)
    updates = (row for row in wrong.wrong if row["actual"]["op"] == "update")
    return destroyed + sum(not row["actual"]["after"].keys().isdisjoint(row["columns"]) for row in updates)
