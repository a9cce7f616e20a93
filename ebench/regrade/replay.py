"""Replays a run's recorded calls into a new run folder."""

from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from ebench.endpoints.pricing import price_of
from ebench.endpoints.settings import ModelSettings
from ebench.episode.loop import stop_after
from ebench.episode.modes import MODES
from ebench.episode.toolbox import ReplayError
from ebench.episode.turn import Turn
from ebench.episode.verdict import verdict_on
from ebench.errors import UserError
from ebench.regrade.today import corrected, data_of, repriced, worlds_of
from ebench.serving.record import FILE as SERVING_FILE
from ebench.store.folder import KEY_COLUMNS, RunFolder, transcripts
from ebench.store.tables import EpisodeKey, episode_row, error_row
from ebench.store.writer import RunWriter

_EPISODES_PER_FLUSH = 200


@dataclass
class Differences:
    regraded: int = 0
    flipped: dict[EpisodeKey, bool] = field(default_factory=dict)
    """With the new verdict."""
    unreplayable: dict[EpisodeKey, str] = field(default_factory=dict)


class Regrade:
    def __init__(self, source: RunFolder, data: Path | None) -> None:
        self._source, self._manifest = source, source.manifest()
        if any(cell.mode not in MODES for cell in self._manifest.plan):
            raise UserError(
                f"{source} is a step of a synthesis or a filling, which has no scores to regrade."
            )
        self.data = data = data or data_of(self._manifest)
        self._worlds = worlds_of(self._manifest, data)
        self._tasks = {(task.domain, task.suite, task.id): task for task in corrected(source.tasks(), data)}
        self._prices = {}
        for name, record in self._manifest.models.items():
            model = repriced(name, ModelSettings(**record.settings))
            record.settings = model.model_dump(mode="json")
            self._prices[name] = None if model.vllm else price_of(model)

    def into(self, writer: RunWriter, *, unjudged: bool = False) -> Differences:
        """Turns and errors are copied as they are, so that the new run can be resumed like the old.

        With `unjudged`, the judge's turns are left out and conversations stay ungraded, ready for another judge.
        """
        unrecorded_usd = self._source.unrecorded_usd()
        found, copied_usd = Differences(), self._manifest.preflight_usd + unrecorded_usd
        with self._source.connect() as database:
            rows = database.sql(f"SELECT {KEY_COLUMNS}, passed FROM episodes").fetchall()
            before = {EpisodeKey(*key): passed for *key, passed in rows}
            for table in ("turns", "errors"):
                for batch in database.table(table).to_arrow_reader(5 * _EPISODES_PER_FLUSH):
                    for row in batch.to_pylist():
                        if not (
                            unjudged and (row.get("speaker") == "judge" or row.get("kind") == "unusable")
                        ):
                            writer.add(table, row)
                            copied_usd += row["charged_usd"] or 0
                    writer.flush()
            for key, turns in transcripts(database.table("turns")):
                if key not in before or (unjudged and key.user):
                    continue
                try:
                    passed = self._grade(writer, key, turns)
                except ReplayError as error:
                    found.unreplayable[key] = str(error)
                    writer.add("errors", error_row(key, len(turns), "replay", str(error), set_aside=True))
                    continue
                found.regraded += 1
                if passed != before[key]:
                    found.flipped[key] = passed
                if found.regraded % _EPISODES_PER_FLUSH == 0:
                    writer.flush()
        writer.flush()
        writer.write_unrecorded(unrecorded_usd)
        if (served := self._source.path / SERVING_FILE).exists():
            writer.save(SERVING_FILE, served.read_bytes())
        # Last, so that a folder that was interrupted never passes for a run.
        manifest = self._manifest.model_copy(update={"id": uuid4().hex[:12]})
        if unjudged:
            users = {cell.user for cell in manifest.plan}
            manifest.cast = {name: record for name, record in manifest.cast.items() if name in users}
            manifest.judge, manifest.judged_from, manifest.copied_usd = None, self._manifest.id, copied_usd
        writer.write_plan(manifest, self._tasks.values())
        return found

    def _grade(self, writer: RunWriter, key: EpisodeKey, turns: list[Turn]) -> bool:
        task = self._tasks[key.domain, key.suite, key.task_id]
        toolbox = MODES[key.mode](*self._worlds[key.domain], task)
        toolbox.replay(turns)
        verdict = verdict_on(
            toolbox, turns, stop_after(turns, self._manifest.settings["max_turns"]) or "done"
        )
        if price := self._prices[key.model]:
            for turn in turns:
                if turn.speaker == "agent" and turn.usage:
                    turn.cost_usd = price.cost(turn.usage)
        writer.add("episodes", episode_row(key, task, turns, verdict))
        return verdict.passed
