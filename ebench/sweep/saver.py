"""Keeps a launch's plan and rows on disk, and knows when the disk has fallen behind."""

import asyncio
import errno
import time
from collections.abc import Callable
from contextlib import suppress

from ebench.errors import UserError
from ebench.store.manifest import Manifest
from ebench.store.writer import RunWriter
from ebench.sweep.backlog import Backlog

_FLUSH_SECONDS = 1.0
_UNSAVED_SECONDS = 2.0
_STORE_PATIENCE_SECONDS = 120
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Saver:
    def __init__(
        self,
        writer: RunWriter,
        backlog: Backlog,
        unrecorded_usd: Callable[[], float],
        halt: Callable[[str], None],
    ) -> None:
        self.has_saved_plan = False
        self._writer, self._backlog, self._halt = writer, backlog, halt
        self._saved_at = time.monotonic()
        self._unrecorded_usd = unrecorded_usd
        self._manifest: Manifest | None = None
        self._saved_manifest: Manifest | None = None
        self._lost_usd = self._noted_usd = writer.folder.unrecorded_usd()

    def is_keeping_up(self) -> bool:
        return time.monotonic() - self._saved_at < _UNSAVED_SECONDS

    def save_plan(self) -> None:
        """Not before a model is ready, so that a launch with a mistyped endpoint leaves the run as it was."""
        if self.has_saved_plan:
            # A model may become ready hours in. The next flush writes this, and can wait for a store that is away.
            self._manifest = self._backlog.manifest.model_copy(deep=True)
        else:
            self._writer.write_plan(self._backlog.manifest, self._backlog.tasks)
            self.has_saved_plan = True

    async def keep_saving(self, ended: asyncio.Event) -> None:
        """Until `ended`, and then once more."""
        while True:
            last, began = ended.is_set(), time.monotonic()
            try:
                await asyncio.to_thread(self._save, self._lost_usd + self._unrecorded_usd(), everything=last)
                self._saved_at = began
            except UserError as error:
                self._halt(str(error))
            except OSError as error:
                # Nothing is bought meanwhile, so a store that may come back is worth waiting for.
                if last or error.errno in _DISK_FULL or began > self._saved_at + _STORE_PATIENCE_SECONDS:
                    self._halt(f"Cannot write to {self._writer.folder}: {error.strerror or error}.")
            if last:
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), began + _FLUSH_SECONDS - time.monotonic())

    def _save(self, unrecorded_usd: float, *, everything: bool) -> None:
        """If the launcher is killed, its requests in flight are still billed. The note keeps them in the budget."""
        self._writer.flush(everything=everything)
        if unrecorded_usd != self._noted_usd:
            self._writer.write_unrecorded(unrecorded_usd)
            self._noted_usd = unrecorded_usd
        if (manifest := self._manifest) and manifest is not self._saved_manifest:
            self._writer.write_manifest(manifest)
            self._saved_manifest = manifest
