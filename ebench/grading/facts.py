"""A change as the grader sees it: one hashable fact per row, with generated ids marked as such."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from ebench.world.change import Change, RowChange
from ebench.world.schema import Schema, Table, Text


class NewId(NamedTuple):
    """The id of a row that the change itself inserted. Only what it connects matters."""

    table: str
    value: str


class Fact(NamedTuple):
    table: str
    op: str
    fields: tuple[tuple[str, Any], ...]

    def new_ids(self) -> list[NewId]:
        return [value for _, value in self.fields if type(value) is NewId]

    def renamed(self, name_of: Callable[[NewId], Any]) -> "Fact":
        fields = tuple(
            (name, name_of(value) if type(value) is NewId else value) for name, value in self.fields
        )
        return Fact(self.table, self.op, fields)


def facts_of(schema: Schema, change: Change, open_fields: Collection[str]) -> list[Fact]:
    """`open_fields` names, as `table.column`, the values that the request leaves to the agent."""
    inserted = {
        (row["table"], row["key"][column])
        for row in change
        if row["op"] == "insert" and (column := schema.graded[row["table"]].id_column)
    }
    rows = [(row, schema.graded[row["table"]], row["key"] | row.get("after", {})) for row in change]
    referred_to = inserted and inserted & {
        (ref.table, values.get(name)) for _, table, values in rows for name, ref in table.refs.items()
    }
    facts = []
    for row, table, values in rows:
        fields: list[tuple[str, Any]] = []
        for name, value in sorted(values.items()):
            identity = (table.id_owners.get(name, ""), value)
            if (
                open_fields
                and f"{table.name}.{name}" in open_fields
                and not _overwrites_prose(table, row, name)
            ):
                continue
            if identity in referred_to:
                fields.append((name, NewId(*identity)))
            elif identity not in inserted:
                fields.append((name, int(value) if type(value) is float and value.is_integer() else value))
        facts.append(Fact(table.name, row["op"], tuple(fields)))
    return facts


def _overwrites_prose(table: Table, row: RowChange, name: str) -> bool:
    """The agent may add a note that nobody asked for, but not destroy one that was there."""
    column = table.columns.get(name)
    return isinstance(column, Text) and column.free and bool(row.get("before", {}).get(name))
