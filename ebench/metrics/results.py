"""Runs opened as one DuckDB database, in which each metric is worked out when it is first used."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from ebench.errors import UserError, unknown
from ebench.folders import BUNDLED
from ebench.metrics import inputs
from ebench.metrics.costs import prices_of, turn_costs
from ebench.metrics.merge import Run, merged
from ebench.metrics.public import REDACT_EPISODES
from ebench.store.folder import run_folder

ANALYSIS = BUNDLED / "analysis"
Row = dict[str, Any]


class Results:
    """`results["leaderboard"]` is a relation, and `results.sql(...)` may name any of `results.names`."""

    def __init__(self, runs: Sequence[Run], public: bool) -> None:
        self.runs, self.prices, self.public = runs, prices_of(runs), public
        self.database = duckdb.connect()
        self.database.execute("SET enable_progress_bar = false")
        self._pending = {path.stem: path.read_text("utf-8") for path in ANALYSIS.glob("metrics/*.sql")}
        self.names = sorted([*self._pending, "models", "tasks", "plan", "turns", "errors"])
        self.database.execute((ANALYSIS / "macros.sql").read_text("utf-8"))
        with self.reading_files():
            inputs.load(self.database, runs, self.prices, public)
            for table in ("turns", "errors"):
                self.database.execute(f"CREATE VIEW {table} AS FROM stored_{table}")
            self._build("graded_episodes")
            self.database.register("turn_costs", turn_costs(self.database, self.prices))
        if public:
            self.database.execute(REDACT_EPISODES)

    def __getitem__(self, name: str) -> duckdb.DuckDBPyRelation:
        if name not in self.names:
            raise unknown("relation", name, self.names)
        return self.sql(f"FROM {name}")

    def sql(self, query: str, **parameters: Any) -> duckdb.DuckDBPyRelation:
        self._build(query)
        return self.database.sql(query, params=parameters or None)

    def rows(self, query: str, **parameters: Any) -> list[Row]:
        self._build(query)
        cursor = self.database.execute(query, parameters or None)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    @contextmanager
    def reading_files(self) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            raise UserError(f"A run has a damaged file: {str(error).splitlines()[0]}") from None

    def _build(self, query: str) -> None:
        """Makes a table of each metric that the query names, after those that the metric names."""
        for name in re.findall(r"\w+", re.sub(r"--.*", "", query).lower()):
            if name in self._pending:
                definition = self._pending.pop(name)
                self._build(definition)
                self.database.execute(f"CREATE TABLE {name} AS {definition}")


def open_runs(*paths: str | Path, public: bool = False) -> Results:
    """Opens one run folder, or several as one. It is safe while a sweep writes to them.

    `public` leaves out what a public report does. `turns`, `errors` and the stored changes stay whole.
    """
    if not paths:
        raise UserError("Name at least one run folder, such as runs/all.")
    return Results(merged(map(run_folder, paths), public=public), public)
