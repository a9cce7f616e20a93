import json

from support.runs import Outcome, costing, reply, task, write_run

from ebench.report import conclude
from ebench.store.folder import RunFolder


def concluded(path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    conclude(RunFolder(path))
    groups = json.loads((path / "summary.json").read_text())["groups"]
    return {(group["model"], group["domain"]): group for group in groups}, capsys.readouterr().out


def test_the_summary_and_the_table_agree(tmp_path, capsys, monkeypatch):
    results = [("a", task(1), [1, 1, 1]), ("a", task(2, domain="shop"), [1, 0, 0])]
    groups, table = concluded(write_run(tmp_path, results, {"a": costing(0.25)}), capsys, monkeypatch)
    assert groups.keys() == {("a", "all"), ("a", "music"), ("a", "shop")}
    overall = groups["a", "all"]
    assert (overall["planned"], overall["graded"], overall["cost_usd_per_task"]) == (6, 6, 0.25)
    assert (overall["pass_at"]["3"], overall["pass_hat"]["3"], overall["on_front"]) == (1, 0.5, True)
    row = next(line.split() for line in table.splitlines() if line.startswith("a "))
    assert row[1] == "66.7%"
    assert row[3:6] == ["100.0%", "50.0%", "*$0.250"]


def test_a_run_with_nothing_graded_has_no_score(tmp_path, capsys, monkeypatch):
    groups, table = concluded(write_run(tmp_path, [("a", task(1), [None] * 3)]), capsys, monkeypatch)
    assert (groups["a", "all"]["avg"], groups["a", "all"]["avg_bounds"]) == (None, [0, 1])
    assert "0 of 3 episodes are graded" in table


def test_every_caveat_is_shown_within_80_columns(tmp_path, capsys, monkeypatch):
    name = "some-lab/A-Very-Long-Model-Name-235B-[bold]-Instruct"
    trials = [
        Outcome(True, [reply(served_model="v1")]),
        Outcome(False, [reply(served_model="v2\x1b[2J", unparsed=True)], {"stop": "length"}),
        None,
    ]
    results = [(name, task(1), trials), ("idle", task(1), [0, 0, 0])]
    models = {name: {"price": {"input": 0.000123, "output": 1}}, "idle": {"scripted": "idle"}}
    _, table = concluded(write_run(tmp_path, results, models), capsys, monkeypatch)
    assert max(len(line) for line in table.splitlines() if not line.startswith("Report: ")) <= 80
    assert "\x1b" not in table
    assert "…" not in table
    for part in ("33.3%", "to 66.7%", "!50.0%", "served model changed", "[bold]", "(scripted)", "$0.000123"):
        assert part in table


def test_models_with_as_many_but_other_tasks_are_flagged(tmp_path, capsys, monkeypatch):
    _, table = concluded(write_run(tmp_path, [("a", task(1), [1]), ("b", task(2), [1])]), capsys, monkeypatch)
    assert "not all given the same tasks" in table
