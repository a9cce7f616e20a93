import json
from math import comb
from random import Random
from statistics import mean

import pytest
from support.runs import OTHER_ROW, ROW, Outcome, costing, reply, task, write_run

from ebench.episode.turn import Call, Turn, Usage
from ebench.errors import UserError
from ebench.grading import Mismatch
from ebench.metrics import open_runs


def board(path):
    return {row["model"]: row for row in open_runs(path).rows("FROM leaderboard WHERE domain = 'all'")}


@pytest.mark.parametrize("seed", range(4))
def test_rates_bounds_and_fronts_match_their_definitions(tmp_path, seed):
    rng = Random(seed)
    tasks = [(task(n, f"f{n % 4}", rng.choice(["music", "shop"])), rng.randint(2, 5)) for n in range(10)]
    prices = {model: rng.choice([0, 1, 1, 2, 3]) for model in "abcdef"}
    outcomes = [True, False, None] if seed % 2 else [True, False]
    results = [(model, one, rng.choices(outcomes, k=n)) for model in prices for one, n in tasks]
    rows = board(write_run(tmp_path, results, {model: costing(usd) for model, usd in prices.items()}))
    for model, row in rows.items():
        trials = [trials for name, _, trials in results if name == model]
        counts = [(len(t), t.count(True)) for t in trials]
        assert (row["planned"], row["graded"]) == (
            sum(map(len, trials)),
            sum(len(t) - t.count(None) for t in trials),
        )
        best = mean(1 - t.count(False) / len(t) for t in trials)
        assert row["avg_bounds"] == pytest.approx([mean(c / n for n, c in counts), best])
        assert (
            row["avg_interval"][0] < row["avg"] == row["avg_bounds"][0] < best + 1e-9 < row["avg_interval"][1]
        )
        for k in range(1, max(counts)[0] + 1):
            if k > min(counts)[0]:
                assert row["pass_at"][k - 1] is row["pass_hat"][k - 1] is None
                continue
            assert row["pass_at"][k - 1] == pytest.approx(
                mean(1 - comb(n - c, k) / comb(n, k) for n, c in counts)
            )
            assert row["pass_hat"][k - 1] == pytest.approx(mean(comb(c, k) / comb(n, k) for n, c in counts))
        points = {(prices[name], other["avg"]) for name, other in rows.items()} - {
            (prices[model], row["avg"])
        }
        assert row["on_front"] == (not any(usd <= prices[model] and avg >= row["avg"] for usd, avg in points))
        assert row["rank"] == 1 + sum(other["avg"] > row["avg"] for other in rows.values())


def test_an_unknown_cost_is_never_zero(tmp_path):
    results = [
        ("priced", task(1), [1, 0]),
        ("unpriced", task(1), [1, 1]),
        ("no-usage", task(1), [1, Outcome(True, [reply(), reply(usage=None)])]),
    ]
    rows = board(write_run(tmp_path, results, {"priced": costing(2), "no-usage": costing(1)}))
    assert {model: (row["cost_usd_per_task"], row["on_front"]) for model, row in rows.items()} == {
        "priced": (2, True),
        "unpriced": (None, False),
        "no-usage": (None, False),
    }
    assert rows["priced"]["cost_usd_per_success"] == 4


def test_tokens_are_priced_by_class_at_the_latest_prices(tmp_path):
    usage = Usage(input_tokens=1000, cached_tokens=800, output_tokens=100)
    turns = [reply(calls=3, usage=usage, cost_usd=9), reply(usage=usage, cost_usd=9), Turn(finish="context")]
    prices = {"a": {"price": {"input": 10, "cached": 1, "output": 50}}}
    row = board(write_run(tmp_path, [("a", task(1), [Outcome(True, turns)])], prices))["a"]
    assert row["cost_usd_per_task"] == pytest.approx(2 * (200 * 10 + 800 + 100 * 50) / 1e6)
    assert (row["cache_share"], row["calls_per_turn"]) == (0.8, 1.5)


def test_ranks_that_the_data_cannot_separate_share_a_range(tmp_path):
    passing = {"a": range(30), "b": range(1, 29), "c": range(5), "oracle": range(40)}
    results = [(model, task(n), [n in passed]) for model, passed in passing.items() for n in range(40)]
    models = {"a": costing(5), "b": costing(1), "c": costing(0.01), "oracle": {"scripted": "oracle"}}
    rows = board(write_run(tmp_path, results, models))
    ranges = {model: row["rank_range"] for model, row in rows.items()}
    assert ranges == {"a": [1, 2], "b": [1, 2], "c": [3, 3], "oracle": None}
    # "a" leaves the front only when neither of the two tasks that it alone passed is drawn.
    assert rows["a"]["front_chance"] == pytest.approx(1 - (38 / 40) ** 40, abs=0.04)
    picks = open_runs(tmp_path).sql("SELECT pick, model FROM picks WHERE domain = 'all'").fetchall()
    assert dict(picks) == {"top": "a", "value": "b", "thrifty": "c"}


def test_a_barely_started_model_is_not_recommended(tmp_path):
    results = [("a", task(n), [n < 15]) for n in range(20)] + [
        ("b", task(n), [n == 0 or None]) for n in range(20)
    ]
    opened = open_runs(write_run(tmp_path, results, {"a": costing(5), "b": costing(1)}))
    assert opened.sql("SELECT DISTINCT model FROM picks").fetchall() == [("a",)]
    common = "SELECT DISTINCT model, task_count, rate FROM rates WHERE facet = 'common' ORDER BY model"
    assert opened.sql(common).fetchall() == [("a", 1, 1), ("b", 1, 1)]


