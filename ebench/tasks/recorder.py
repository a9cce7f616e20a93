"""A family's access to the public tools. Its calls, grouped into turns, become the task's reference."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import orjson

from ebench.errors import MalformedCall, ToolError
from ebench.tasks.stage import Stage
from ebench.tasks.statements import Reason
from ebench.tasks.task import Reference, ReferenceCall

Arguments = Mapping[str, Any]


class Tools:
    """Results are JSON values, exactly as an agent reads them. Each method takes as few turns as it can."""

    def __init__(
        self,
        stage: Stage,
        *,
        writes: bool,
        first_pages: bool = False,
        past_refusals: bool = False,
        reorder: Callable[[list[Any]], None] = lambda items: None,
    ) -> None:
        self.user, self.now = stage.world.user, stage.world.now
        self.turns: Reference = []
        self._stage, self._writes = stage, writes
        self._first_pages, self._past_refusals, self._reorder = first_pages, past_refusals, reorder

    def call(self, name: str, /, **arguments: Any) -> Any:
        return self.each(name, [arguments])[0]

    def each(self, name: str, arguments: Iterable[Arguments]) -> list[Any]:
        """Calls one tool many times, in one turn."""
        return self.together((name, one) for one in arguments)

    def together(self, calls: Iterable[tuple[str, Arguments]]) -> list[Any]:
        """Makes calls that don't depend on each other, in one turn."""
        return self._turn(calls, self._past_refusals)

    def failures(self, name: str, argument: str, values: Iterable[Any], /, **shared: Any) -> list[Any]:
        """Calls a tool once for each value of an argument, and returns the values that got an error."""
        ordered = sorted(values)
        results = self._turn(((name, {argument: value, **shared}) for value in ordered), past_refusals=True)
        return [
            value for value, result in zip(ordered, results, strict=True) if isinstance(result, _NoResult)
        ]

    def report(self, reason: Reason, item_ids: Iterable[str]) -> None:
        self.each("report_not_done", [{"item_id": item_id, "reason": reason} for item_id in item_ids])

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

    def _turn(self, calls: Iterable[tuple[str, Arguments]], past_refusals: bool) -> list[Any]:
        turn = [ReferenceCall(name=name, arguments=_as_json(dict(arguments))) for name, arguments in calls]
        if turn:
            self.turns.append(turn)
        return [self._run(call, past_refusals) for call in turn]

    def _run(self, call: ReferenceCall, past_refusals: bool) -> Any:
        name = call["name"]
        if self._stage.tools[name].writes and not self._writes:
            raise TypeError(f"find() only reads, so it cannot call {name}.")
        try:
            return _as_json(self._stage.call(name, call["arguments"]))
        except ToolError as refusal:
            call["refused"] = True
            if past_refusals and not isinstance(refusal, MalformedCall):
                return _NoResult(refusal)
            raise


class _NoResult:
    """Stands for the result of a refused call. An agent would carry on until it needed that result."""

    def __init__(self, refusal: ToolError) -> None:
        self._refusal = refusal

    def __getitem__(self, key: str) -> Any:
        raise self._refusal


def _as_json(value: Any) -> Any:
    return orjson.loads(orjson.dumps(value))
