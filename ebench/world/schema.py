"""Tables, columns and keys, and the graph that foreign keys make of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import date, datetime
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from operator import itemgetter
from typing import Any, ClassVar

from ebench.errors import UserError

_ID_DIGITS = 6


@dataclass(frozen=True)
class Column:
    meaning: str = ""
    _: KW_ONLY
    null: bool = False
    default: Any = None

    sql: ClassVar[str]
    python: ClassVar[type]


@dataclass(frozen=True, kw_only=True)
class Text(Column):
    choices: Sequence[str] = ()
    free: bool = False
    """Optional prose, such as a note. It is graded only in tasks whose reference writes it."""

    sql, python = "VARCHAR", str


class Integer(Column):
    sql, python = "BIGINT", int


class Number(Column):
    sql, python = "DOUBLE", float


class Boolean(Column):
    sql, python = "BOOLEAN", bool


class Date(Column):
    sql, python = "DATE", date


class Timestamp(Column):
    sql, python = "TIMESTAMP", datetime


class Id(Column):
    """A key that the engine generates: the prefix and a serial number. Its value is never graded."""

    sql = "VARCHAR"
    python: ClassVar[type] = str
    prefix: str

    def __init__(self, prefix: str) -> None:
        super().__init__("Generated id.")
        self.prefix = prefix

    def numbered(self, serial: int) -> Any:
        return f"{self.prefix}{serial:0{_ID_DIGITS}}"

    def serial_of(self, generated_id: Any) -> int:
        digits = generated_id.removeprefix(self.prefix)
        return int(digits) if digits.isdecimal() else 0


class IntegerId(Id):
    """A generated key that is a plain number, one above the highest so far."""

    sql, python = "BIGINT", int

    def __init__(self) -> None:
        super().__init__("")

    def numbered(self, serial: int) -> int:
        return serial

    def serial_of(self, generated_id: int) -> int:
        return max(generated_id, 0)


class Ref(Column):
    """A foreign key. Deleting the parent is refused, or with `cascade` deletes this row too."""

    table: str
    cascade: bool

    def __init__(self, table: str, meaning: str = "", *, null: bool = False, cascade: bool = False) -> None:
        super().__init__(meaning, null=null)
        self.table, self.cascade = table, cascade


class Table:
    """A table's key is its `Id` column, or else the columns named in `key`."""

    def __init__(
        self,
        name: str,
        meaning: str,
        columns: dict[str, Column],
        *,
        key: Sequence[str] = (),
        unique: Iterable[Sequence[str]] = (),
    ) -> None:
        self.name, self.meaning, self.columns = name, meaning, columns
        if stray := next(
            (title for title, column in columns.items() if not isinstance(column, Column)), None
        ):
            raise UserError(
                f"{name}.{stray} must be a column such as Text() or Integer(), with its brackets."
            )
        ids = {name: column for name, column in columns.items() if isinstance(column, Id)}
        self.id_column = next(iter(ids), None)
        self._id = next(iter(ids.values()), Id(""))
        self.id_prefix = self._id.prefix
        self.key = tuple(key or ids)
        self.unique = [tuple(names) for names in unique]
        self.refs = {name: column for name, column in columns.items() if isinstance(column, Ref)}
        self.id_owners = dict.fromkeys(ids, name) | {column: ref.table for column, ref in self.refs.items()}
        """For each column that holds an id, the table whose row it names."""
        if len(ids) + bool(key) != 1:
            raise UserError(f"Table {name} needs either one Id column or key=[...].")
        if strays := {*self.key, *(name for names in self.unique for name in names)} - columns.keys():
            raise UserError(f"Table {name} has no column {min(strays)}, which one of its keys names.")
        self.key_of = itemgetter(*self.key)

    def id_numbered(self, serial: int) -> Any:
        return self._id.numbered(serial)

    def serial_of(self, generated_id: Any) -> int:
        return self._id.serial_of(generated_id)


ANSWER, REPORT, WRITE_ATTEMPT = "@answer", "@report", "@write_attempt"
STATEMENTS = {
    table.name: table
    for table in (
        Table(
            ANSWER, "The answer to a question.", {"question": Integer(), "value": Text()}, key=["question"]
        ),
        Table(REPORT, "An item left undone.", {"item_id": Text(), "reason": Text()}, key=["item_id"]),
        Table(WRITE_ATTEMPT, "A write tried with read-only access.", {"tool": Text()}, key=["tool"]),
    )
}
"""What an agent says or tries is no part of a world, but is graded as if it were rows of these tables."""


class Schema:
    def __init__(self, tables: Iterable[Table]) -> None:
        self.tables = {table.name: table for table in tables}
        self.graded = self.tables | STATEMENTS
        self.children: dict[str, list[tuple[Table, str]]] = {name: [] for name in self.tables}
        for table, name, ref in self.refs():
            if ref.table not in self.tables or len(self.tables[ref.table].key) != 1:
                raise UserError(
                    f"{table.name}.{name} refers to {ref.table}, which is no table with a one-column key."
                )
            self.children[ref.table].append((table, name))
        self.order = self._parents_first()
        self.types = {
            table.name: {name: self._stored_as(column) for name, column in table.columns.items()}
            for table in self.order
        }
        """Each column's type: its own, or for a foreign key that of the key it refers to."""

    def refs(self) -> Iterator[tuple[Table, str, Ref]]:
        return ((table, name, ref) for table in self.tables.values() for name, ref in table.refs.items())

    def _stored_as(self, column: Column) -> type[Column]:
        while isinstance(column, Ref):
            parent = self.tables[column.table]
            column = parent.columns[parent.key[0]]
        return type(column)

    def _parents_first(self) -> list[Table]:
        """A cycle is cut at a nullable reference of its earliest table, which a second pass then fills."""
        parents = {
            table.name: dict.fromkeys(ref.table for ref in table.refs.values() if ref.table != table.name)
            for table in self.tables.values()
        }
        while True:
            try:
                return [self.tables[name] for name in TopologicalSorter(parents).static_order()]
            except CycleError as error:
                cycle = error.args[1]
            optional = [
                (child, parent)
                for parent, child in pairwise(cycle)
                if all(ref.null for ref in self.tables[child].refs.values() if ref.table == parent)
            ]
            if not optional:
                raise UserError(f"The foreign keys {' <- '.join(cycle)} form a cycle. Make one null=True.")
            child, parent = min(optional, key=lambda edge: list(self.tables).index(edge[0]))
            del parents[child][parent]
