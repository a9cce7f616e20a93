"""One process's copy of a world: an in-memory DuckDB database that nothing writes to after loading."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import duckdb

from ebench.world.rows import FrozenRow, Row, Rows
from ebench.world.schema import Schema, Table


class Replica:
    def __init__(self, schema: Schema, now: datetime, files: Mapping[str, Path] | None = None) -> None:
        """Loads each table from its Parquet file, or starts empty."""
        self.schema, self.now = schema, now
        self.database = duckdb.connect(config={"threads": 1, "python_enable_replacements": False})
        for table in schema.order:
            columns = ", ".join(f'"{name}" {kind.sql}' for name, kind in schema.types[table.name].items())
            self.database.execute(f'CREATE TABLE "{table.name}" ({columns})')
            if files:
                load = f'INSERT INTO "{table.name}" SELECT {quoted(table.columns)} FROM read_parquet(?)'
                self.database.execute(load, [str(files[table.name])])
        self.database.execute("SET enable_external_access = false")
        self._rows: dict[str, Rows] = {}
        self._serials: dict[str, int] = {}

    def rows(self, name: str) -> Rows:
        """The table's rows in key order, read out of DuckDB on first use."""
        if name not in self._rows:
            table = self.schema.tables[name]
            rows = (FrozenRow(zip(table.columns, values, strict=True)) for values in self._values(table))
            self._rows[name] = Rows({table.key_of(row): row for row in rows})
        return self._rows[name]

    def last_serial(self, table: Table) -> int:
        if table.name not in self._serials:
            self._serials[table.name] = max(map(table.serial_of, self.rows(table.name).by_key), default=0)
        return self._serials[table.name]

    def size(self) -> int:
        counts = " + ".join(f'(SELECT count(*) FROM "{name}")' for name in self.schema.tables)
        return int(self.database.execute(f"SELECT {counts}").fetchall()[0][0])

    @cached_property
    def hash(self) -> str:
        """Taken over the rows, so that it doesn't depend on how a library wrote the files."""
        digest = hashlib.sha256()
        for name, table in sorted(self.schema.tables.items()):
            digest.update(json.dumps([name, list(table.columns), self._values(table)], default=str).encode())
        return digest.hexdigest()[:16]

    def _values(self, table: Table) -> list[tuple[Any, ...]]:
        return self.database.execute(f'FROM "{table.name}" ORDER BY {quoted(table.key)}').fetchall()


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def select(cursor: duckdb.DuckDBPyConnection, query: str, values: Mapping[str, Any]) -> list[Row]:
    """Runs one SELECT, binding the `$names` that it uses."""
    cursor.execute(query, {name: values[name] for name in _parameters(query)})
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


@lru_cache(maxsize=4096)
def _parameters(query: str) -> set[str]:
    statements = duckdb.extract_statements(query)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise TypeError("world.sql() runs one SELECT. Write with insert(), update() and delete().")
    return set(statements[0].named_parameters)


@lru_cache(maxsize=4096)
def words_in(query: str) -> frozenset[str]:
    """A cheap superset of the tables that a query reads."""
    return frozenset(re.findall(r"\w+", query.lower()))


@contextmanager
def staged(
    cursor: duckdb.DuckDBPyConnection, name: str, columns: Iterable[str], rows: Collection[Row]
) -> Iterator[None]:
    """Shows Python rows to SQL under `name`. Arrow is a hundred times faster here than INSERT."""
    import pyarrow as pa

    cursor.register(name, pa.table({column: [row[column] for row in rows] for column in columns}))
    try:
        yield
    finally:
        cursor.unregister(name)
