import pyarrow.parquet as pq
import pytest
from support.runs import add_episode, costing, task, write_run

from ebench.errors import UserError
from ebench.metrics import open_runs
from ebench.report import conclude
from ebench.store.folder import RunFolder
from ebench.store.tables import EpisodeKey
from ebench.store.writer import RunWriter


def test_results_stay_as_they_were_opened_while_a_sweep_writes(tmp_path):
    write_run(tmp_path, [("a", task(1), [None] * 3)], {"a": costing(1)})
    opened = []
    with RunWriter(RunFolder(tmp_path)) as writer:
        for trial in range(3):
            add_episode(writer, EpisodeKey("a", "music", "core", "base", "1", trial), task(1), True)
            writer.flush()
            opened.append(open_runs(tmp_path))
    query = "SELECT graded, cost_usd, (SELECT count(*) FROM turns) FROM leaderboard WHERE domain = 'all'"
    assert [results.sql(query).fetchall()[0] for results in opened] == [(1, 1, 1), (2, 2, 2), (3, 3, 3)]


@pytest.fixture
def in_parts(tmp_path):
    return write_run(
        tmp_path, [("a", task(n, "f"), [1]) for n in range(250)], {"a": costing(1)}, part_bytes=1
    )


def test_parts_from_before_a_column_was_added_still_count(in_parts):
    for part in RunFolder(in_parts).parts("episodes")[::2]:
        pq.write_table(pq.read_table(part).drop_columns("code_calls"), part)
    conclude(RunFolder(in_parts))
    assert open_runs(in_parts).sql("SELECT DISTINCT graded, cost_usd FROM leaderboard").fetchall() == [
        (250, 250)
    ]


@pytest.mark.parametrize("number", [0, -1])
def test_a_damaged_part_is_named(in_parts, number):
    part = RunFolder(in_parts).parts("turns")[number]
    part.write_bytes(part.read_bytes()[:200])
    with pytest.raises(UserError, match=part.name):
        open_runs(in_parts)
