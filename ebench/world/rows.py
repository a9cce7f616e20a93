"""Rows held in Python, so that a lookup costs no SQL statement."""

from collections.abc import Callable, Mapping
from operator import itemgetter
from typing import Any, Literal, NoReturn, NotRequired

from typing_extensions import TypedDict

Row = Mapping[str, Any]
Key = Any
"""A row's key: a value, or a tuple of values for a key of several columns."""


class RowChange(TypedDict):
    """Values are as in JSON. An update holds only the columns that changed."""

    table: str
    op: Literal["insert", "update", "delete"]
    key: dict[str, Any]
    before: NotRequired[dict[str, Any]]
    after: NotRequired[dict[str, Any]]


class FrozenRow(dict[str, Any]):
    """Episodes share rows, so an assignment to one would leak between them."""

    __slots__ = ()

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("Rows are read-only. Use world.update(), or build a new dict with {**row}.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


class Rows:
    """Rows by key, with a hash index for each set of columns that has been searched."""

    def __init__(self, by_key: dict[Key, Row]) -> None:
        self.by_key = by_key
        self._indexes: dict[tuple[str, ...], tuple[Callable[[Row], Any], dict[Any, dict[Key, Row]]]] = {}

    def matching(self, equal: Row) -> Mapping[Key, Row]:
        if not equal:
            return self.by_key
        columns = tuple(equal)
        if columns not in self._indexes:
            values_of = itemgetter(*columns)
            groups: dict[Any, dict[Key, Row]] = {}
            for key, row in self.by_key.items():
                groups.setdefault(values_of(row), {})[key] = row
            self._indexes[columns] = values_of, groups
        indexed_values, index = self._indexes[columns]
        return index.get(indexed_values(equal), {})

    def put(self, key: Key, row: Row | None) -> None:
        """Stores the row, or with None removes what the key held."""
        if (old := self.by_key.pop(key, None)) is not None:
            for values_of, index in self._indexes.values():
                del index[values_of(old)][key]
        if row is not None:
            self.by_key[key] = row
            for values_of, index in self._indexes.values():
                index.setdefault(values_of(row), {})[key] = row
