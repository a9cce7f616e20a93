import pytest
from support.runs import costing, task, write_run

from ebench.errors import UserError
from ebench.metrics import open_runs


def merged(tmp_path, first, second, **second_settings):
    old = write_run(tmp_path / "old's [1]", first)
    new = write_run(tmp_path / "new", second, **second_settings)
    query = "SELECT model, suite, graded, cost_usd_per_task FROM scores WHERE domain = 'all' ORDER BY ALL"
    return open_runs(old, new, old).sql(query).fetchall()


def test_models_and_domains_from_several_runs_share_a_leaderboard(tmp_path):
    second = [("a", task(2, domain="shop"), [0]), ("b", task(1), [1])]
    rows = merged(tmp_path, [("a", task(1), [1])], second)
    assert rows == [("a", "core", 2, None), ("b", "core", 1, None)]


@pytest.mark.parametrize("other", [task(2, world="world-2"), task(1, request="Something else")])
def test_other_worlds_or_tasks_are_kept_apart(tmp_path, other):
    rows = merged(tmp_path, [("a", task(1), [1])], [("a", other, [0])])
    assert [row[:3] for row in rows] == [("a", "core (new)", 1), ("a", "core (old's [1])", 1)]


@pytest.mark.parametrize(
    ("second", "settings"),
    [(2, {"models": {"a": {"params": {"temperature": 0}}}}), (2, {"max_turns": 5}), (1, {})],
)
def test_other_settings_and_repeats_are_kept_apart(tmp_path, second, settings):
    rows = merged(tmp_path, [("a", task(1), [1])], [("a", task(second), [0])], **settings)
    assert [row[:3] for row in rows] == [("a (new)", "core", 1), ("a (old's [1])", "core", 1)]


def test_the_last_runs_price_holds_for_all(tmp_path):
    old = write_run(tmp_path / "old", [("a", task(1), [1])], {"a": costing(1)})
    new = write_run(tmp_path / "new", [("a", task(1), [1])], {"a": costing(3)})
    assert open_runs(old, new).sql("SELECT cost_usd FROM episodes").fetchall() == [(3,), (3,)]


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("episodes/part-000001.parquet", "damaged"),
        ("tasks/music/core.jsonl", "Restore"),
        ("run.json", "cannot be"),
    ],
)
def test_a_damaged_run_is_named(tmp_path, file, message):
    (write_run(tmp_path, [("a", task(1), [1])]) / file).write_text("")
    with pytest.raises(UserError, match=message):
        open_runs(tmp_path)
