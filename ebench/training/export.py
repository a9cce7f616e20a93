"""A run's passing episodes as chat-format rows."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ebench.endpoints import chat
from ebench.episode.agent import briefing_for
from ebench.episode.modes import MODES
from ebench.errors import UserError, unknown
from ebench.regrade.today import data_of, worlds_of
from ebench.store.folder import KEY_COLUMNS, RunFolder, transcripts
from ebench.store.manifest import DomainRecord
from ebench.store.tables import EpisodeKey
from ebench.tasks.split import Split, is_bundled, split_of
from ebench.training.messages import conversations


@dataclass
class Export:
    run: RunFolder
    data: Path | None
    models: Collection[str]
    split: Split | None
    bundled_test_tasks: bool
    text_arguments: bool
    left_out: Counter[str] = field(default_factory=Counter)
    written: Counter[str] = field(default_factory=Counter)
    """Episodes, by model."""
    _is_bundled: dict[tuple[str, str, str], bool] = field(default_factory=dict)

    def rows(self) -> Iterator[dict[str, Any]]:
        manifest = self.run.manifest()
        for name in set(self.models) - manifest.models.keys():
            raise unknown("model", name, manifest.models)
        self._tasks = {(task.domain, task.suite, task.id): task for task in self.run.tasks()}
        with self.run.connect() as database:
            graded = database.sql(f"SELECT {KEY_COLUMNS}, passed, trajectory_ok FROM episodes").fetchall()
            chosen = {
                key: trajectory_ok
                for *names, passed, trajectory_ok in graded
                if self._takes(key := EpisodeKey(*names), passed)
            }
            if not chosen:
                return
            # The run holds what was said. The system prompt and the tools come from the domain.
            worlds = worlds_of(manifest, self.data or data_of(manifest))
            for name, world in worlds.items():
                if DomainRecord.of(*world).tools != manifest.domains[name].tools:
                    raise UserError(
                        f"The tools or instructions of {name} have changed since {self.run} was run, so its "
                        "episodes would be written with a prompt that the model never saw. Restore them first."
                    )
            passes = database.table("episodes").filter("passed")
            for key, turns in transcripts(database.table("turns").join(passes, KEY_COLUMNS, how="semi")):
                if key not in chosen:
                    continue
                task, model = (
                    self._tasks[key.domain, key.suite, key.task_id],
                    manifest.models[key.model].settings,
                )
                briefing = briefing_for(MODES[key.mode](*worlds[key.domain], task), model.get("prompt"))
                about = {name: value for name, value in key._asdict().items() if name != "user"} | {
                    "family": task.family,
                    "split": split_of(task.domain, task.family),
                    "scripted": bool(model.get("scripted")),
                    "trajectory_ok": chosen[key],
                    "canary": task.canary if self._is_bundled[task.domain, task.suite, task.id] else "",
                }
                self.written[key.model + " (scripted)" * bool(model.get("scripted"))] += 1
                for messages in conversations(briefing, turns, text_arguments=self.text_arguments):
                    yield {"messages": messages, "tools": list(map(chat.tool, briefing.tools)), **about}

    def _takes(self, key: EpisodeKey, passed: bool) -> bool:
        task = self._tasks[names := (key.domain, key.suite, key.task_id)]
        if names not in self._is_bundled:
            self._is_bundled[names] = is_bundled(task)
        reasons = {
            "of other models": bool(self.models) and key.model not in self.models,
            "that failed": not passed,
            "of the other split": self.split not in (None, split_of(task.domain, task.family)),
            "of the bundled test tasks (--bundled-test-tasks takes them)": self._is_bundled[names]
            and not self.bundled_test_tasks,
        }
        if reason := next((reason for reason, holds in reasons.items() if holds), None):
            self.left_out[reason] += 1
        return reason is None
