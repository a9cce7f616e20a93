"""Tells generated ids from other values, in a generator's calls and in a request."""

import re
from collections.abc import Iterator
from typing import Any

from ebench.world import World
from ebench.world.change import Change
from ebench.world.replica import Replica

_ANY_TABLE = ""
_ID_NAME = re.compile(r"(^|_)ids?$")
_YEARS = range(1900, 2100)


class ShownIds:
    """What the product's tools have shown so far. A number is an id or not by the name that it stands under."""

    def __init__(self, replica: Replica, users: str, user: str | int) -> None:
        self._replica = replica
        self._words, self._numbers = {str(user)}, {(users, str(user))}
        self._owners: dict[str, set[str]] = {"page": set(), "total": set()}
        for table in replica.schema.order:
            for name in table.columns:
                owner = replica.schema.tables.get(table.id_owners.get(name, ""))
                owners = self._owners.setdefault(name, set())
                if owner and owner.id_column:
                    owners.add(owner.name)

    def add(self, result: Any) -> None:
        """Takes a result as JSON values."""
        for name, value in _leaves("", result):
            if isinstance(value, str):
                self._words.update([value, *re.findall(r"[\w-]+", value)])
                self._numbers.update((_ANY_TABLE, number) for number in re.findall(r"#(\d+)", value))
            if str(value).isdecimal():
                unknown = name not in self._owners or _ID_NAME.search(name)
                owners = self._owners.get(name) or ([_ANY_TABLE] if unknown else [])
                self._numbers.update((owner, str(value)) for owner in owners)

    def missing_from(self, arguments: dict[str, Any]) -> Iterator[str]:
        """The ids among these arguments that no result has shown."""
        for name, value in (leaf for argument in arguments.items() for leaf in _leaves(*argument)):
            if not (word := str(value)).isdecimal():
                if word not in self._words and _is_text_id(self._replica, word):
                    yield word
            elif (tables := self._tables_named_by(name)) and not any(
                (table, word) in self._numbers for table in (*tables, _ANY_TABLE)
            ):
                yield f"{name} {word}"

    def _tables_named_by(self, argument: str) -> set[str]:
        for name in (argument, argument.removesuffix("s")):
            if name in self._owners:
                return self._owners[name]
        return set(self._replica.schema.tables) if _ID_NAME.search(argument) else set()


def id_in(request: str, world: World, change: Change) -> str | None:
    """Any text id, or the number of a row that the change mentions, unless it reads as an amount or a year."""
    for word in re.findall(r"[\w-]+", request):
        if not word.isdecimal() and _is_text_id(world.replica, word):
            return str(word)
    for table in (table for table in world.schema.order if table.id_column):
        numbers = set(map(str, keys_mentioned(world, change, table.name)))
        for label, number in re.findall(
            r"(?:([^\W\d]+)\.?\s+)?(?<![\w.,:/-])(\d{1,19})(?![.,:/-]?\w)", request
        ):
            noun = label.lower().removesuffix("s")
            is_labelled = noun in ("id", "no", "number") or (len(noun) > 2 and noun in table.name.lower())
            if number in numbers and (is_labelled or (len(number) > 3 and int(number) not in _YEARS)):
                return str(number)
    return None


def keys_mentioned(world: World, change: Change, table: str) -> list[Any]:
    """Of the table's rows that were there before the change."""
    keys = {
        value
        for row in change
        for column, value in (row.get("before", {}) | row.get("after", {}) | row["key"]).items()
        if world.schema.tables[row["table"]].id_owners.get(column) == table
    }
    return sorted(key for key in keys if world.original(table, key))


def _is_text_id(replica: Replica, word: str) -> bool:
    # Imported rows may have any text as their id, so the prefix says nothing.
    tables = (table for table in replica.schema.order if table.id_column)
    return any(word in replica.rows(table.name).by_key for table in tables)


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Each plain value, with the name of the field that holds it."""
    if isinstance(value, dict):
        for field, inner in value.items():
            yield from _leaves("", field)  # A result may be keyed by id.
            yield from _leaves(field, inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(name, inner)
    elif value is not None:
        yield name, value
