"""Turns one draw of a family into a task, or raises Unfit with the reason why it would not be a fair one."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from random import Random
from typing import Any

import orjson

from ebench.errors import MalformedCall, ToolError
from ebench.grading import change_hash, same_change
from ebench.tasks.family import Family, Params, Unfit
from ebench.tasks.recorder import Tools
from ebench.tasks.task import Reference, Task
from ebench.tasks.wording import params_to_json, render, unstated
from ebench.world import Text, World
from ebench.world.change import Change, change_in
from ebench.world.domain import Domain
from ebench.world.invariants import broken
from ebench.world.replica import Replica, words_in

FIRST_PAGES = "first_pages_only"
"""The near miss that the engine tries on every family. A `full_data` task must fail it."""

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


class Disproved(Unfit):
    """The family or a tool is at fault, not the draw, so drawing again would only hide it."""


class Proof:
    def __init__(self, domain: Domain, replica: Replica, family: Family, user: str, params: Params) -> None:
        self.domain, self.replica, self.family, self.user, self.params = domain, replica, family, user, params

    def task(self, task_id: str, wording: str) -> Task:
        family = self.family
        if missing := unstated(wording, self.params):
            raise Disproved(f"a wording does not state the parameter {min(missing)}")
        derived = self._derive(None)
        world = self._view()
        expected = self._change(derived, world)
        if not expected:
            raise Unfit("nothing changes")
        open_fields = self._open_fields(expected)

        def is_expected(change: Change) -> bool:
            return same_change(self.domain.schema, expected, change, open_fields)

        mistakes = {}
        for name in family.near_misses:
            mistakes[name] = self._change_after_mistake(self._derive(name))
            if is_expected(mistakes[name]):
                raise Unfit(f"the near miss {name} leaves the right change")
        for name in family.fair_readings:
            if not is_expected(self._change_after_mistake(self._derive(name))):
                raise Unfit(f"the fair reading {name} leaves another change")
        reference = self._reference(derived)
        if not is_expected(replayed(self.domain, self._view(), reference)):
            raise Disproved("the change depends on the order of the targets")
        if not is_expected(hasty := self._change_from_first_pages()):
            mistakes[FIRST_PAGES] = hasty
        elif "full_data" in family.capabilities:
            raise Unfit("the first pages are enough")
        request = render(wording, self.params)
        if leak := leak_in(request, self.domain, expected, self.user):
            raise Unfit(leak)
        if self._states_count(expected, wording):
            raise Unfit("the request shows the number of targets")
        if problems := broken_by_writes(self.domain, world):
            raise Disproved(f"after the reference, {problems[0]}")
        return Task(
            id=task_id,
            domain=self.domain.name,
            suite=family.suite,
            family=family.name,
            world=self.replica.hash,
            user=self.user,
            now=world.now,
            request=request,
            capabilities=list(family.capabilities),
            expected=expected,
            reference=reference,
            open_fields=open_fields,
            near_misses={
                name: change_hash(world.schema, left, open_fields) for name, left in mistakes.items()
            },
            params=params_to_json(self.params),
        )

    def _view(self) -> World:
        return World(self.replica, self.user)

    def _derive(self, variant: str | None) -> Any:
        return self.family.derive(self._view(), self.params, variant)

    def _find(self, **how: Any) -> tuple[Any, Reference]:
        tools = Tools(self.domain, self._view(), writes=False, **how)
        return self.family.find(tools, self.params), tools.turns

    def _reference(self, derived: Any) -> Reference:
        try:
            found, reads = self._find()
        except ToolError as refusal:
            raise Disproved(f"find was refused: {refusal}") from None
        for reorder in (list.reverse, Random(0).shuffle, Random(1).shuffle):
            if _unordered(self._find(reorder=reorder)[0]) != _unordered(found):
                raise Unfit("a tie decides the answer")
        if _unordered(found) != _unordered(derived):
            raise Disproved(
                f"find and derive disagree: {_unordered(found):.300} against {_unordered(derived):.300}"
            )
        tools = Tools(self.domain, self._view(), writes=True)
        self.family.act(tools, self.params, found)
        return reads + tools.turns

    def _change(self, targets: Any, world: World) -> Change:
        try:
            self.family.act(Tools(self.domain, world, writes=True), self.params, targets)
        except MalformedCall as error:
            raise Disproved(str(error)) from None
        except ToolError as refusal:
            raise Unfit(f"a write is refused: {refusal}") from None
        return change_in(world)

    def _change_after_mistake(self, targets: Any) -> Change:
        world = self._view()
        with suppress(ToolError, Unfit):
            self.family.act(Tools(self.domain, world, writes=True, past_refusals=True), self.params, targets)
        return change_in(world)

    def _change_from_first_pages(self) -> Change:
        try:
            return self._change_after_mistake(self._find(first_pages=True)[0])
        except (Unfit, ToolError, LookupError, ValueError, ArithmeticError, StopIteration):
            # What the search needed was not on the first pages, so it gets no further.
            return []

    def _open_fields(self, expected: Change) -> list[str]:
        written = {
            f"{row['table']}.{name}" for row in expected for name, v in row.get("after", {}).items() if v
        }
        cleared = {
            f"{row['table']}.{name}" for row in expected if row["op"] == "update" for name in row["after"]
        }
        free = {
            f"{table}.{name}"
            for table in {row["table"] for row in expected}
            for name, column in self.domain.schema.tables[table].columns.items()
            if isinstance(column, Text) and column.free
        }
        return sorted({*self.family.open_fields, *(free - written - cleared)})

    def _states_count(self, expected: Change, wording: str) -> bool:
        count = max(Counter((row["table"], row["op"]) for row in expected).values())
        spellings = {str(count), *_NUMBER_WORDS[count : count + 1]}
        numbers = {str(value) for value in vars(self.params).values() if not isinstance(value, list)}
        return count > 1 and not spellings.isdisjoint(numbers | set(re.findall(r"\w+", wording.lower())))


def replayed(domain: Domain, world: World, reference: Reference, *, writes_only: bool = False) -> Change:
    for turn in reference:
        for call in turn:
            if call["name"] not in domain.tools:
                raise Disproved(f"the reference calls {call['name']}, which is no tool")
            tool = domain.tools[call["name"]]
            try:
                if tool.writes or not writes_only:
                    tool.run(world, call["arguments"])
            except ToolError as refusal:
                raise Disproved(f"the reference's call of {tool.name} is refused: {refusal}") from None
    return change_in(world)


def broken_by_writes(domain: Domain, world: World) -> list[str]:
    touched = {name.lower() for name in world.touched}
    return broken(world, (rule for rule in domain.invariants if touched & words_in(rule.violations)))


def leak_in(request: str, domain: Domain, expected: Change, user: str) -> str | None:
    ids = {
        value
        for row in expected
        for name, value in (row.get("before", {}) | row.get("after", {}) | row["key"]).items()
        if (owner := domain.schema.tables[row["table"]].id_owners.get(name))
        and domain.schema.tables[owner].id_column
    }
    shown = (ids - {user}) & set(re.findall(r"[\w-]+", request))
    return f"the request shows the id {min(shown)}" if shown else None


def _unordered(targets: Any) -> str:
    """Targets as text in which the order of lists, sets and dicts doesn't show. A tuple is a record."""
    if isinstance(targets, Mapping):
        targets = list(targets.items())
    if isinstance(targets, tuple):
        return f"({', '.join(map(_unordered, targets))})"
    if isinstance(targets, Iterable) and not isinstance(targets, str):
        return f"[{', '.join(sorted(map(_unordered, targets)))}]"
    return orjson.dumps(float(targets) if type(targets) is int else targets).decode()
