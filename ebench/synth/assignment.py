"""Work for a model that is not a benchmark task, in the shape of one, so that a launch can run it."""

from typing import Any, ClassVar

from ebench.episode.toolbox import Toolbox
from ebench.tasks.task import ReferenceCall, Task
from ebench.world.change import Change, RowChange
from ebench.world.domain import Domain
from ebench.world.replica import Replica
from ebench.world.schema import ANSWER, Column, Id, Ref, Schema, Table, Text

_HANDED_IN = RowChange(table=ANSWER, op="insert", key={"question": 0}, after={"value": "handed in"})


def assignment(
    domain: Domain, replica: Replica, name: str, user: str | int, text: str, **params: Any
) -> Task:
    """Its reference calls no tool of any product, so an ordinary sweep refuses to load it."""
    return Task(
        id=name,
        domain=domain.name,
        suite="assignments",
        family="assignment",
        world=replica.hash,
        user=user,
        now=replica.now,
        request=text,
        params=params,
        expected=[_HANDED_IN],
        reference=[[ReferenceCall(name="@hand_in", arguments={})]],
    )


class AssignmentToolbox(Toolbox):
    """An episode passes if its work was handed in. The work itself is read by replaying its turns."""

    prompt: ClassVar[str]

    def is_handed_in(self) -> bool:
        raise NotImplementedError

    def change(self) -> Change:
        return [_HANDED_IN] if self.is_handed_in() else []

    def measures(self) -> dict[str, Any]:
        return {}


def described(schema: Schema) -> str:
    return "The database:\n" + "\n".join(_table(schema, table) for table in schema.order)


def _table(schema: Schema, table: Table) -> str:
    keys = [f"Key: {', '.join(table.key)}.", *(f"Unique: {', '.join(names)}." for names in table.unique)]
    types = schema.types[table.name]
    columns = (f"  {name} {types[name].sql}{_notes(column)}" for name, column in table.columns.items())
    return "\n".join([f"{table.name}: {table.meaning} {' '.join(keys)}", *columns])


def _notes(column: Column) -> str:
    notes = [
        "generated" if isinstance(column, Id) else column.meaning.removesuffix("."),
        isinstance(column, Ref) and f"refers to {column.table}",
        isinstance(column, Text) and column.choices and f"one of {', '.join(column.choices)}",
        column.null and "may be null",
        column.default is not None and f"default {column.default}",
    ]
    return (
        f" ({said})" if (said := "; ".join(note for note in notes if isinstance(note, str) and note)) else ""
    )
