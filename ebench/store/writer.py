"""The one writer of a run folder.

Each table's newest part is written again under its own name until it is full. No file is ever merged or
deleted, so a glob over the parts is exact at every moment, and there is nothing to repair after a kill.
"""

import time
from collections import deque
from collections.abc import Callable, Container, Iterable
from contextlib import ExitStack, suppress
from itertools import groupby
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from ebench.errors import UserError
from ebench.files import write_whole
from ebench.store.bucket import PAGE, SUMMARY
from ebench.store.folder import RunFolder
from ebench.store.lease import Lease
from ebench.store.manifest import Manifest
from ebench.store.spending import SPENDING, Spending
from ebench.store.tables import SCHEMAS, Record
from ebench.tasks.task import Task

# Before compression. Larger parts mean fewer files, and more to write again at each flush.
PART_BYTES = 8_000_000
_ROW_GROUPS = 64
_SMALL_FILE_BYTES = 128_000
_LONGEST_WAIT_SECONDS = 15
_PIECES = "report_files"


class RunWriter:
    """Holds the folder's lock while open. One thread may `add` while another calls `flush`."""

    def __init__(self, folder: RunFolder, part_bytes: int = PART_BYTES) -> None:
        self.folder, self._part_bytes = folder, part_bytes
        self._added: deque[tuple[str, Record]] = deque()
        self._opened_at = self._episodes_at = time.monotonic()

    def __enter__(self) -> Self:
        path, bucket = self.folder.path, self.folder.bucket
        if "working_dir_files" in path.resolve().parts:
            raise UserError(
                f"out={path} is in the job's working directory, which Ray deletes when the job ends. "
                "Use a path that lasts, or s3://bucket/name."
            )
        self._refuse_other_folders()
        with ExitStack() as held:
            try:
                path.mkdir(parents=True, exist_ok=True)
                held.enter_context(FileLock(path / ".lock", blocking=False))
                if bucket:
                    self._lease = held.enter_context(Lease(bucket))
                    bucket.pull()
                    self._refuse_other_folders(bucket.listing(""))
                self._parts = {
                    table: _NewestPart(self.folder, table, self._part_bytes, self.save) for table in SCHEMAS
                }
            except Timeout:
                raise UserError(
                    f"Another launcher is writing to {self.folder}. Wait, or use another out=."
                ) from None
            except OSError as error:
                raise UserError(f"Cannot write to out={self.folder}: {error.strerror or error}.") from None
            self._held = held.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._held.close()

    def write_plan(self, manifest: Manifest, tasks: Iterable[Task]) -> None:
        ordered = sorted(tasks, key=lambda task: (task.domain, task.suite, task.id))
        for (domain, suite), group in groupby(ordered, lambda task: (task.domain, task.suite)):
            lines = "".join(f"{task.model_dump_json()}\n" for task in group)
            self.save(f"tasks/{domain}/{suite}.jsonl", lines.encode())
        self.write_manifest(manifest)

    def write_manifest(self, manifest: Manifest) -> None:
        self.save("run.json", manifest.model_dump_json(indent=1).encode())

    def write_unrecorded(self, usd: float) -> None:
        self.save(SPENDING, Spending(unrecorded_usd=usd).model_dump_json().encode())

    def upload_reports(self, *, page: bool = True) -> None:
        """For those just written into the folder, which may be only a mirror. A page goes after its pieces."""
        if not (bucket := self.folder.bucket):
            return
        path = self.folder.path
        with bucket.explaining():
            self.save(SUMMARY, (path / SUMMARY).read_bytes())
            if page:
                pieces = {f"{_PIECES}/{file.name}" for file in (path / _PIECES).glob("piece-*.js")}
                there = {name for name in bucket.listing(_PIECES) if name.startswith(f"{_PIECES}/piece-")}
                # Pieces are named by their content.
                for name in [*(pieces - there), PAGE]:
                    self.save(name, (path / name).read_bytes())
                for name in there - pieces:
                    bucket.delete(name)

    def add(self, table: str, row: Record) -> None:
        self._added.append((table, row))

    def flush(self, *, everything: bool = True) -> None:
        """Makes the rows added so far durable. If it raises, calling it again loses and repeats nothing.

        Unless `everything` is asked for, a long launch writes episodes less often, which keeps their row groups
        few. That risks nothing: a resumed launch grades the same turns again without buying any.
        """
        for _ in range(len(self._added)):
            table, row = self._added.popleft()
            self._parts[table].unwritten.append(row)
        now = time.monotonic()
        due = now - self._episodes_at >= min((now - self._opened_at) / 50, _LONGEST_WAIT_SECONDS)
        for table, part in self._parts.items():
            if table != "episodes" or everything or due:
                part.write()
        if due:
            self._episodes_at = now

    def _refuse_other_folders(self, unmirrored: Container[str] = ()) -> None:
        path = self.folder.path
        taken = [name for name in (SUMMARY, PAGE) if name in unmirrored or (path / name).is_file()]
        taken += ["tasks"] * any((path / "tasks").rglob("*.*"))
        if taken and not (path / "episodes").is_dir():
            raise UserError(
                f"out={self.folder} is not a run folder, and a run would overwrite its {taken[0]}."
            )

    def save(self, name: str, content: bytes) -> None:
        """Writes a whole file of the run. Every file must go this way, or a bucket would not get it."""
        if self.folder.bucket:
            self._lease.confirm()
            self.folder.bucket.upload(name, content)
        else:
            write_whole(self.folder.path / name, content)


