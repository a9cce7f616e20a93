"""One table of a user's data as text, from a CSV file, a Parquet file or a DuckDB file."""

import csv
import glob
import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import duckdb

from ebench.errors import UserError
from ebench.files import read_text

MAX_ROWS = 2_000_000
_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 20
_NULLS = ("", "NULL", "null", "\\N")
_NO_EXTENSIONS: dict[str, str | bool | int | float | list[str]] = {"autoinstall_known_extensions": False}


@dataclass
class Sheet:
    source: str
    header: Sequence[str]
    rows: dict[int, Sequence[str | None]]
    """By line in a CSV file, and otherwise by position."""
    unit: str = "line"
    numeric: Collection[int] = ()
    """The positions of columns that were stored as numbers, and so have a decimal point."""

    def place(self, number: int) -> str:
        return f"{self.source}, {self.unit} {number}"


def plain_name(name: str) -> str:
    """ "Ticket ID", "ticketId" and "ticket_id" are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def read_sheet(source: Path, table: str, columns: Collection[str]) -> Sheet:
    try:
        return _in_folder(source, table, columns) if source.is_dir() else _in_database(source, table)
    except duckdb.Error as error:
        raise UserError(f"Cannot read {table} from {source}: {str(error).splitlines()[0]}") from None


def _in_folder(folder: Path, table: str, columns: Collection[str]) -> Sheet:
    files = [
        path
        for path in sorted(folder.iterdir())
        if plain_name(path.stem) == plain_name(table) and path.suffix.lower() in (".csv", ".tsv", ".parquet")
    ]
    if not files:
        raise UserError(f"{folder} has no {table}.csv or {table}.parquet. An empty table needs its header.")
    if len(files) > 1:
        raise UserError(f"Both {files[0]} and {files[1]} hold the table {table}. Keep one.")
    if files[0].suffix.lower() != ".parquet":
        return _in_csv(files[0], columns)
    with duckdb.connect(config=_NO_EXTENSIONS) as database:
        rows = database.read_parquet(glob.escape(str(files[0])), hive_partitioning=False)
        return _as_text(database, str(files[0]), rows)


def _in_database(path: Path, table: str) -> Sheet:
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    if path.suffix.lower() in (".csv", ".tsv", ".parquet"):
        raise UserError(f"Give the folder that holds one file per table, not {path}.")
    with duckdb.connect(path, read_only=True, config=_NO_EXTENSIONS) as database:
        names = [name for (name,) in database.sql("SHOW TABLES").fetchall()]
        alike = (
            [table] if table in names else [name for name in names if plain_name(name) == plain_name(table)]
        )
        if len(alike) != 1:
            raise UserError(f"{path} needs one table or view named {table}. It has: {', '.join(names)}.")
        quoted = alike[0].replace('"', '""')
        return _as_text(database, f"{path}, table {alike[0]}", database.sql(f'FROM "{quoted}"'))


def _as_text(database: duckdb.DuckDBPyConnection, source: str, rows: duckdb.DuckDBPyRelation) -> Sheet:
    database.execute("SET TimeZone = 'UTC'")
    _refuse_above_limit(source, len(rows))
    numeric = [at for at, kind in enumerate(rows.types) if kind.id in ("decimal", "double", "float")]
    texts = rows.select("COLUMNS(*)::VARCHAR").fetchall()
    return Sheet(source, rows.columns, dict(enumerate(texts, 1)), "row", numeric)


def _in_csv(path: Path, columns: Collection[str]) -> Sheet:
    """The header is the early line that names most of the table's columns, and its separator is the file's."""
    # DuckDB's reader cannot tell which line a row came from.
    lines = io.StringIO(read_text(path)).readlines()
    csv.field_size_limit(2**31 - 1)
    wanted = set(map(plain_name, columns))

    def names_found(choice: tuple[int, str]) -> int:
        return len(wanted & set(map(plain_name, lines[choice[0]].split(choice[1]))))

    choices = [(at, mark) for at in range(min(len(lines), _LINES_ABOVE_HEADER)) for mark in _SEPARATORS]
    if not any(map(names_found, choices)):
        raise UserError(f"{path} has no header line with the columns {', '.join(columns)}.")
    start, separator = max(choices, key=names_found)
    records = _records(path, lines, start, separator)
    sheet = Sheet(str(path), next(records)[1], {})
    for number, cells in islice(records, MAX_ROWS + 1):
        if len(cells) < len(sheet.header) or any(cells[len(sheet.header) :]):
            raise UserError(
                f"{sheet.place(number)} has {len(cells)} field(s), and the header has {len(sheet.header)}."
            )
        if cells != sheet.header:
            sheet.rows[number] = [None if cell in _NULLS else cell for cell in cells]
    _refuse_above_limit(sheet.source, len(sheet.rows))
    return sheet


def _records(path: Path, lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    number = start + 1
    try:
        for record in reader:
            if any(cells := [cell.strip() for cell in record]):
                yield number, cells
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{path}, line {number}: its quotes don't pair up ({error}).") from None


def _refuse_above_limit(source: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise UserError(
            f"{source} has over {MAX_ROWS:,} rows. Every worker holds the world, so take a sample."
        )
