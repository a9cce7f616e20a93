"""From settings to the grid that one launch will run. Every set-up error is raised here, before any episode."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from ebench.config.settings import Settings
from ebench.endpoints.access import is_paid
from ebench.endpoints.settings import ModelSettings
from ebench.episode.modes import MODES, modes_of, why_unavailable
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Speaker
from ebench.errors import UserError, unknown
from ebench.store.manifest import Cell, DomainRecord, Manifest, ModelRecord
from ebench.store.tables import EpisodeKey
from ebench.sweep.cast import Cast, shown_as, why_left_out
from ebench.sweep.sampling import spread_over_families
from ebench.tasks.check import check_runnable
from ebench.tasks.sets import read_tasks, suites_of, task_file
from ebench.tasks.task import Task
from ebench.world.domain import Domain, domain_folders, load_domain
from ebench.world.frozen import load_world, world_folder
from ebench.world.replica import Replica

MAX_EPISODES = 2_000_000


@dataclass
class Ground:
    """A domain with the world and the tasks that this launch uses."""

    domain: Domain
    world_folder: Path
    replica: Replica
    suites: dict[str, dict[str, Task]] = field(default_factory=dict)

    def record(self) -> DomainRecord:
        return DomainRecord.of(self.domain, self.replica)


class Plan:
    toolboxes: Mapping[str, type[Toolbox]] = MODES
    """By mode. Synthesis plans its steps in modes of its own, which no setting can name."""
    UNCALLED = "scripted"
    """What the plan says of an agent that needs no endpoint."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.skipped: list[str] = []
        self.models: dict[str, ModelSettings] = {}
        self.unfunded: dict[str, ModelSettings] = {}
        """Paid models that could run, but that the user neither named nor gave a budget."""
        self.cast = Cast(settings)
        self._choose_models()
        self._modes = self._usable_modes()
        self.grounds = self._load_grounds()
        self.cells = [cell for name in self.models for cell in self.cells_for(name)]
        if (size := sum(len(cell.trials) for cell in self.cells) * settings.trials) > MAX_EPISODES:
            raise UserError(f"The grid has {size:,} episodes, and a launch takes {MAX_EPISODES:,} at most.")

    def cells_for(self, model: str) -> list[Cell]:
        return [
            Cell(
                model=model,
                domain=name,
                suite=suite,
                mode=mode,
                user=self.cast.user_of(next(iter(tasks.values()))),
                trials=dict.fromkeys(tasks, self.settings.trials),
            )
            for name, ground in self.grounds.items()
            for suite, tasks in ground.suites.items()
            for mode in self._modes
            if mode in modes_of(suite)
        ]

    def task(self, key: EpisodeKey) -> Task:
        return self.grounds[key.domain].suites[key.suite][key.task_id]

    def roles(self, key: EpisodeKey) -> dict[Speaker, str]:
        return self.cast.roles_in(self.task(key))

    @cached_property
    def supporting(self) -> dict[str, ModelSettings]:
        """The user's and the judge's models, if some task needs them."""
        return {
            name: self.cast.models[name]
            for task in self.tasks()
            for name in self.cast.roles_in(task).values()
        }

    def cast_records(self) -> dict[str, ModelRecord]:
        return _records(self.supporting)

    def tasks(self) -> list[Task]:
        suites = (suite for ground in self.grounds.values() for suite in ground.suites.values())
        return [task for suite in suites for task in suite.values()]

    def manifest(self) -> Manifest:
        return Manifest(
            name=self.settings.name,
            settings=self.settings.model_dump(mode="json", exclude={"model"}),
            models=_records(self.models),
            cast=self.cast_records(),
            judge=self.cast.judge if self.cast.judge in self.supporting else None,
            domains={name: ground.record() for name, ground in self.grounds.items()},
            packages={name: version(name) for name in ("ebench", "duckdb", "openai", "pyarrow", "ray")},
            plan=self.cells,
        )

    def _skip(self, axis: str, reason: str) -> None:
        if axis in self.settings.named:
            raise UserError(reason)
        self.skipped.append(reason)

    def _choose_models(self) -> None:
        settings = self.settings
        for name, model in settings.model.items():
            shown = shown_as(name, model)
            if reason := why_left_out(name, model, settings):
                self._skip("model", reason)
            elif is_paid(model) and settings.budget_usd == "default" and "model" not in settings.named:
                self.unfunded[shown] = model
            elif (
                self.models.setdefault(shown, model) is not model
                or self.cast.models.get(shown, model) != model
            ):
                raise UserError(f'Two models would both be called "{shown}" in the results.')

    def _usable_modes(self) -> list[str]:
        modes = []
        for mode in self.settings.mode:
            if mode not in MODES:
                raise unknown("mode", mode, MODES)
            if reason := why_unavailable(mode):
                self._skip("mode", reason)
            else:
                modes.append(mode)
        return modes

    def _load_grounds(self) -> dict[str, Ground]:
        settings, data = self.settings, self.settings.data
        names = settings.domain
        if names == ["all"]:
            # A data folder usually holds a fresh set, which must not be mixed with bundled tasks unasked.
            own = [name for name in domain_folders(data) if data and (data / "tasks" / name).is_dir()]
            names = own or list(domain_folders(data))
        domains = [load_domain(name, data) for name in names]
        known = {suite for domain in domains for suite in suites_of(domain.name, data)}
        for suite in settings.suite:
            if known and suite not in known:
                raise unknown("suite", suite, known)
        grounds = {}
        for domain in domains:
            present = suites_of(domain.name, data)
            suites = [
                suite for suite in settings.suite if suite in present and {*modes_of(suite)} & {*self._modes}
            ]
            if not present:
                self._skip(
                    "domain", f"{domain.name} has no tasks yet. Run `ebench tasks build {domain.name}`."
                )
            if suites:
                folder = world_folder(domain, data)
                ground = grounds[domain.name] = Ground(domain, folder, load_world(domain, folder))
                ground.suites = {
                    suite: tasks for suite in suites if (tasks := self._load_tasks(ground, suite))
                }
        if not any(ground.suites for ground in grounds.values()):
            raise UserError(" ".join(["No tasks fit these domains, suites and modes.", *self.skipped]))
        return grounds

    def _load_tasks(self, ground: Ground, suite: str) -> dict[str, Task]:
        path = task_file(ground.domain.name, suite, self.settings.data)
        if not (tasks := spread_over_families(read_tasks(path), self.settings.seed)):
            raise UserError(f"{path} holds no tasks.")
        if len({bool(task.requests) for task in tasks}) > 1:
            raise UserError(
                f"{path} mixes conversations with other tasks. Give each kind a suite of its own."
            )
        if not self.cast.judge and (count := sum(bool(task.judged_rubrics()) for task in tasks)):
            self.skipped.append(
                f"{count} task(s) of {ground.domain.name} {suite} need a judge. Add judge=NAME."
            )
            tasks = [task for task in tasks if not task.judged_rubrics()]
        tasks = tasks[: self.settings.limit]
        for task in tasks:
            if (task.domain, task.suite) != (ground.domain.name, suite):
                raise UserError(
                    f"Task {task.id} in {path} belongs in tasks/{task.domain}/{task.suite}.jsonl."
                )
            check_runnable(ground.domain, ground.replica, task)
        return {task.id: task for task in tasks}


def _records(models: dict[str, ModelSettings]) -> dict[str, ModelRecord]:
    return {
        name: ModelRecord(fingerprint=model.fingerprint(), settings=model.model_dump(mode="json"))
        for name, model in models.items()
    }
