"""Reading a run folder. It is safe at any time, also while a sweep writes to it."""

import glob
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import ValidationError

from ebench.episode.turn import Turn
from ebench.errors import UserError, file_problems
from ebench.files import read_text
from ebench.store.bucket import Bucket
from ebench.store.manifest import Manifest
from ebench.store.spending import SPENDING, Spending
from ebench.store.tables import SCHEMAS, EpisodeKey, turn_from
from ebench.tasks.sets import read_tasks
from ebench.tasks.task import Task

KEY_COLUMNS = ", ".join(EpisodeKey._fields)


@dataclass(frozen=True)
class RunFolder:
    path: Path
    bucket: Bucket | None = field(default=None, compare=False)
    """Where the run really is, if `path` is only its mirror."""

    def __str__(self) -> str:
        return str(self.bucket or self.path)

    def exists(self) -> bool:
        return (self.path / "run.json").is_file()

    def is_empty(self) -> bool:
        with self.connect() as database:
            return not self.exists() and not database.sql("FROM turns LIMIT 1").fetchall()

    def manifest(self) -> Manifest:
        if not self.exists():
            raise UserError(f"{self} is not a run folder: it has no run.json.")
        try:
            return Manifest.model_validate_json((self.path / "run.json").read_text("utf-8-sig"))
        except ValidationError as error:
            raise UserError(f"{self.path / 'run.json'} cannot be read: {file_problems(error)}.") from None

    def tasks(self) -> list[Task]:
        """The run's own copy of its tasks, so that it can be reported on without the task sets."""
        return [task for path in sorted(self.path.glob("tasks/*/*.jsonl")) for task in read_tasks(path)]

    def tasks_with(self, added: Iterable[Task]) -> tuple[list[Task], list[str]]:
        """The run's tasks and these, and a conflict for each of these that the run holds in another version."""
        tasks: dict[tuple[str, str, str], Task] = {}
        conflicts = []
        for task in [*self.tasks(), *added]:
            first = tasks.setdefault((task.domain, task.suite, task.id), task)
            if first is not task and first.content_hash() != task.content_hash():
                conflicts.append(f"another version of the task {task.id}")
        return list(tasks.values()), conflicts

    def parts(self, table: str) -> list[Path]:
        parts = sorted((self.path / table).glob("part-*.parquet"))
        if stray := next((part for part in parts if not re.fullmatch(r"part-\d+", part.stem)), None):
            raise UserError(f"{stray} is not one of the run's files, and would be counted. Move it away.")
        return parts

    def relation(self, database: duckdb.DuckDBPyConnection, table: str) -> duckdb.DuckDBPyRelation:
        """`turns`, `errors` or `episodes`, as it is now. Ask for episodes first to have all their turns."""
        return read_parts(database, table, self.parts(table))

    def unfinished_turns(self, database: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyRelation:
        """The turns of episodes with no verdict yet. Only the parts that hold some are read whole."""
        graded, parts = self.relation(database, "episodes"), self.parts("turns")
        if full := parts[:-1]:
            turns = _read_full(database, full, filename=True)
            holders = turns.join(graded, KEY_COLUMNS, how="anti").select("filename").distinct()
            parts = [Path(name) for (name,) in holders.fetchall()] + parts[-1:]
        return read_parts(database, "turns", parts).join(graded, KEY_COLUMNS, how="anti")

    def spent_usd(self) -> float:
        """What the budget has counted, over all launches."""
        charges = "SELECT charged_usd FROM turns UNION ALL SELECT charged_usd FROM errors"
        with self.connect() as database:
            charged = database.sql(f"SELECT coalesce(sum(charged_usd), 0) FROM ({charges})").fetchall()[0][0]
        return float(charged) + self.manifest().preflight_usd + self.unrecorded_usd()

    def unrecorded_usd(self) -> float:
        path = self.path / SPENDING
        try:
            return Spending.model_validate_json(read_text(path)).unrecorded_usd if path.exists() else 0
        except ValidationError as error:
            raise UserError(f"{path} cannot be read: {file_problems(error)}.") from None

    def connect(self) -> duckdb.DuckDBPyConnection:
        """A database in which the three tables are views."""
        database = duckdb.connect()
        try:
            for table in reversed(SCHEMAS):
                self.relation(database, table).create_view(table)
        except duckdb.Error as error:
            raise UserError(f"{self} has a damaged file: {str(error).splitlines()[0]}") from None
        return database


def run_folder(location: str | Path) -> RunFolder:
    """The run at a path or at s3://bucket/name. One in a bucket is first copied to a local mirror."""
    folder = folder_at(location, writing=False)
    if folder.bucket:
        folder.bucket.pull()
    return folder


def folder_at(location: str | Path, *, writing: bool = True) -> RunFolder:
    """Leaves a mirror as it is, for a writer, which must take the lock first."""
    # A Path keeps only one slash of the two.
    if not re.match(r"\w{2,}://|(?i:s3):/", str(location)):
        return RunFolder(Path(location).expanduser())
    bucket = Bucket(str(location), writing=writing)
    return RunFolder(bucket.mirror, bucket)


def _read_newest(database: duckdb.DuckDBPyConnection, part: Path) -> duckdb.DuckDBPyRelation:
    """For a part that may still grow. DuckDB would open it once for its footer and again for its rows."""
    try:
        rows = pq.ParquetFile(pa.BufferReader(part.read_bytes())).read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"The run has a damaged file, {part}: {error}") from None
    return database.from_arrow(rows)


def read_parts(database: duckdb.DuckDBPyConnection, table: str, parts: list[Path]) -> duckdb.DuckDBPyRelation:
    schema = SCHEMAS[table]
    relation = database.from_arrow(schema.empty_table())
    if not parts:
        return relation
    newest = _read_newest(database, parts[-1])
    for piece in [*([_read_full(database, parts[:-1])] if parts[:-1] else []), newest]:
        # A column that came after the part was written is null.
        columns = (f'"{name}"' if name in piece.columns else f'NULL AS "{name}"' for name in schema.names)
        relation = relation.union(piece.select(", ".join(columns)))
    return relation


def _read_full(
    database: duckdb.DuckDBPyConnection, parts: list[Path], *, filename: bool = False
) -> duckdb.DuckDBPyRelation:
    paths = [glob.escape(str(part)) for part in parts]
    return database.read_parquet(paths, union_by_name=True, hive_partitioning=False, filename=filename)


def transcripts(turns: duckdb.DuckDBPyRelation) -> Iterator[tuple[EpisodeKey, list[Turn]]]:
    """Rows of the turns table, gathered into episodes."""
    batches = turns.order(f"{KEY_COLUMNS}, turn").to_arrow_reader(1000)
    rows = (row for batch in batches for row in batch.to_pylist())
    for key, group in groupby(rows, itemgetter(*EpisodeKey._fields)):
        yield EpisodeKey(*key), [turn_from(row) for row in group]
