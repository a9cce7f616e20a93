"""Run folders with chosen outcomes, written as a sweep writes them."""

from dataclasses import dataclass, field, replace

from ebench.endpoints.settings import ModelSettings
from ebench.episode.turn import Call, Turn, Usage
from ebench.episode.verdict import Verdict
from ebench.grading import Mismatch
from ebench.store.folder import RunFolder
from ebench.store.manifest import Cell, DomainRecord, Manifest, ModelRecord
from ebench.store.tables import EpisodeKey, episode_row, turn_row
from ebench.store.writer import PART_BYTES, RunWriter
from ebench.tasks.task import Task

ROW = {"table": "songs", "op": "update", "key": {"id": "S1"}, "before": {"stars": 1}, "after": {"stars": 5}}
OTHER_ROW = ROW | {"key": {"id": "S2"}}
MILLION_IN = Usage(input_tokens=1_000_000)


def task(name, family=None, domain="music", **more):
    fields = {
        "id": str(name),
        "domain": domain,
        "suite": "core",
        "family": family or f"family-{name}",
        "world": "world-1",
        "user": "U1",
        "now": "2026-06-15T10:00:00",
        "request": f"Request {name}",
        "capabilities": ["filtering"],
        "expected": [ROW],
        "reference": [[{"name": "rate_song", "arguments": {}}]],
    }
    return Task(**fields | more)


def costing(usd):
    """The settings under which a default episode costs this much."""
    return {"price": {"input": usd, "output": 0}}


def reply(text="Done.", calls=0, usage=MILLION_IN, **more):
    made = [Call(f"call_{n}", "rate_song", '{"stars": 5}', '{"ok": true}') for n in range(calls)]
    return Turn(text=text, calls=made, usage=usage, **more)


@dataclass
class Outcome:
    """One trial. A failure does nothing, unless it is given a change and a mismatch."""

    passed: bool
    turns: list = field(default_factory=lambda: [reply()])
    verdict: dict = field(default_factory=dict)

    def verdict_for(self, task):
        usual = Verdict(
            passed=self.passed,
            state_ok=self.passed,
            trajectory_ok=True,
            stop="done",
            change=task.expected if self.passed else [],
            mismatch=Mismatch() if self.passed else Mismatch(missing=task.expected),
            change_hash=None if self.passed else "nothing",
            near_miss=None,
        )
        return replace(usual, **self.verdict)


def write_run(path, results, models=None, max_turns=100, part_bytes=PART_BYTES):
    """`results` lists (model, task, trials), and may add a mode, or a mode and a user.

    A trial is an Outcome, whether it
    passed, or None if it is planned and not graded. `models` gives settings by name."""
    cells, tasks = {}, {}
    with RunWriter(RunFolder(path), part_bytes) as writer:
        for number, (model, one, trials, *more) in enumerate(results):
            mode, user = [*more, *["base", ""][len(more) :]]
            group = (model, one.domain, one.suite, mode)
            cells.setdefault((*group, user), {})[one.id] = len(trials)
            tasks[one.domain, one.suite, one.id] = one
            for trial, outcome in enumerate(trials):
                if outcome is not None:
                    add_episode(writer, EpisodeKey(*group, one.id, trial, user), one, outcome)
            if number % 100 == 99:
                writer.flush()
        writer.flush()
        settings = {name: ModelSettings(**{"id": name} | (models or {}).get(name, {})) for name, *_ in cells}
        manifest = Manifest(
            name=path.name,
            settings={"max_turns": max_turns, "seed": 0, "out": str(path)},
            models={
                name: ModelRecord(fingerprint=model.fingerprint(), settings=model.model_dump(mode="json"))
                for name, model in settings.items()
            },
            domains={
                t.domain: DomainRecord(world=t.world, tools="tools-1", version=1) for t in tasks.values()
            },
            packages={"ebench": "0.1.0"},
            plan=[
                Cell(model=model, domain=domain, suite=suite, mode=mode, user=user, trials=trials)
                for (model, domain, suite, mode, user), trials in cells.items()
            ],
        )
        writer.write_plan(manifest, tasks.values())
    return path


def add_episode(writer, key, task, outcome):
    outcome = outcome if isinstance(outcome, Outcome) else Outcome(bool(outcome))
    for number, turn in enumerate(outcome.turns):
        writer.add("turns", turn_row(key, number, turn))
    writer.add("episodes", episode_row(key, task, outcome.turns, outcome.verdict_for(task)))