class _NewestPart:
    def __init__(
        self, folder: RunFolder, table: str, part_bytes: int, save: Callable[[str, bytes], None]
    ) -> None:
        self.unwritten: list[Record] = []
        self._table, self._schema, self._part_bytes, self._save = table, SCHEMAS[table], part_bytes, save
        parts = folder.parts(table)
        self._earlier = parts[-1] if parts else None
        self._number = int(self._earlier.stem.removeprefix("part-")) + 1 if self._earlier else 1
        self._groups: list[pa.Table] = []
        if not parts:
            # An empty first part lets a query over the glob work from the first moment.
            self._store([])

    def write(self) -> None:
        if not self.unwritten:
            return
        self._take_up_earlier()
        groups = [*self._groups, pa.Table.from_pylist(self.unwritten, self._schema)]
        # A reader may take the footer from one version of a file and the rows from the next. In episodes, which
        # people query during a run, each row group therefore keeps its bytes and its place.
        if self._table != "episodes":
            groups = [pa.concat_tables(groups).combine_chunks()]
        self._store(groups)
        self.unwritten, self._groups = [], groups
        if len(groups) >= _ROW_GROUPS or sum(group.nbytes for group in groups) >= self._part_bytes:
            self._number, self._groups = self._number + 1, []

    def _take_up_earlier(self) -> None:
        """Goes on with a small part, if it would be written again just as it is. One of another release would not."""
        path, self._earlier = self._earlier, None
        if path and path.stat().st_size < min(_SMALL_FILE_BYTES, self._part_bytes):
            content = path.read_bytes()
            with suppress(pa.ArrowException, OSError, ValueError):
                part = pq.ParquetFile(pa.BufferReader(content))
                groups = [part.read_row_group(n).cast(self._schema) for n in range(part.num_row_groups)]
                if self._encoded(groups) == content:
                    self._number, self._groups = self._number - 1, groups

    def _store(self, groups: list[pa.Table]) -> None:
        self._save(f"{self._table}/part-{self._number:06}.parquet", self._encoded(groups))

    def _encoded(self, groups: list[pa.Table]) -> bytes:
        buffer = pa.BufferOutputStream()
        with pq.ParquetWriter(buffer, self._schema, compression="zstd") as writer:
            for group in groups:
                writer.write_table(group)
        return bytes(buffer.getvalue())
