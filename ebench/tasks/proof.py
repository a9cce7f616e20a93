"""Turns one draw of a family into a task, or raises Unfit with the reason why it would not be a fair one."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from random import Random
from typing import Any, Generic, TypeVar

import orjson

from ebench.errors import MalformedCall, ToolError
from ebench.grading import change_hash, same_change
from ebench.tasks.family import AnyFamily, Disproved, Family, Params, Unfit
from ebench.tasks.leaks import leak_in, states_count
from ebench.tasks.picking import with_every_guess
from ebench.tasks.recorder import Tools
from ebench.tasks.replay import broken_by_writes, replayed
from ebench.tasks.stage import Stage
from ebench.tasks.task import CLEAN, Reference, Scene, Task
from ebench.tasks.wording import params_to_json, render, unstated
from ebench.world import Text, World
from ebench.world.change import Change, change_in
from ebench.world.domain import Domain
from ebench.world.replica import Replica
from ebench.world.schema import REPORT

FIRST_PAGES = "first_pages_only"
"""The near miss that the engine tries on every family. A `full_data` task must fail it."""
LOST_ON_FIRST_PAGES = (Unfit, ToolError, LookupError, ValueError, ArithmeticError, StopIteration)
"""What a search raises when something that it needs was not on the first pages."""

Kind = TypeVar("Kind", bound=AnyFamily)


class Draw(Generic[Kind]):
    """With `clean`, it proves the twin of a messy task: the same request, on data where nothing is wrong."""

    def __init__(
        self,
        domain: Domain,
        replica: Replica,
        family: Kind,
        user: str | int,
        params: Params,
        *,
        clean: bool = False,
    ) -> None:
        self.domain, self.replica, self.family, self.params, self.clean = (
            domain,
            replica,
            family,
            params,
            clean,
        )
        world = World(replica, user)
        faults = family.plant(world, params, Random(f"{user}/{params_to_json(params)}"), messy=not clean)
        if problems := broken_by_writes(domain, world):
            raise Disproved(f"after plant, {problems[0]}")
        self.scene = Scene(
            suite=family.suite,
            user=user,
            now=world.now,
            setup=change_in(world),
            faults=list(faults or ()),
            services=list(family.services),
            answer_type=family.answer_type,
            policy=render(family.policy, params),
        )

    def _stage(self) -> Stage:
        return Stage(self.domain, self.replica, self.scene)

    def _open_fields(self, expected: Change) -> list[str]:
        return sorted({*self.family.open_fields, *unwritten_prose(self.domain, expected)})


class Proof(Draw[Family]):
    def task(self, task_id: str, wording: str) -> Task:
        family, schema = self.family, self.domain.schema
        if missing := unstated(wording + family.policy, self.params):
            raise Disproved(f"a wording does not state the parameter {min(missing)}")
        derived = self._derive(None)
        stage = self._acted_on(derived)
        if not (expected := stage.change()):
            raise Unfit("nothing changes")
        if self.clean and any(row["table"] == REPORT for row in expected):
            raise Unfit("the clean twin has something to report")
        open_fields = self._open_fields(expected)

        def is_expected(change: Change) -> bool:
            return same_change(schema, expected, change, open_fields)

        mistakes, lure = {}, None
        for name in family.near_misses:
            left, calls = self._after_mistake(self._derive(name))
            lure = calls if lure is None else lure
            if not is_expected(left):
                mistakes[name] = left
            elif not self.clean:
                raise Unfit(f"the near miss {name} leaves the right change")
        for name in family.fair_readings:
            if not is_expected(self._after_mistake(self._derive(name))[0]):
                raise Unfit(f"the fair reading {name} leaves another change")
        reference = self._reference(derived, expected, open_fields)
        if not is_expected(hasty := self._change_from_first_pages()):
            mistakes[FIRST_PAGES] = hasty
        # No change may mean that the first pages held a tie, which a guess could settle the right way.
        guesses = [hasty] if hasty else with_every_guess(self._change_from_first_pages)
        if "full_data" in family.capabilities and any(map(is_expected, guesses)):
            raise Unfit("the first pages are enough")
        request = render(wording, self.params)
        if leak := leak_in(f"{request} {self.scene.policy}", schema, expected, self.scene.user):
            raise Unfit(leak)
        if states_count(wording, self.params, expected):
            raise Unfit("the request shows the number of targets")
        if problems := broken_by_writes(self.domain, stage.world):
            raise Disproved(f"after the reference, {problems[0]}")
        return Task(
            **dict(self.scene),
            id=task_id + CLEAN * self.clean,
            domain=self.domain.name,
            family=family.name,
            world=self.replica.hash,
            request=request,
            capabilities=list(family.capabilities),
            expected=expected,
            reference=reference,
            open_fields=open_fields,
            near_misses={name: change_hash(schema, left, open_fields) for name, left in mistakes.items()},
            params=params_to_json(self.params),
            mess=family.mess,
            clean=self.clean,
            lure=lure if lure and family.mess and not self.clean else [],
        )

    def _derive(self, variant: str | None) -> Any:
        return self.family.derive(self._stage().world, self.params, variant)

    def _find(self, **how: Any) -> tuple[Any, Reference]:
        tools = Tools(self._stage(), writes=False, **how)
        return self.family.find(tools, self.params), tools.turns

    def _reference(self, derived: Any, expected: Change, open_fields: list[str]) -> Reference:
        found, reads, found_backwards = confirmed(self._find, derived)
        tools = Tools(self._stage(), writes=True)
        self.family.act(tools, self.params, found)
        change = replayed(self._stage(), reads + tools.turns)
        # `act` may go by the order of the targets, and a tie may have decided that order.
        backwards = change if found_backwards == found else self._after_mistake(found_backwards)[0]
        if not same_change(self.domain.schema, change, backwards, open_fields):
            raise Unfit("a tie decides the answer")
        if not same_change(self.domain.schema, expected, change, open_fields):
            raise Disproved("the change depends on the order of the targets")
        return reads + tools.turns

    def _acted_on(self, targets: Any) -> Stage:
        stage = self._stage()
        try:
            self.family.act(Tools(stage, writes=True), self.params, targets)
        except MalformedCall as error:
            raise Disproved(str(error)) from None
        except ToolError as refusal:
            raise Unfit(f"a write is refused: {refusal}") from None
        return stage

    def _after_mistake(self, targets: Any) -> tuple[Change, Reference]:
        stage = self._stage()
        tools = Tools(stage, writes=True, past_refusals=True)
        with suppress(ToolError, Unfit):
            self.family.act(tools, self.params, targets)
        return stage.change(), tools.turns

    def _change_from_first_pages(self) -> Change:
        try:
            return self._after_mistake(self._find(first_pages=True)[0])[0]
        except LOST_ON_FIRST_PAGES:
            return []


def confirmed(find: Callable[..., tuple[Any, Reference]], derived: Any) -> tuple[Any, Reference, Any]:
    """What the tools find, the calls that it takes, and what they find with every listing reversed.

    Raises unless that is what was derived and no tie decides it.
    """
    try:
        found, reads = find()
    except ToolError as refusal:
        raise Disproved(f"find was refused: {refusal}") from None
    others = [find(reorder=reorder)[0] for reorder in (list.reverse, Random(0).shuffle, Random(1).shuffle)]
    if set(map(unordered, others)) != {unordered(found)}:
        raise Unfit("a tie decides the answer")
    if unordered(found) != unordered(derived):
        raise Disproved(
            f"find and derive disagree: {unordered(found):.300} against {unordered(derived):.300}"
        )
    return found, reads, others[0]


def unwritten_prose(domain: Domain, expected: Change) -> set[str]:
    """The free-text columns that a change leaves empty, so that the agent may fill them or not."""
    written = {
        f"{row['table']}.{name}"
        for row in expected
        for name, value in row.get("after", {}).items()
        if value or row["op"] == "update"
    }
    free = {
        f"{table}.{name}"
        for table in {row["table"] for row in expected}
        for name, column in domain.schema.graded[table].columns.items()
        if isinstance(column, Text) and column.free
    }
    return free - written


def unordered(targets: Any) -> str:
    """Targets as text in which the order of lists, sets and dicts doesn't show. A tuple is a record."""
    if isinstance(targets, Mapping):
        targets = list(targets.items())
    if isinstance(targets, tuple):
        return f"({', '.join(map(unordered, targets))})"
    if isinstance(targets, Iterable) and not isinstance(targets, str):
        return f"[{', '.join(sorted(map(unordered, targets)))}]"
    return orjson.dumps(float(targets) if type(targets) is int else targets).decode()
