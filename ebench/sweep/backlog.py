"""What a launch still has to do, given what its run folder already holds."""

from dataclasses import dataclass, field

from ebench.episode.turn import Turn
from ebench.errors import UserError
from ebench.store.folder import KEY_COLUMNS, RunFolder, transcripts
from ebench.store.manifest import Manifest
from ebench.store.tables import EpisodeKey
from ebench.sweep.plan import Plan
from ebench.sweep.sampling import episode_order

_A_GRADED_CONVERSATION = "SELECT 1 FROM episodes WHERE requests IS NOT NULL LIMIT 1"


@dataclass
class Share:
    """One model's part of the launch's grid."""

    pending: list[EpisodeKey] = field(default_factory=list)
    graded: int = 0
    passed: int = 0
    costs: list[float] = field(default_factory=list)
    """Of the model's graded episodes in this run, where known."""


class Backlog:
    def __init__(self, plan: Plan, folder: RunFolder) -> None:
        self.manifest, self.tasks = plan.manifest(), plan.tasks()
        """The run's, once this launch is part of it."""
        self.earlier: set[str] = set()
        """The models that earlier launches planned."""
        self.spent_usd = 0.0
        self.turns: dict[EpisodeKey, list[Turn]] = {}
        """Of the episodes that were begun and not graded."""
        self.shares = {name: Share() for name in plan.models}
        verdicts = self._resume(folder) if folder.exists() else self._begin(folder)
        for key in episode_order(plan.cells):
            share = self.shares[key.model]
            if key in verdicts:
                share.graded += 1
                share.passed += verdicts[key]
            else:
                share.pending.append(key)

    def _begin(self, folder: RunFolder) -> dict[EpisodeKey, bool]:
        if not folder.is_empty():
            raise UserError(f"{folder} holds results but no run.json. Use another out=.")
        return {}

    def _resume(self, folder: RunFolder) -> dict[EpisodeKey, bool]:
        earlier = folder.manifest()
        self.earlier = set(earlier.models)
        with folder.connect() as database:
            speakers = database.sql("SELECT DISTINCT speaker, model, user FROM turns").fetchall()
            spoken = {
                {"agent": model, "user": user, "judge": earlier.judge}[role] for role, model, user in speakers
            }
            self._keep_the_judge(folder, earlier, bool(database.sql(_A_GRADED_CONVERSATION).fetchall()))
            self._extend(folder, earlier, unstarted=frozenset({*earlier.models, *earlier.cast} - spoken))
            self.spent_usd = folder.spent_usd()
            verdicts = {}
            for *key, passed, cost in database.sql(
                f"SELECT {KEY_COLUMNS}, passed, cost_usd FROM episodes"
            ).fetchall():
                verdicts[EpisodeKey(*key)] = passed
                if cost is not None and key[0] in self.shares:
                    self.shares[key[0]].costs.append(cost)
            self.turns = dict(transcripts(folder.unfinished_turns(database)))
        return verdicts

    def _keep_the_judge(self, folder: RunFolder, earlier: Manifest, has_graded: bool) -> None:
        """A judge reads all of a run's conversations to their end, or none: its scores are means over them."""
        judge = self.manifest.judge
        if earlier.judge and not judge and any(cell.user for cell in self.manifest.plan):
            raise UserError(
                f"{folder} is judged by {earlier.judge}. Give judge= again, or use another out= to start a new run."
            )
        if judge and not earlier.judge and has_graded:
            raise UserError(
                f"{folder} has conversations that no judge has read. Judge them with "
                f"`ebench judge {folder} judge=NAME --out NEW`, and then launch with out=NEW."
            )

    def _extend(self, folder: RunFolder, earlier: Manifest, unstarted: frozenset[str]) -> None:
        tasks, changed = folder.tasks_with(self.tasks)
        if conflicts := earlier.conflicts(self.manifest, unstarted=unstarted) + changed:
            raise UserError(f"{folder} was started with {conflicts[0]}. Use another out= to start a new run.")
        self.manifest, self.tasks = earlier.extended_by(self.manifest), tasks