def test_models_that_a_budget_stopped_together_are_still_compared(tmp_path):
    results = [
        (model, task(n), [n < passes if n < 10 else None])
        for model, passes in [("a", 9), ("b", 8)]
        for n in range(20)
    ]
    opened = open_runs(write_run(tmp_path, results, {"a": costing(5), "b": costing(1)}))
    picks = opened.sql("SELECT pick, model FROM picks WHERE domain = 'all'").fetchall()
    assert dict(picks) == {"top": "a", "value": "b", "thrifty": "b"}


def failure(change, stop="done", **mismatch):
    verdict = {"change": change, "mismatch": Mismatch(**mismatch), "change_hash": str(change), "stop": stop}
    return Outcome(False, verdict=verdict)


def test_each_failure_has_one_diagnosis(tmp_path):
    wrong = {"expected": ROW, "actual": ROW | {"after": {"stars": 4}}, "columns": ["stars"]}
    trials = {
        None: True,
        "nothing done": False,
        "hit a limit": failure([], "max_turns", missing=[ROW]),
        "missing rows": failure([ROW], missing=[OTHER_ROW]),
        "extra rows": failure([ROW, OTHER_ROW], unexpected=[OTHER_ROW]),
        "wrong rows": failure([wrong["actual"]], wrong=[wrong]),
        "several kinds": failure([OTHER_ROW], missing=[ROW], unexpected=[OTHER_ROW]),
    }
    opened = open_runs(write_run(tmp_path, [("a", task(1), list(trials.values()))]))
    assert [row["diagnosis"] for row in opened.rows("FROM episodes ORDER BY trial")] == list(trials)
    assert board(tmp_path)["a"]["silent_rate"] == pytest.approx(5 / 7)


def test_a_failure_that_left_the_right_state_says_what_was_wrong(tmp_path):
    answer, report, attempt = (ROW | {"table": name} for name in ("@answer", "@report", "@write_attempt"))
    trials = {
        "nothing done": failure([], missing=[answer]),
        "wrong answer": failure(
            [answer], wrong=[{"expected": answer, "actual": answer, "columns": ["value"]}]
        ),
        "wrong report": failure([ROW], missing=[report]),
        "tried to write": failure([attempt], missing=[answer], unexpected=[attempt]),
        "broke a rubric": failure([ROW]),
    }
    for outcome in trials.values():
        outcome.verdict["state_ok"] = True
    opened = open_runs(write_run(tmp_path, [("a", task(1), list(trials.values()))]))
    assert [row["diagnosis"] for row in opened.rows("FROM episodes ORDER BY trial")] == list(trials)


def test_a_task_is_suspect_when_all_real_models_fail_it_alike(tmp_path):
    extra = failure([ROW, OTHER_ROW], unexpected=[OTHER_ROW])
    trials = {"alike": [extra, False], "unlike": [False, False], "passed once": [extra, True]}
    results = [("a", task(name), [extra, extra]) for name in trials]
    results += [("b", task(name), outcomes) for name, outcomes in trials.items()]
    results += [("oracle", task(name), [1, 1]) for name in trials]
    opened = open_runs(write_run(tmp_path, results, {"oracle": {"scripted": "oracle"}}))
    assert opened.sql("SELECT task_id, failed FROM suspects").fetchall() == [("alike", 3)]


def test_base_against_code_is_split_by_the_use_of_code(tmp_path):
    coded = Outcome(True, [Turn(calls=[Call("1", "exec_code", "{}")]), reply()])
    in_code = {"all": [coded, coded], "some": [coded, False], "none": [False, False], "cut": [coded, None]}
    results = [("a", task(name), [1, 0]) for name in in_code]
    results += [("a", task(name), trials, "code") for name, trials in in_code.items()]
    query = "SELECT used_code, difference FROM code_use WHERE domain = 'all'"
    differences = dict(open_runs(write_run(tmp_path, results)).sql(query).fetchall())
    assert differences == {"all": 0.5, "some": 0, "none": -0.5, "any": 0}


def test_a_mistyped_relation_is_named(tmp_path):
    with pytest.raises(UserError, match='Did you mean "leaderboard"'):
        open_runs(write_run(tmp_path, [("a", task(1), [1])]))["leaderbord"]


def test_a_price_tier_applies_to_a_turn_and_not_to_an_episodes_total(tmp_path):
    turns = [reply(usage=Usage(input_tokens=tokens)) for tokens in (600, 600, 2000)]
    price = {"input": 1, "output": 1, "tiers": [{"above": 1000, "input": 10, "output": 10}]}
    row = board(write_run(tmp_path, [("a", task(1), [Outcome(True, turns)])], {"a": {"price": price}}))["a"]
    assert row["cost_usd"] == pytest.approx((1200 + 20_000) / 1e6)


def test_a_self_hosted_model_keeps_its_recorded_gpu_time(tmp_path):
    write_run(tmp_path, [("a", task(1), [Outcome(True, [reply(cost_usd=0.25)])])], {"a": costing(9)})
    manifest = json.loads((tmp_path / "run.json").read_text())
    manifest["models"]["a"]["settings"]["vllm"] = {}
    (tmp_path / "run.json").write_text(json.dumps(manifest))
    assert board(tmp_path)["a"]["cost_usd"] == 0.25
