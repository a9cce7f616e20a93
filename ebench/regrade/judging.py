"""Judging a finished run again: its conversations are copied without their verdicts, and resumed."""

from ebench.config.settings import Settings
from ebench.endpoints.settings import ModelSettings
from ebench.errors import UserError
from ebench.regrade.replay import Regrade
from ebench.regrade.today import worlds_of
from ebench.store.folder import KEY_COLUMNS, RunFolder
from ebench.store.manifest import Cell, Manifest
from ebench.store.tables import EpisodeKey
from ebench.store.writer import RunWriter
from ebench.sweep.backlog import Backlog
from ebench.sweep.cast import Cast
from ebench.sweep.plan import Ground, Plan
from ebench.world.frozen import world_folder


class Judging(Plan):
    """A plan in which only the judge is called. The agents need no key or server, since they have finished."""

    UNCALLED = "from its recorded turns"

    def __init__(self, settings: Settings, source: RunFolder, writer: RunWriter) -> None:
        self.cast, self._source, stored = Cast(settings), source, source.manifest()
        if not any(cell.user for cell in stored.plan):
            raise UserError(f"{source} has no conversations to judge.")
        job = Regrade(source, settings.data)
        if writer.folder.is_empty():
            job.into(writer, unjudged=True)
        elif not writer.folder.exists() or writer.folder.manifest().judged_from != stored.id:
            raise UserError(f"{writer.folder} already holds results. Give a new folder with --out.")
        self._stored = writer.folder.manifest()
        self.settings = settings.model_copy(
            update={
                name: stored.settings[name]
                for name in stored.settings.keys() & {"max_turns", "seed", "trials"}
            }
        )
        self.skipped, self.unfunded = [], {}
        self.cells = [cell for cell in stored.plan if cell.user]
        self.models = {cell.model: ModelSettings(scripted="idle") for cell in self.cells}
        self.grounds = {
            name: Ground(domain, world_folder(domain, job.data), replica)
            for name, (domain, replica) in worlds_of(stored, job.data).items()
        }
        for task in writer.folder.tasks():
            if task.requests:
                self.grounds[task.domain].suites.setdefault(task.suite, {})[task.id] = task

    def cells_for(self, model: str) -> list[Cell]:
        first = self.cells[0].model
        return [cell for cell in self.cells if cell.model == (model or first)]

    def manifest(self) -> Manifest:
        return self._stored.model_copy(update={"cast": self.cast_records(), "judge": self.cast.judge})

    def backlog(self, folder: RunFolder) -> Backlog:
        """Episodes that had not finished stay as they are, and the budget is for the judging alone."""
        backlog = Backlog(self, folder)
        with self._source.connect() as database:
            finished = {
                EpisodeKey(*key) for key in database.sql(f"SELECT {KEY_COLUMNS} FROM episodes").fetchall()
            }
        for share in backlog.shares.values():
            share.pending = [key for key in share.pending if key in finished]
        backlog.spent_usd = max(0, backlog.spent_usd - backlog.manifest.copied_usd)
        return backlog
