"""An episode's private view of a world: the shared replica, overlaid with the rows that it has written."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import duckdb

from ebench.errors import ToolError
from ebench.world.replica import Replica, quoted, select, staged, words_in
from ebench.world.rows import FrozenRow, Key, Row, RowChange, Rows
from ebench.world.schema import Table, Text


class World:
    """What tools, fillers and families read and write. Only `sql` costs a statement.

    A write that would break a key or a foreign key raises ToolError, as a product's database would refuse it.
    """

    def __init__(self, replica: Replica, user: Key = "", now: datetime | None = None) -> None:
        self.replica, self.schema = replica, replica.schema
        self.user = user
        self.now = now or replica.now
        self.touched: dict[str, dict[Key, Row | None]] = {}
        """Per table, the present state of each row ever written; None once deleted."""
        self.statements: dict[tuple[Any, ...], RowChange] = {}
        self.ever_changed: set[tuple[str, Key]] = set()
        """The rows that some call left changed, whatever became of them later."""
        self._presets: dict[tuple[str, Key], Row | None] = {}
        self._written: dict[str, Rows] = {}
        self._serials: dict[str, int] = {}
        self._undo: list[tuple[str, Key, Row | None]] | None = None
        self._read_only = False
        self._stale: set[str] = set()
        self._cursor: duckdb.DuckDBPyConnection | None = None

    def get(self, table: str, /, *key: Any) -> Row:
        """The row with this key. If there is none, the agent is told so."""
        row = self._row(table, key[0] if len(key) == 1 else key)
        if row is None:
            raise ToolError(f"Not found in {table}: {', '.join(map(str, key))}.")
        return row

    def where(self, table: str, /, **equal: Any) -> list[Row]:
        """The rows whose columns equal these values, in key order. So any sort of them is a total order."""
        shared = self.replica.rows(table).matching(equal)
        if not (touched := self.touched.get(table)):
            return list(shared.values())
        rows = {key: row for key, row in shared.items() if key not in touched}
        rows.update(self._written[table].matching(equal))
        return [rows[key] for key in sorted(rows)]

    def first(self, table: str, /, **equal: Any) -> Row | None:
        return next(iter(self.where(table, **equal)), None)

    def sql(self, query: str, /, **values: Any) -> list[Row]:
        """Runs a SELECT that sees this view's writes. `$user`, `$now` and `$name` for each value are bound."""
        for table in [name for name in self._stale if name.lower() in words_in(query)]:
            self._shadow(self.schema.tables[table])
        cursor = self._cursor or self.replica.database
        return select(cursor, query, {"user": self.user, "now": self.now, **values})

    def column(self, query: str, /, **values: Any) -> list[Any]:
        """The first column of a SELECT."""
        return [next(iter(row.values())) for row in self.sql(query, **values)]

    def insert(self, table: str, /, **values: Any) -> Row:
        """Adds a row. Its `Id` is generated, and columns left out take their defaults."""
        spec = self.schema.tables[table]
        if spec.id_column and spec.id_column not in values:
            self._serials[table] = (self._serials.get(table) or self.replica.last_serial(spec)) + 1
            values[spec.id_column] = spec.id_numbered(self._serials[table])
        values = {name: column.default for name, column in spec.columns.items()} | values
        row = FrozenRow(self._checked(spec, values))
        if self._row(table, spec.key_of(row)) is not None:
            raise _duplicate(spec, spec.key, row)
        return self._write(spec, row)

    def update(self, table: str, row: Row, /, **values: Any) -> Row:
        """Changes columns of the row that has `row`'s key, and returns it as it now is."""
        spec = self.schema.tables[table]
        if not values.keys().isdisjoint(spec.key):
            raise TypeError(f"The key of a row in {table} cannot change. Delete it and insert another.")
        current = self.get(table, *(row[name] for name in spec.key))
        return self._write(spec, FrozenRow({**current, **self._checked(spec, values)}))

    def delete(self, table: str, row: Row, /) -> None:
        spec = self.schema.tables[table]
        key = spec.key_of(self.get(table, *(row[name] for name in spec.key)))
        self._put(table, key, None)
        for child, column in self.schema.children[table]:
            while (dependent := self.first(child.name, **{column: key})) is not None:
                if not child.refs[column].cascade:
                    raise ToolError(f"{key} cannot be deleted while rows in {child.name} refer to it.")
                self.delete(child.name, dependent)

    def state(self, table: str, key: dict[str, Any], values: dict[str, Any] | None) -> None:
        """Records something that the agent has said, or with None withdraws it."""
        self.statements.pop((table, *key.values()), None)
        if values is not None:
            self.statements[table, *key.values()] = RowChange(table=table, op="insert", key=key, after=values)

    def preset(self, table: Table, key: Key, row: Row | None) -> None:
        """Sets a row up before the episode, unchecked. It is then no part of the episode's change."""
        self._presets[table.name, key] = row = None if row is None else FrozenRow(row)
        self._put(table.name, key, row)
        if table.id_column:
            last = self._serials.get(table.name) or self.replica.last_serial(table)
            self._serials[table.name] = max(last, table.serial_of(key))

    def original(self, table: str, key: Key) -> Row | None:
        """The row as it was when the episode began."""
        return self._presets.get((table, key), self.replica.rows(table).by_key.get(key))

    @contextmanager
    def atomic(self, *, writes: bool) -> Iterator[None]:
        """One tool call: if it raises, nothing that it wrote remains and no id is used up."""
        undo: list[tuple[str, Key, Row | None]] = []
        serials = self._serials.copy()
        self._undo, self._read_only = undo, not writes
        try:
            yield
        except BaseException:
            self._undo, self._serials = None, serials
            for table, key, row in reversed(undo):
                self._put(table, key, row)
            raise
        else:
            before = {(table, key): row for table, key, row in reversed(undo)}
            self.ever_changed.update(place for place, row in before.items() if self._row(*place) != row)
        finally:
            self._undo, self._read_only = None, False

    def _row(self, table: str, key: Key) -> Row | None:
        if table in self.touched and key in self.touched[table]:
            return self.touched[table][key]
        return self.replica.rows(table).by_key.get(key)

    def _checked(self, table: Table, values: dict[str, Any]) -> dict[str, Any]:
        types = self.schema.types[table.name]
        for name, value in values.items():
            if name not in types:
                raise TypeError(f"{table.name} has no column {name}.")
            column, wanted = table.columns[name], types[name].python
            if value is None and column.null:
                continue
            if wanted is float and type(value) is int:
                values[name] = float(value)
            elif type(value) is not wanted:
                raise TypeError(f"{table.name}.{name} takes {wanted.__name__}, not {value!r}.")
            elif type(value) is int and value.bit_length() > 63:
                raise ToolError(f"{name} is too large.")
            elif isinstance(column, Text) and column.choices and value not in column.choices:
                raise ToolError(f"{name} must be one of: {', '.join(column.choices)}.")
            elif name in table.refs:
                self.get(table.refs[name].table, value)
        return values

    def _write(self, table: Table, row: Row) -> Row:
        key = table.key_of(row)
        for columns in table.unique:
            equal = {name: row[name] for name in columns}
            others = [] if None in equal.values() else self.where(table.name, **equal)
            if any(table.key_of(other) != key for other in others):
                raise _duplicate(table, columns, row)
        self._put(table.name, key, row)
        return row

    def _put(self, table: str, key: Key, row: Row | None) -> None:
        if self._read_only:
            raise TypeError(f"A tool that reads wrote to {table}. Mark it @tool(writes=True).")
        if self._undo is not None:
            self._undo.append((table, key, self._row(table, key)))
        if table not in self.touched:
            self.touched[table], self._written[table] = {}, Rows({})
        self.touched[table][key] = row
        self._written[table].put(key, row)
        self._stale.add(table)

    def _shadow(self, table: Table) -> None:
        """Hides the shared table behind a TEMP table, private to this view's cursor, that has its writes."""
        cursor = self._cursor = self._cursor or self.replica.database.cursor()
        shared = self.replica.rows(table.name).by_key
        touched = [
            {**(row or shared[key]), "_kept": row is not None}
            for key, row in self.touched[table.name].items()
            if row or key in shared
        ]
        typed = ", ".join(f'"{name}"::{kind.sql}' for name, kind in self.schema.types[table.name].items())
        without = f"ANTI JOIN _touched USING ({quoted(table.key)})" if touched and shared else ""
        with staged(cursor, "_touched", [*table.columns, "_kept"], touched):
            cursor.execute(
                f'CREATE OR REPLACE TEMP TABLE "{table.name}" AS FROM memory.main."{table.name}" {without} '
                f"UNION ALL SELECT {typed} FROM _touched WHERE _kept"
            )
        self._stale.discard(table.name)


def _duplicate(table: Table, columns: tuple[str, ...], row: Row) -> ToolError:
    return ToolError(f"Already in {table.name}: {', '.join(f'{name} {row[name]}' for name in columns)}.")
