"""The relations that the metrics start from: the runs' plans, tasks, models and stored tables."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import duckdb
import pyarrow as pa

from ebench.metrics.costs import recorded_as_gpu_time
from ebench.metrics.merge import Run
from ebench.metrics.public import without_location
from ebench.store.tables import SCHEMAS

_TEXT = pa.string()
_MODELS = dict.fromkeys(["model", "label", "id", "variant_of", "variant"], _TEXT) | {
    "variant_place": pa.int64(),
    "scripted": pa.bool_(),
    "self_hosted": pa.bool_(),
    "is_priced": pa.bool_(),
}
_TASKS = dict.fromkeys(["suite", "domain", "task_id", "family", "world", "task_hash"], _TEXT) | {
    "request": _TEXT,
    "policy": _TEXT,
    "capabilities": pa.list_(_TEXT),
    "mess": _TEXT,
    "clean": pa.bool_(),
    "played_by": _TEXT,
    "service_count": pa.int64(),
}
_PLAN = dict.fromkeys(["model", "suite", "mode", "domain", "task_id"], _TEXT) | {"trials": pa.int64()}


def load(
    database: duckdb.DuckDBPyConnection, runs: Sequence[Run], priced: Container[str], public: bool
) -> None:
    models = {row[0]: (*row, row[0] in priced) for row in _models(runs, public)}
    _create(database, "models", _MODELS, models.values())
    _create(database, "tasks", _TASKS, {row[:3]: row for run in runs for row in _tasks(run, public)}.values())
    _create(database, "plan", _PLAN, (row for run in runs for row in _plan(run)))
    # In the reverse of the order in which they are written, so that every episode has all of its turns.
    for table in reversed(SCHEMAS):
        selects = []
        for number, run in enumerate(runs):
            run.folder.relation(database, table).create_view(f"_{table}_{number}")
            selects.append(f"SELECT {renamed_columns(run)} FROM _{table}_{number}")
        database.execute(f"CREATE VIEW stored_{table} AS {' UNION ALL BY NAME '.join(selects)}")


def renamed_columns(run: Run) -> str:
    """A select list that gives a stored table's rows the names that the results use."""
    model, suite = (
        _renamed(["model"], {(old,): new for old, new in run.models.items()}),
        _renamed(["suite", "user"], run.suites),
    )
    return f"* REPLACE ({model} AS model, {suite} AS suite), {duckdb.ConstantExpression(run.name)} AS run"


def _renamed(columns: list[str], names: Mapping[Any, str]) -> str:
    """The first column's name, by the values of all."""
    text = duckdb.ConstantExpression
    cases = " ".join(
        f"WHEN ({', '.join(columns)}) = ({', '.join(str(text(value)) for value in old)}) THEN {text(new)}"
        for old, new in names.items()
        if old[0] != new
    )
    return f"CASE {cases} ELSE {columns[0]} END" if cases else columns[0]


def _models(runs: Sequence[Run], public: bool) -> Iterable[tuple[Any, ...]]:
    shown = without_location if public else str
    in_order = [(run, stored) for run in runs for stored in run.manifest.models if stored in run.models]
    for number, (run, stored) in enumerate(in_order):
        settings, label = run.manifest.models[stored].settings, run.labels[stored]
        scripted = bool(settings.get("scripted"))
        if scripted and "scripted" not in label.lower():
            label += " (scripted)"
        names = (settings.get(key) for key in ("id", "variant_of", "variant"))
        texts = (None if value is None else shown(str(value)) for value in names)
        place = number if settings.get("variant_of") else None
        yield run.models[stored], label, *texts, place, scripted, recorded_as_gpu_time(settings)


def _tasks(run: Run, public: bool) -> Iterable[tuple[Any, ...]]:
    shown = without_location if public else str
    for suite, user, task in run.named_tasks():
        names = suite, task.domain, task.id, task.family, task.world, task.content_hash()
        told = (None, None) if public else (task.request, task.policy)
        played_by = shown(user) if user else None
        yield *names, *told, task.capabilities, task.mess, task.clean, played_by, len(task.services) or None


def _plan(run: Run) -> Iterable[tuple[Any, ...]]:
    for cell in run.manifest.plan:
        group = run.models[cell.model], run.suites[cell.suite, cell.user], cell.mode, cell.domain
        yield from ((*group, task, trials) for task, trials in cell.trials.items())


def _create(
    database: duckdb.DuckDBPyConnection, name: str, columns: dict[str, Any], rows: Iterable[tuple[Any, ...]]
) -> None:
    records = [dict(zip(columns, row, strict=True)) for row in rows]
    database.from_arrow(pa.Table.from_pylist(records, pa.schema(columns))).create(name)
