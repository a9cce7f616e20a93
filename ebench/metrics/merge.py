"""Which models and suites of several runs are the same ones. What differs gets a name of its own."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ebench.errors import UserError
from ebench.metrics.public import public_names, without_location
from ebench.store.folder import RunFolder
from ebench.store.manifest import Manifest
from ebench.store.tables import SCRIPTED
from ebench.tasks.task import Task

Facts = dict[tuple[str, ...], Any]


@dataclass
class Run:
    name: str
    folder: RunFolder
    manifest: Manifest
    tasks: list[Task]
    models: dict[str, str] = field(default_factory=dict)
    """What the results call each of the run's models."""
    labels: dict[str, str] = field(default_factory=dict)
    suites: dict[tuple[str, str], str] = field(default_factory=dict)
    """By suite and user. With each user a suite has a name of its own, so no metric can pool two users."""

    def named_tasks(self) -> Iterator[tuple[str, str, Task]]:
        """Each task, with the name of its suite and its user, once for each user."""
        for (suite, user), name in self.suites.items():
            yield from ((name, user, task) for task in self.tasks if task.suite == suite)


def merged(given: Iterable[RunFolder], *, public: bool = False) -> list[Run]:
    folders = {folder.path.resolve(): folder for folder in given}
    runs = [
        Run(name, folder, folder.manifest(), folder.tasks())
        for name, folder in zip(_numbered([path.name for path in folders]), folders.values(), strict=True)
    ]
    for run in runs:
        _require_planned_tasks(run)
    shown = without_location if public else str
    played = sorted({(cell.suite, cell.user) for run in runs for cell in run.manifest.plan})
    bases = _numbered([suite + with_user(user and shown(user)) for suite, user in played])
    for (suite, user), base in zip(played, bases, strict=True):
        for run, name in _named_apart(base, [(run, _suite_facts(run, suite, user)) for run in runs]):
            run.suites[suite, user] = name
    models = {cell.model: _names(run, cell.model, public)[0] for run in runs for cell in run.manifest.plan}
    for model, base in zip(sorted(models), _numbered([models[one] for one in sorted(models)]), strict=True):
        for run, name in _named_apart(base, [(run, _model_facts(run, model)) for run in runs]):
            label = _names(run, model, public)[1]
            run.models[model], run.labels[model] = name, label + name.removeprefix(models[model])
    return runs


def _names(run: Run, model: str, public: bool) -> tuple[str, str]:
    settings = run.manifest.models[model].settings
    return public_names(model, settings) if public else (model, settings.get("label") or model)


def with_user(user: str) -> str:
    """What a user adds to the name of a suite."""
    return "" if user in ("", SCRIPTED) else f" with {user}"


def _numbered(names: list[str]) -> list[str]:
    return [name if names.count(name) == 1 else f"{name} #{n}" for n, name in enumerate(names, start=1)]


def _require_planned_tasks(run: Run) -> None:
    held = {(task.domain, task.suite, task.id) for task in run.tasks}
    for cell in run.manifest.plan:
        if lost := next((task for task in cell.trials if (cell.domain, cell.suite, task) not in held), None):
            file = run.folder.path / "tasks" / cell.domain / f"{cell.suite}.jsonl"
            raise UserError(f'The run planned the task "{lost}", which is not in {file}. Restore that file.')


def _suite_facts(run: Run, suite: str, user: str) -> Facts:
    domains = {cell.domain for cell in run.manifest.plan if (cell.suite, cell.user) == (suite, user)}
    tasks = [task for task in run.tasks if task.suite == suite and task.domain in domains]
    facts: Facts = {(domain,): run.manifest.domains[domain] for domain in domains}
    for role, name in (("user", user), ("judge", run.manifest.judge)) if domains and user else ():
        if name in run.manifest.cast:
            facts["cast", role, ""] = run.manifest.cast[name].fingerprint
    return facts | {(task.domain, task.id): task.content_hash() for task in tasks}


def _model_facts(run: Run, model: str) -> Facts:
    cells = [cell for cell in run.manifest.plan if cell.model == model]
    if not cells:
        return {}
    # Two runs of one task may share their seeds, so they are not pooled as independent trials.
    facts: Facts = {
        (run.suites[cell.suite, cell.user], cell.mode, cell.domain, task): run.name
        for cell in cells
        for task in cell.trials
    }
    return facts | {(): (run.manifest.models[model].fingerprint, run.manifest.settings["max_turns"])}


def _named_apart(name: str, versions: list[tuple[Run, Facts]]) -> Iterator[tuple[Run, str]]:
    """Pools the runs that agree on every fact that they share."""
    pools: list[tuple[list[Run], Facts]] = []
    for run, facts in versions:
        if not facts:
            continue
        for members, known in pools:
            if all(known[key] == facts[key] for key in known.keys() & facts.keys()):
                members.append(run)
                known.update(facts)
                break
        else:
            pools.append(([run], facts))
    for members, _ in pools:
        yield from ((run, name if len(pools) == 1 else f"{name} ({members[0].name})") for run in members)
