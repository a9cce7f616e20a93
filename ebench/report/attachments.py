"""Receipts and transcripts, in pieces that the page loads when an episode is opened.

A page that is opened from disk may not read files, but it may load scripts. So each piece is a script that
hands over gzipped lines, each line a key, a tab and JSON.
"""

import hashlib
import math
import os
from base64 import b64encode
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
from isal import isal_zlib

from ebench.metrics import Results
from ebench.metrics.inputs import renamed_columns
from ebench.metrics.merge import Run
from ebench.metrics.results import ANALYSIS
from ebench.report.receipt import receipt
from ebench.store.folder import read_parts

EPISODES_PER_PIECE = 512
# Below this the pieces go into the page, which is then one file that can be sent as it is.
INLINE_BYTES = 8_000_000

_STORED = """
SELECT episode, episode_key(model, suite, mode, domain, task_id, trial),
    suite, domain, task_id, change, missing, unexpected, wrong
FROM (SELECT episode, model, suite, mode, domain, task_id, trial FROM graded_episodes WHERE episode // $size = $batch)
JOIN stored_episodes USING (model, suite, mode, domain, task_id, trial)
ORDER BY episode
"""


class Attachments:
    def __init__(self, results: Results, folder: Path) -> None:
        self._results, self._folder = results, folder
        self.pieces: set[Path] = set()
        folder.mkdir(parents=True, exist_ok=True)
        with results.reading_files():
            self.receipt_pieces = list(self._write_receipts(self._write_transcripts()))

    def take_if_small(self) -> list[str]:
        if sum(piece.stat().st_size for piece in self.pieces) > INLINE_BYTES:
            return []
        pieces, self.pieces = self.pieces, set()
        return [piece.read_text("ascii") for piece in sorted(pieces)]

    def _write_transcripts(self) -> dict[str, list[str]]:
        """One piece for each Parquet part, so nothing is sorted. Returns the pieces that hold each episode."""
        holders = defaultdict(list)
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as threads:
            for run in self._results.runs:
                for name, episodes in threads.map(partial(self._write_turns, run), run.folder.parts("turns")):
                    for episode in episodes:
                        holders[episode].append(name)
        return holders

    def _write_turns(self, run: Run, part: Path) -> tuple[str, set[str]]:
        query = (ANALYSIS / "page" / "transcripts.sql").read_text("utf-8")
        with self._results.database.cursor() as cursor:
            cursor.register("stored", read_parts(cursor, "turns", [part]))
            rows = cursor.sql(
                f"WITH part AS (SELECT {renamed_columns(run)} FROM stored) {query}"
            ).to_arrow_table()
        # Arrow keeps a column's strings end to end, which saves copying gigabytes through Python.
        chunks = rows["line"].cast(pa.large_binary()).chunks
        texts = (lines.buffers()[2][: lines.total_values_length] for lines in chunks if len(lines))
        return self._write(texts), set(rows["episode"].unique().to_pylist())

    def _write_receipts(self, holders: dict[str, list[str]]) -> Iterator[str]:
        runs = self._results.runs
        tasks = {(suite, t.domain, t.id): t for run in runs for suite, _, t in run.named_tasks()}
        for rows in self._stored_changes():
            # Episodes are in the order of their tasks, and most tries at a task leave the same change.
            distinct: dict[tuple[str, ...], int] = {}
            lines = []
            for episode, key, *row in rows:
                first = distinct.setdefault(tuple(row), episode)
                if first == episode:
                    lines.append(
                        b"receipt %d\t%b\n"
                        % (episode, orjson.dumps(receipt(tasks[tuple(row[:3])], *row[3:])))
                    )
                places = {"receipt": first, "key": key, "transcript": holders.get(key, [])}
                lines.append(b"%d\t%b\n" % (episode, orjson.dumps(places)))
            yield self._write(lines)

    def _stored_changes(self) -> Iterator[list[tuple[Any, ...]]]:
        """A piece at a time. Sorting holds rows in memory, so a large run is read in a few batches."""
        [(total,)] = self._results.sql("SELECT count(*) FROM graded_episodes").fetchall()
        size = EPISODES_PER_PIECE * max(32, math.ceil(total / EPISODES_PER_PIECE / 12))
        for batch in range(math.ceil(total / size)):
            cursor = self._results.database.execute(_STORED, {"size": size, "batch": batch})
            while rows := cursor.fetchmany(EPISODES_PER_PIECE):
                yield rows

    def _write(self, texts: Iterable[bytes]) -> str:
        """Named by its content, so that a page left open can never load a later report's episodes as its own."""
        gzip = isal_zlib.compressobj(1, wbits=16 + isal_zlib.MAX_WBITS)
        packed = b"".join([*map(gzip.compress, texts), gzip.flush()])
        name = f"piece-{hashlib.sha256(packed).hexdigest()[:12]}"
        self.pieces.add(file := self._folder / f"{name}.js")
        file.write_bytes(b'receivePiece("%b", "%b");' % (name.encode(), b64encode(packed)))
        return name


def remove_pieces(folder: Path, keep: Container[Path]) -> None:
    for piece in folder.glob("piece-*.js"):
        if piece not in keep:
            piece.unlink()
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
