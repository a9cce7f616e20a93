"""What must hold of the frozen tasks, beyond what `ebench check` proves of each."""

from collections import Counter
from functools import cache
from random import Random
from statistics import fmean
from typing import get_args

import pytest
from support.worlds import opened

from ebench.grading import mismatch
from ebench.tasks.replay import replayed
from ebench.tasks.requests import first_failure, graded_requests
from ebench.tasks.sets import read_tasks, suites_of, task_file
from ebench.tasks.stage import Stage
from ebench.tasks.task import Capability, Mess

pytestmark = pytest.mark.parametrize("name", ["game", "meeting", "music"])

PROSE = {"agenda", "description", "details", "message", "note", "reason", "topic"}
ADDED_LATER = {
    "required_ids": ("invite_participants", {"role": "required"}),
    "optional_ids": ("invite_participants", {"role": "optional"}),
    "member_ids": ("add_chat_members", {}),
}


@cache
def tasks_of(name, suite):
    return read_tasks(task_file(name, suite))


def test_the_sets_are_as_large_and_varied_as_promised(name):
    core, messy = tasks_of(name, "core"), tasks_of(name, "messy")
    assert len(core) >= 120 and len({task.family for task in core}) >= 24
    assert fmean(sum(map(len, task.reference)) for task in core) >= 30
    assert fmean(any(row["op"] != "insert" for row in task.expected) for task in core) >= 1 / 4
    assert fmean("dependency" in task.capabilities for task in core) >= 1 / 3
    needs = Counter(capability for task in core for capability in task.capabilities)
    assert min(needs[capability] for capability in get_args(Capability)) >= 15
    assert len(tasks_of(name, "questions")) >= 20 and sum(not task.clean for task in messy) >= 30
    assert {task.mess for task in messy} == set(get_args(Mess))
    assert {fault.kind for task in messy for fault in task.faults} >= {"fails_once", "times_out"}


class Detour:
    """Makes a reference's writes as another agent might: each turn in another order, batches one item at a
    time, people added after their meeting or chat is made, defaults spelled out, and a remark wherever one fits.
    """

    def __init__(self, name, task):
        self.straight, self.stage = Stage(*opened(name), task), Stage(*opened(name), task)
        self.rng, self.ids = Random(task.id), {}

    def follow(self, turn):
        writes = [call for call in turn if self.stage.tools[call["name"]].writes]
        made = [(call, self._made(self.straight, call)) for call in writes]
        for call, usual_ids in self.rng.sample(made, len(made)):
            arguments = self._spelled_out(call)
            later = {argument: arguments.pop(argument) for argument in ADDED_LATER if argument in arguments}
            for single in one_at_a_time(arguments):
                ids = self._made(self.stage, call | {"arguments": single})
            self.ids |= {usual_ids[column]: ids[column] for column in usual_ids}
            for argument, people in later.items():
                tool, role = ADDED_LATER[argument]
                for person in people:
                    self.stage.call(tool, {**ids, **role, "employee_ids": [person]})

    def _spelled_out(self, call):
        arguments = {
            argument: self.ids.get(value, value) if isinstance(value, str) else value
            for argument, value in call["arguments"].items()
        }
        for argument, field in self.stage.tools[call["name"]].spec["parameters"]["properties"].items():
            if "default" in field:
                arguments.setdefault(argument, field["default"])
            elif argument in PROSE and not call["name"].startswith("update_"):
                arguments.setdefault(argument, "As you asked")
        return arguments

    def _made(self, stage, call):
        """The ids of what the call made, as far as a later call can name them."""
        if call.get("refused"):
            replayed(stage, [[call]])
            return {}
        result = stage.call(call["name"], call["arguments"])
        is_new = call["name"].startswith(("create_", "post_", "buy_", "request_"))
        return dict([next(iter(result.items()))]) if is_new else {}


def one_at_a_time(arguments):
    for argument, values in arguments.items():
        if argument.endswith("_ids") and values:
            return [arguments | {argument: [value]} for value in reversed(values)]
    return [arguments]


def test_another_route_to_the_same_state_passes(name):
    schema = opened(name)[0].schema
    for task in (task for suite in suites_of(name) for task in tasks_of(name, suite)):
        detour = Detour(name, task)
        for reference in task.references():
            for turn in reference:
                detour.follow(turn)
            detour.stage.next_request()
        changes = detour.stage.earlier
        if task.requests:
            assert first_failure(graded_requests(schema, task, changes)) is None, task.id
        else:
            assert not mismatch(schema, task.expected, changes[0], task.open_fields), task.id
