import errno
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import rows
from support.runs import Outcome, reply, task, write_run

from ebench.episode.turn import Call, Turn, Usage
from ebench.errors import UserError
from ebench.files import write_whole
from ebench.store.folder import RunFolder, transcripts
from ebench.store.tables import EpisodeKey, episode_row, turn_row
from ebench.store.writer import RunWriter

TASK = task("one")
texts, counts = st.text(max_size=20), st.integers(0, 2**40)
plain_calls = st.builds(Call, texts, texts, texts, texts, st.sampled_from(["ok", "refused", "malformed"]))
calls = st.builds(replace, plain_calls, inner=st.lists(plain_calls, max_size=2))
turns = st.builds(
    Turn,
    text=texts,
    calls=st.lists(calls, max_size=2),
    reply=st.none() | texts,
    usage=st.none() | st.builds(Usage, input_tokens=counts, output_tokens=counts),
    cost_usd=st.none() | st.floats(0, 1e6),
)


def key(trial):
    return EpisodeKey("model", "music", "core", "base", TASK.id, trial)


def add_episode(writer, trial, played):
    for number, turn in enumerate(played):
        writer.add("turns", turn_row(key(trial), number, turn))
    writer.add("episodes", episode_row(key(trial), TASK, played, Outcome(True).verdict_for(TASK)))


@settings(max_examples=25)
@given(st.lists(st.tuples(st.lists(turns, min_size=1, max_size=3), st.booleans()), max_size=4))
def test_unfinished_episodes_read_back_as_they_were_written(episodes):
    with TemporaryDirectory() as path, RunWriter(RunFolder(Path(path)), part_bytes=600) as writer:
        for trial, (played, graded) in enumerate(episodes):
            if graded:
                add_episode(writer, trial, played)
            else:
                for number, turn in enumerate(played):
                    writer.add("turns", turn_row(key(trial), number, turn))
            writer.flush()
        with writer.folder.connect() as database:
            read = dict(transcripts(writer.folder.unfinished_turns(database)))
    assert read == {key(trial): played for trial, (played, graded) in enumerate(episodes) if not graded}


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 3), st.sampled_from([None, 0, 1]), st.booleans()), max_size=6),
    st.sampled_from([1, 1500, 10**6]),
)
def test_failed_writes_and_kills_neither_lose_nor_repeat_what_was_flushed(steps, part_bytes):
    """A step adds episodes, flushes to a disk that may fill after so many files, and may end in a kill."""
    with TemporaryDirectory() as path:
        writer = RunWriter(RunFolder(Path(path)), part_bytes).__enter__()
        added, durable, serial = set(), set(), iter(range(100))
        for count, files_that_fit, killed in steps:
            for _ in range(count):
                add_episode(writer, trial := next(serial), [reply(), reply()])
                added.add(trial)
            if flushed(writer, files_that_fit):
                durable = set(added)
            stored = [trial for (trial,) in rows(path, "SELECT trial FROM episodes")]
            assert len(stored) == len(set(stored)) and durable <= set(stored) <= added
            played = rows(path, "SELECT trial, turn FROM turns")
            assert len(played) == len(set(played)) and {(t, n) for t in stored for n in (0, 1)} <= set(played)
            if killed:
                writer.__exit__()
                writer, added = RunWriter(RunFolder(Path(path)), part_bytes).__enter__(), set(stored)
        writer.flush()
        writer.__exit__()
        assert rows(path, "SELECT trial FROM episodes ORDER BY ALL") == [(t,) for t in sorted(added)]


def flushed(writer, files_that_fit):
    written = []

    def write(path, content):
        if len(written) == files_that_fit:
            raise OSError(errno.ENOSPC, "No space left on device")
        written.append(write_whole(path, content))

    with patch("ebench.store.writer.write_whole", write):
        try:
            writer.flush()
        except OSError:
            return False
    return True


def test_the_footer_of_an_episodes_part_still_fits_after_the_part_has_grown(tmp_path):
    part = tmp_path / "episodes" / "part-000001.parquet"
    with RunWriter(RunFolder(tmp_path)) as writer:
        for trial in range(5):
            add_episode(writer, trial, [reply()])
            writer.flush()
            if trial == 2:
                footer, before = pq.read_metadata(part), pq.read_table(part)
    assert pq.ParquetFile(part, metadata=footer).read() == before


def test_an_open_run_stays_as_it_was_while_the_writer_goes_on(tmp_path):
    with RunWriter(RunFolder(tmp_path)) as writer:
        add_episode(writer, 0, [reply()])
        writer.flush()
        database = writer.folder.connect()
        add_episode(writer, 1, [reply()])
        writer.flush()
    assert database.sql("SELECT trial FROM turns UNION ALL SELECT trial FROM episodes").fetchall() == [
        (0,),
        (0,),
    ]


def test_many_flushes_leave_few_files(tmp_path):
    with RunWriter(RunFolder(tmp_path)) as writer:
        for number in range(200):
            writer.add("turns", turn_row(key(0), number, reply()))
            writer.flush()
    assert len([*tmp_path.rglob("*.parquet")]) == 3


def test_a_new_writer_goes_on_with_a_part_but_leaves_one_of_another_release_alone(tmp_path):
    def add(trial):
        with RunWriter(RunFolder(tmp_path)) as writer:
            add_episode(writer, trial, [reply()])
            writer.flush()

    for trial in range(8):
        add(trial)
    assert len([*tmp_path.rglob("*.parquet")]) == 3
    part = tmp_path / "turns" / "part-000001.parquet"
    pq.write_table(pq.read_table(part).append_column("later", [[1] * 8]), part)
    content = part.read_bytes()
    add(8)
    assert part.read_bytes() == content
    assert (
        rows(tmp_path, "SELECT count(trial) FROM turns UNION ALL SELECT count(*) FROM episodes") == [(9,)] * 2
    )


def test_a_column_that_an_older_part_lacks_is_null(tmp_path):
    run = write_run(tmp_path / "run", [("model", TASK, [True])])
    part = run / "turns" / "part-000001.parquet"
    pq.write_table(pa.table(pq.read_table(part)).drop_columns("served_model"), part)
    assert RunFolder(run).relation(duckdb.connect(), "turns").select("served_model").fetchall() == [(None,)]


def test_a_copied_or_damaged_part_is_named(tmp_path):
    run = write_run(tmp_path / "run", [("model", TASK, [True])])
    part = run / "episodes" / "part-000001.parquet"
    copy = Path(shutil.copy(part, part.with_stem("part-000001 copy")))
    with pytest.raises(UserError, match=r"copy\.parquet is not one of"):
        RunFolder(run).connect()
    copy.unlink()
    part.write_bytes(part.read_bytes()[:100])
    with pytest.raises(UserError, match=r"damaged file.*part-000001"):
        RunFolder(run).connect()
