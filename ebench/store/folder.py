"""Reading a run folder. It is safe at any time, also while a sweep writes to it."""

import glob
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import duckdb
from pydantic import ValidationError

from ebench.episode.turn import Turn
from ebench.errors import UserError, field_problems
from ebench.store.manifest import Manifest
from ebench.store.tables import SCHEMAS, EpisodeKey, turn_from
from ebench.tasks.task import Task, read_tasks

KEY_COLUMNS = ", ".join(EpisodeKey._fields)


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def exists(self) -> bool:
        return (self.path / "run.json").is_file()

    def manifest(self) -> Manifest:
        if not self.exists():
            raise UserError(f"{self.path} is not a run folder: it has no run.json.")
        try:
            return Manifest.model_validate_json((self.path / "run.json").read_text("utf-8-sig"))
        except ValidationError as error:
            newer = any(problem["loc"] == ("format",) for problem in error.errors())
            cause = "a newer ebench wrote it" if newer else field_problems(error)
            raise UserError(f"{self.path / 'run.json'} cannot be read: {cause}.") from None

    def tasks(self) -> list[Task]:
        """The run's own copy of its tasks, so that it can be reported on without the task sets."""
        return [task for path in sorted(self.path.glob("tasks/*/*.jsonl")) for task in read_tasks(path)]

    def parts(self, table: str) -> list[Path]:
        return sorted((self.path / table).glob("part-*.parquet"))

    def relation(self, database: duckdb.DuckDBPyConnection, table: str) -> duckdb.DuckDBPyRelation:
        """`turns`, `errors` or `episodes`."""
        return _read(database, table, self.parts(table))

    def unfinished_turns(self, database: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyRelation:
        """The turns of episodes with no verdict yet. Only the parts that hold some are read whole."""
        graded, parts = self.relation(database, "episodes"), self.parts("turns")
        if parts:
            turns = _read(database, "turns", parts, filename=True)
            holders = turns.join(graded, KEY_COLUMNS, how="anti").select("filename").distinct()
            parts = [Path(name) for (name,) in holders.fetchall()]
        return _read(database, "turns", parts).join(graded, KEY_COLUMNS, how="anti")

    def connect(self) -> duckdb.DuckDBPyConnection:
        """A database in which the three tables are views."""
        database = duckdb.connect()
        try:
            for table in SCHEMAS:
                self.relation(database, table).create_view(table)
        except duckdb.Error as error:
            raise UserError(f"{self.path} has a damaged file: {str(error).splitlines()[0]}") from None
        return database


def _read(
    database: duckdb.DuckDBPyConnection, table: str, parts: list[Path], *, filename: bool = False
) -> duckdb.DuckDBPyRelation:
    if not parts:
        return database.from_arrow(SCHEMAS[table].empty_table())
    paths = [glob.escape(str(part)) for part in parts]
    return database.read_parquet(paths, union_by_name=True, hive_partitioning=False, filename=filename)


def transcripts(turns: duckdb.DuckDBPyRelation) -> Iterator[tuple[EpisodeKey, list[Turn]]]:
    """Rows of the turns table, gathered into episodes."""
    batches = turns.order(f"{KEY_COLUMNS}, turn").to_arrow_reader(1000)
    rows = (row for batch in batches for row in batch.to_pylist())
    for key, group in groupby(rows, itemgetter(*EpisodeKey._fields)):
        yield EpisodeKey(*key), [turn_from(row) for row in group]
