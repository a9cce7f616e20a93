"""A family turns a world and a seed into tasks that share one line of reasoning."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from inspect import isabstract
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import Any, ClassVar

from ebench.blame import blamed_on
from ebench.folders import definitions, find
from ebench.tasks.recorder import Tools
from ebench.tasks.statements import AnswerType
from ebench.tasks.task import Capability, Fault, Mess
from ebench.world import World


class Params(SimpleNamespace):
    """A request's parameters: text, numbers, dates, times, or lists of them. Every wording states each."""


class Unfit(Exception):
    """This draw makes no fair task. The builder draws again."""


class Disproved(Unfit):
    """The family or a tool is at fault, not the draw, so drawing again would only hide it."""


class AnyFamily(ABC):
    """What all families declare. The docstring of each says what its tasks test."""

    suite: ClassVar[str] = "core"
    capabilities: ClassVar[Sequence[Capability]]
    wordings: ClassVar[Sequence[str]]
    """Three or more ways to ask, with a `{field}` for every parameter."""
    near_misses: ClassVar[dict[str, str]]
    """Two or more plausible mistakes, by name. Each must lead to another change."""
    fair_readings: ClassVar[dict[str, str]] = {}
    """Other ways in which the words could fairly be taken, by name. Each must lead to the same change."""
    open_fields: ClassVar[Sequence[str]] = ()
    """`table.column` for each value that the request leaves to the agent."""
    users: ClassVar[str | None] = None
    """A SELECT of the users worth trying. By default, all of them."""
    services: ClassVar[Sequence[str]] = ()
    """The services whose tools the agent gets. By default, all."""
    answer_type: ClassVar[AnswerType | None] = None
    mess: ClassVar[Mess | None] = None
    policy: ClassVar[str] = ""
    """The operator's policy, shown in the system prompt. It may state parameters, as a wording does."""

    @property
    def name(self) -> str:
        return re.sub(r"(?<!^)(?=[A-Z])", "_", type(self).__name__).lower()

    @abstractmethod
    def sample(self, world: World, rng: Random) -> Params:
        """Draws the parameters for `world.user`, or raises Unfit."""

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> Sequence[Fault] | None:
        """Writes the rows that the episode starts with, straight into the world, and returns any tool faults."""
        return None


class Family(AnyFamily):
    """One request. `derive` and `find` return equal targets, in any order."""

    @abstractmethod
    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        """The targets, by SQL. `variant` is None, or the name of a near miss or a fair reading to follow."""

    @abstractmethod
    def find(self, tools: Tools, p: Params) -> Any:
        """The targets again, from the read tools alone."""

    @abstractmethod
    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        """Makes the change with the write tools."""


class Question(Family):
    """Declares an `answer_type`. Its targets are the answer."""

    suite = "questions"

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.call("submit_answer", answer=targets)


class MessyFamily(Family):
    """Declares a `mess`. Each draw gives two tasks with one request, planted with `messy` true and false.

    The first near miss is the mistake that the mess invites. Near misses need to matter only in the messy task.
    """

    suite = "messy"

    @abstractmethod
    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> Sequence[Fault] | None:
        """Both twins get the same random stream."""


def families_of(domain: str, data: Path | None = None) -> dict[str, AnyFamily]:
    source = find(f"tasks/{domain}/families", data) or find(f"tasks/{domain}/families.py", data)
    values = definitions(source.parent, "families") if source else ()
    kinds = [value for value in values if isinstance(value, type) and issubclass(value, AnyFamily)]
    families = []
    for kind in kinds:
        # An unfinished class that nothing builds on is a mistake, and would otherwise vanish from the set.
        if hasattr(kind, "wordings") and not (isabstract(kind) and kind.__subclasses__()):
            with blamed_on(kind):
                families.append(kind())
    return {family.name: family for family in sorted(families, key=lambda family: family.name)}
