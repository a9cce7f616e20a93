"""The one writer of a run folder.

Each table's newest part is written again under its own name until it is full. No file is ever merged or
deleted, so a glob over the parts is exact at every moment, and there is nothing to repair after a kill.
"""

from collections import deque
from collections.abc import Iterable
from itertools import groupby
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from ebench.errors import UserError
from ebench.files import write_whole
from ebench.store.folder import RunFolder
from ebench.store.manifest import Manifest
from ebench.store.tables import SCHEMAS, Record
from ebench.tasks.task import Task, write_tasks

# Before compression. Larger parts mean fewer files, and more to write again at each flush.
PART_BYTES = 8_000_000


class RunWriter:
    """Holds the folder's lock while open. One thread may `add` while another calls `flush`."""

    def __init__(self, folder: RunFolder, part_bytes: int = PART_BYTES) -> None:
        self.folder, self._part_bytes = folder, part_bytes
        self._lock = FileLock(folder.path / ".lock", blocking=False)
        self._added: deque[tuple[str, Record]] = deque()

    def __enter__(self) -> Self:
        path = self.folder.path
        taken = [name for name in ("tasks", "summary.json", "report.html") if (path / name).exists()]
        if taken and not (path / "episodes").is_dir():
            raise UserError(f"out={path} is not a run folder, and a run would overwrite its {taken[0]}.")
        try:
            self.folder.path.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise UserError(
                f"Another launcher is writing to {self.folder.path}. Wait, or use another out=."
            ) from None
        except OSError as error:
            raise UserError(f"Cannot write to out={self.folder.path}: {error.strerror}.") from None
        self._parts = {table: _NewestPart(self.folder, table, self._part_bytes) for table in SCHEMAS}
        return self

    def __exit__(self, *exception: object) -> None:
        self._lock.release()

    def write_plan(self, manifest: Manifest, tasks: Iterable[Task]) -> None:
        ordered = sorted(tasks, key=lambda task: (task.domain, task.suite, task.id))
        for (domain, suite), group in groupby(ordered, lambda task: (task.domain, task.suite)):
            write_tasks(self.folder.path / "tasks" / domain / f"{suite}.jsonl", group, replace=True)
        self.write_manifest(manifest)

    def write_manifest(self, manifest: Manifest) -> None:
        write_whole(self.folder.path / "run.json", manifest.model_dump_json(indent=1).encode())

    def add(self, table: str, row: Record) -> None:
        self._added.append((table, row))

    def flush(self) -> None:
        """Makes all rows added so far durable. If it raises, calling it again loses and repeats nothing."""
        for _ in range(len(self._added)):
            table, row = self._added.popleft()
            self._parts[table].unwritten.append(row)
        for part in self._parts.values():
            part.write()


class _NewestPart:
    def __init__(self, folder: RunFolder, table: str, part_bytes: int) -> None:
        self.unwritten: list[Record] = []
        self._directory, self._schema, self._part_bytes = folder.path / table, SCHEMAS[table], part_bytes
        self._number = 1 + max(
            (int(part.stem.removeprefix("part-")) for part in folder.parts(table)), default=0
        )
        self._written = self._schema.empty_table()
        if self._number == 1:
            # An empty first part lets a query over the glob work from the first moment.
            self._save(self._written)

    def write(self) -> None:
        if not self.unwritten:
            return
        rows = pa.concat_tables([self._written, pa.Table.from_pylist(self.unwritten, self._schema)])
        self._save(rows := rows.combine_chunks())
        self.unwritten, self._written = [], rows
        if rows.nbytes >= self._part_bytes:
            self._number, self._written = self._number + 1, self._schema.empty_table()

    def _save(self, rows: pa.Table) -> None:
        buffer = pa.BufferOutputStream()
        pq.write_table(rows, buffer, compression="zstd")
        write_whole(self._directory / f"part-{self._number:06}.parquet", buffer.getvalue().to_pybytes())
