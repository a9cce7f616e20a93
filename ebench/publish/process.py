"""Runs the publisher beside a sweep, so that nothing W&B does can fail the sweep or slow it."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal

import orjson

from ebench.config.settings import Settings
from ebench.store.folder import RunFolder

FINISH_SECONDS = 120


@dataclass
class Job:
    folder: str
    mode: Literal["offline", "online"]
    project: str
    transcripts: bool


class Publisher:
    """It logs progress until its input closes, which a killed launcher's does too."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._log = TemporaryFile()  # noqa: SIM115
        home = Path(job.folder).resolve() / "wandb"
        quiet = {"WANDB_ERROR_REPORTING": "false", "WANDB_MODE": job.mode, "WANDB_SILENT": "true"}
        # An offline run is synced later, and needs its staged tables then.
        folders = {"WANDB_DATA_DIR": str(home / "data"), "WANDB_CACHE_DIR": str(home / "cache")}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "ebench.publish.upload", orjson.dumps(asdict(job)).decode()],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            env=os.environ | quiet | folders,
            start_new_session=True,
        )

    def finish(self, seconds: float | None = FINISH_SECONDS) -> str | None:
        """Has the final numbers sent. Returns what went wrong, if anything did."""
        try:
            self._process.communicate(b"finish", timeout=seconds)
        except subprocess.TimeoutExpired:
            return f"it did not finish within {seconds:g} s"
        finally:
            self.stop()
        self._log.seek(0)
        last_line = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
        return (
            (last_line or f"it ended with status {self._process.returncode}")
            if self._process.returncode
            else None
        )

    def stop(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def whereabouts(self) -> str:
        if self._job.mode == "online":
            return f"W&B: sent to the project {self._job.project}."
        folder = self._job.folder
        return f"W&B: saved offline in {Path(folder, 'wandb')}. `ebench publish {folder}` uploads the run."


@contextmanager
def published(settings: Settings, folder: RunFolder, hurried: Callable[[], bool]) -> Iterator[None]:
    """Around a launch. One that must stop within seconds sends no final numbers."""
    if settings.wandb == "off":
        yield
        return
    publisher = Publisher(
        Job(str(folder.path), settings.wandb, settings.wandb_project, settings.wandb_transcripts)
    )
    try:
        yield
        if folder.exists() and not hurried():
            problem = publisher.finish()
            later = f"The results are not affected, and `ebench publish {folder}` tries again."
            print(f"W&B failed: {problem.rstrip('.')}. {later}" if problem else publisher.whereabouts())
    finally:
        publisher.stop()
