"""Grades the state after each request of a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass

from ebench.grading import Mismatch, mismatch
from ebench.grading.choices import closest
from ebench.tasks.task import Task
from ebench.world.change import Change, in_product
from ebench.world.schema import Schema


@dataclass
class GradedRequest:
    change: Change
    """Since the episode began."""
    rows: Change
    """The part of that change that this request made."""
    mismatch: Mismatch
    """Without the differences that earlier requests left, so that one mistake fails one request."""
    ok: bool
    progress: float
    """The share of the rows needed that are right."""


def graded_requests(schema: Schema, task: Task, changes: Sequence[Change]) -> list[GradedRequest]:
    """`changes` has the state after each request that the agent heard. The others fail."""
    graded: list[GradedRequest] = []
    old = Mismatch()
    for number, request in enumerate(task.requests):
        before = in_product(graded[-1].change) if graded else []
        change = changes[number] if number < len(changes) else before
        if request.kind != "question":
            change = in_product(change)
        expected = task.expected_after(number)
        right = closest(schema, expected, request.choices, change, task.open_fields)
        found = mismatch(schema, right, change, task.open_fields)
        new = Mismatch(
            [row for row in found.missing if row not in old.missing],
            [row for row in found.unexpected if row not in old.unexpected],
            [row for row in found.wrong if row not in old.wrong],
        )
        old = Mismatch(
            in_product(found.missing),
            in_product(found.unexpected),
            [row for row in found.wrong if in_product([row["actual"]])],
        )
        # A request that undoes an earlier one is not met by having ignored both.
        acted = number < len(changes) and (request.kind == "chat" or change != before)
        needed = max(1, len(added(expected, in_product(task.expected_after(number - 1)) if number else [])))
        progress = acted * max(0.0, 1 - (len(new.missing) + len(new.wrong)) / needed)
        graded.append(GradedRequest(change, added(change, before), new, acted and not new, progress))
    return graded


def first_failure(graded: Sequence[GradedRequest]) -> GradedRequest | None:
    return next((request for request in graded if not request.ok), None)


def added(change: Change, before: Change) -> Change:
    return [row for row in change if row not in before]
