"""A family's access to the public tools. Its calls, grouped into turns, become the task's reference."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import orjson

from ebench.errors import MalformedCall, ToolError
from ebench.tasks.task import Reference, ReferenceCall
from ebench.world import World
from ebench.world.domain import Domain

Arguments = Mapping[str, Any]


class Tools:
    """Results are JSON values, exactly as an agent reads them. Each method takes as few turns as it can."""

    def __init__(
        self,
        domain: Domain,
        world: World,
        *,
        writes: bool,
        first_pages: bool = False,
        past_refusals: bool = False,
        reorder: Callable[[list[Any]], None] = lambda items: None,
    ) -> None:
        self.user, self.now = world.user, world.now
        self.turns: Reference = []
        self._domain, self._world, self._writes = domain, world, writes
        self._first_pages, self._past_refusals, self._reorder = first_pages, past_refusals, reorder

    def call(self, name: str, /, **arguments: Any) -> Any:
        return self.each(name, [arguments])[0]

    def each(self, name: str, arguments: Iterable[Arguments]) -> list[Any]:
        """Calls one tool many times, in one turn."""
        return self.together((name, one) for one in arguments)

    def together(self, calls: Iterable[tuple[str, Arguments]]) -> list[Any]:
        """Makes calls that don't depend on each other, in one turn."""
        turn = [ReferenceCall(name=name, arguments=_as_json(dict(arguments))) for name, arguments in calls]
        if turn:
            self.turns.append(turn)
        return [self._run(call) for call in turn]

    def pages(self, name: str, /, **arguments: Any) -> list[Any]:
        """The items of every page. Don't rely on their order: the proof shuffles it to expose ties."""
        return self.pages_each(name, [arguments])[0]

    def pages_each(self, name: str, arguments: Iterable[Arguments]) -> list[list[Any]]:
        """`pages` of one tool many times: the first pages in one turn, and all the others in the next."""
        return self.pages_together((name, one) for one in arguments)

    def pages_together(self, calls: Iterable[tuple[str, Arguments]]) -> list[list[Any]]:
        listings = list(calls)
        firsts = self.together(listings)
        later = [
            (first["items"], name, {**arguments, "page": index + 2})
            for (name, arguments), first in zip(listings, firsts, strict=True)
            if first["has_more"] and not self._first_pages
            for index in range((first["total"] - 1) // len(first["items"]))
        ]
        pages = self.together((name, arguments) for _, name, arguments in later)
        for (items, _, _), page in zip(later, pages, strict=True):
            items.extend(page["items"])
        for first in firsts:
            self._reorder(first["items"])
        return [first["items"] for first in firsts]

    def _run(self, call: ReferenceCall) -> Any:
        tool = self._domain.tools[call["name"]]
        if tool.writes != self._writes:
            raise TypeError(f"find() only reads and act() only writes, so {tool.name} is in the wrong one.")
        try:
            return _as_json(tool.run(self._world, call["arguments"]))
        except ToolError as refusal:
            if self._past_refusals and not isinstance(refusal, MalformedCall):
                return _Refused(refusal)
            raise


class _Refused:
    """Stands for the result of a refused call. An agent would carry on until it needed that result."""

    def __init__(self, refusal: ToolError) -> None:
        self._refusal = refusal

    def __getitem__(self, key: str) -> Any:
        raise self._refusal


def _as_json(value: Any) -> Any:
    return orjson.loads(orjson.dumps(value))
