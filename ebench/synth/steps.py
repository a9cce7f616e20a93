"""Runs steps as launches, each into its own run folder under one `out`, on one Ray and under one cap."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from ebench.config.settings import Settings
from ebench.endpoints.access import is_paid
from ebench.endpoints.pricing import price_of
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Turn
from ebench.errors import Stopped, UserError
from ebench.files import write_whole
from ebench.store.folder import RunFolder, transcripts
from ebench.store.manifest import Cell
from ebench.store.writer import RunWriter
from ebench.sweep.backlog import Backlog
from ebench.sweep.cluster import Cluster
from ebench.sweep.launch import Launch
from ebench.sweep.outcome import shortfalls
from ebench.sweep.plan import Ground, Plan
from ebench.sweep.quote import Quote
from ebench.synth.assignment import AssignmentToolbox
from ebench.tasks.task import Task

_OPTIONS = "options.json"


@dataclass(frozen=True)
class ModelStep:
    name: str
    toolbox: type[Toolbox]
    models: Sequence[str]
    """A model that is named twice gets two trials."""
    ground: Ground
    tasks: Sequence[Task]


@dataclass
class Try:
    model: str
    passed: bool
    turns: list[Turn]


class StepPlan(Plan):
    def __init__(self, settings: Settings, step: ModelStep) -> None:
        self._step, trials = step, Counter(step.models)
        self._mode = "base" if step.toolbox is Toolbox else step.toolbox.__name__.lower()
        self.toolboxes = {self._mode: step.toolbox}
        prompt = {"prompt": step.toolbox.prompt} if issubclass(step.toolbox, AssignmentToolbox) else {}
        models = {name: settings.model[name].model_copy(update=prompt) for name in trials}
        own = {"name": step.name, "out": f"{settings.out}/{step.name}", "trials": 1, "model": models}
        super().__init__(settings.model_copy(update=own))
        for cell, count in zip(self.cells, trials.values(), strict=False):
            cell.trials = dict.fromkeys(cell.trials, count)

    def cells_for(self, model: str) -> list[Cell]:
        ((domain, ground),) = self.grounds.items()
        return [
            Cell(model=model, domain=domain, suite=suite, mode=self._mode, trials=dict.fromkeys(tasks, 1))
            for suite, tasks in ground.suites.items()
        ]

    def _load_grounds(self) -> dict[str, Ground]:
        ground, tasks = self._step.ground, self._step.tasks
        suites = {tasks[0].suite: {task.id: task for task in tasks}} if tasks else {}
        return {ground.domain.name: Ground(ground.domain, ground.world_folder, ground.replica, suites)}


class Steps:
    def __init__(self, settings: Settings, options: dict[str, Any]) -> None:
        """`options` are those that may not change once something has been bought."""
        self.settings, self.out = settings, Path(settings.out)
        self.set_aside: list[str] = []
        """What to tell the user of episodes that kept failing through no fault of a model's."""
        self._options = options
        self._launch: Launch | None = None

    def __enter__(self) -> Self:
        pinned = self.out / _OPTIONS
        if not pinned.exists() and any(self.out.glob("[!.]*")):
            raise UserError(f"{self.out} holds other files. Use another out=.")
        self.out.mkdir(parents=True, exist_ok=True)
        with ExitStack() as held:
            try:
                held.enter_context(FileLock(self.out / ".lock", blocking=False))
            except Timeout:
                raise UserError(
                    f"Another launcher is writing to {self.out}. Wait, or use another out=."
                ) from None
            earlier = json.loads(pinned.read_bytes()) if self.has_begun() else self._options
            for name, value in self._options.items():
                if earlier.get(name) != value:
                    was = f"{name} {earlier.get(name)}, not {value}"
                    raise UserError(f"{self.out} was started with {was}. Use another out= to start anew.")
            write_whole(pinned, json.dumps({"format": 1} | self._options, indent=1).encode())
            self._cluster = held.enter_context(Cluster(self.settings.cluster))
            self._held = held.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._held.close()

    def has_begun(self) -> bool:
        return any(self.out.glob("*/run.json"))

    def spent_usd(self) -> float:
        return sum(RunFolder(path.parent).spent_usd() for path in self.out.glob("*/run.json"))

    def spending(self) -> str:
        if any(is_paid(model) and not price_of(model) for model in self.settings.model.values()):
            return "Spent: unknown, for lack of a price."
        return f"Spent: ${self.spent_usd():,.2f}."

    def run(self, step: ModelStep) -> dict[str, list[Try]]:
        """By task id. A task is left out if one of its episodes was set aside."""
        if not step.tasks:
            return {}
        plan = StepPlan(self.settings, step)
        folder = RunFolder(Path(plan.settings.out))
        with RunWriter(folder) as writer:
            backlog = Backlog(plan, folder)
            if pending := sum(len(share.pending) for share in backlog.shares.values()):
                backlog.spent_usd = self.spent_usd()
                print(f"{step.name}: {pending:,} episode(s) to run. {self.spending()}", flush=True)
                self._launched(Launch(plan, backlog, Quote(plan, backlog), writer), folder)
        return _tries(plan, folder, each=len(step.models))

    def _launched(self, launch: Launch, folder: RunFolder) -> None:
        # The launch before still has the signal handlers.
        if self._launch and self._launch.was_signalled:
            raise Stopped("Stopped by a signal. Run the same command again to go on.")
        self._launch = launch
        launch.run(self._cluster)
        if unfinished := [lane for lane in launch.lanes if lane.graded < lane.planned]:
            problems = [f"{folder}: {line}" for line in shortfalls(folder, launch.lanes, launch.halted)]
            if launch.halted or any(lane.stopped for lane in unfinished):
                raise Stopped("\n".join(problems))
            self.set_aside += problems


def _tries(plan: Plan, folder: RunFolder, each: int) -> dict[str, list[Try]]:
    with folder.connect() as database:
        graded = database.sql("SELECT model, task_id, trial, passed FROM episodes").fetchall()
        turns = dict(transcripts(folder.relation(database, "turns")))
    passed = {tuple(row[:3]): row[3] for row in graded}
    tries: dict[str, list[Try]] = {}
    for key in (key for cell in plan.cells for key in cell.episodes()):
        if (verdict := passed.get((key.model, key.task_id, key.trial))) is not None:
            tries.setdefault(key.task_id, []).append(Try(key.model, verdict, turns[key]))
    return {task: own for task, own in tries.items() if len(own) == each}
