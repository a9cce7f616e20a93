"""Records served episodes in an ordinary run folder, which several servers may share."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from ebench.endpoints.settings import ModelSettings
from ebench.episode.turn import Turn
from ebench.errors import UserError
from ebench.store.folder import RunFolder
from ebench.store.manifest import Cell, DomainRecord, Manifest, ModelRecord
from ebench.store.tables import SCRIPTED, EpisodeKey, Record, turn_row
from ebench.store.writer import RunWriter
from ebench.tasks.task import Task

MAX_TURNS = 10_000
"""MCP shows calls and not turns, so a sweep's limit would be unfair. This one only stops a runaway."""


class Ledger:
    def __init__(
        self, out: Path, agent: str, task: Task, mode: str, domain: DomainRecord, data: Path | None
    ) -> None:
        self.folder, self._task = RunFolder(out), task
        user = SCRIPTED if task.requests else ""
        self._key = EpisodeKey(agent, task.domain, task.suite, mode, task.id, 0, user)
        model = ModelSettings(id=agent)
        fingerprint = model.fingerprint() | {"api": "mcp"}
        self._manifest = Manifest(
            name=out.resolve().name,
            settings={"max_turns": MAX_TURNS, "seed": 0, "data": data and str(data.resolve())},
            models={agent: ModelRecord(fingerprint=fingerprint, settings=model.model_dump(mode="json"))},
            domains={task.domain: domain},
            packages={name: version(name) for name in ("ebench", "duckdb", "mcp", "pyarrow")},
            plan=[],
        )
        with self._writer():
            self._earlier()

    def begin(self) -> EpisodeKey:
        """Plans one more trial, so that an episode that is never graded still counts against the score."""
        key = self._key
        with self._writer() as writer:
            manifest, tasks = self._earlier()
            cell = Cell(**key._asdict(), trials={})
            trial = next((old.trials.get(key.task_id, 0) for old in manifest.plan if old.key == cell.key), 0)
            cell.trials[key.task_id] = trial + 1
            writer.write_plan(manifest.extended_by(self._manifest.model_copy(update={"plan": [cell]})), tasks)
        return key._replace(trial=trial)

    def record(self, key: EpisodeKey, turns: Sequence[Turn], table: str, row: Record) -> None:
        with self._writer() as writer:
            for number, turn in enumerate(turns):
                writer.add("turns", turn_row(key, number, turn))
            writer.add(table, row)
            writer.flush()

    def conclude(self, *, page: bool) -> None:
        from ebench.report import conclude

        # Not the writer's lock: clients kill a server seconds after closing it, so no verdict may wait for a report.
        with FileLock(self.folder.path / ".report.lock"), redirect_stdout(sys.stderr):
            conclude(self.folder, page=page)

    def _earlier(self) -> tuple[Manifest, list[Task]]:
        """The folder's manifest, and its tasks with ours among them."""
        task = self._task
        if not self.folder.exists():
            if not self.folder.is_empty():
                raise UserError(f"{self.folder} holds results but no run.json. Use another --out.")
            return self._manifest, [task]
        manifest = self.folder.manifest()
        if manifest.settings["max_turns"] != MAX_TURNS:
            raise UserError(f"{self.folder} holds a sweep. Use another --out; `ebench report` merges runs.")
        tasks, changed = self.folder.tasks_with([task])
        if conflicts := manifest.conflicts(self._manifest) + changed:
            raise UserError(f"{self.folder} was started with {conflicts[0]}. Use another --out.")
        return manifest, tasks

    @contextmanager
    def _writer(self) -> Iterator[RunWriter]:
        """Servers queue here, where a second launcher would be turned away."""
        with FileLock(self.folder.path / ".mcp.lock"), RunWriter(self.folder) as writer:
            yield writer
