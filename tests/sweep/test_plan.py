"""What a launch decides, and refuses, before any episode runs."""

from collections import Counter
from pathlib import Path

import pytest
from support.commands import ebench, write_model

from ebench.config.compose import load_settings
from ebench.sweep.plan import Plan
from ebench.sweep.sampling import episode_order

PRICE = {"input": 5, "cached": 0.5, "output": 30}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["model=orakle"], 'Unknown model "orakle". Did you mean "oracle"?'),
        (["domain=musik"], 'Unknown domain "musik"'),
        (["suite=cor"], 'Unknown suite "cor"'),
        (["mode=fast"], 'Unknown mode "fast"'),
        (["+trails=5"], 'Unknown setting "trails". Did you mean "trials"?'),
        (["trials=0"], "trials: Input should be greater than 0"),
        (["-m", "trials=1,2"], "no multirun"),
        (["data=nowhere"], "nowhere does not exist"),
        (["domain=library", "out=tasks/library/core.jsonl/run"], "Cannot write to out="),
        (["domain=library", "out=."], "a run would overwrite its tasks"),
        (["model=endpoint"], "model.endpoint."),
    ],
)
def test_a_mistake_gets_one_short_message(project, arguments, message):
    result = ebench("run", *arguments)
    assert result.returncode == 2 and message in result.stdout and len(result.stdout.splitlines()) == 1
    assert not Path("runs").exists()


def test_a_task_made_for_another_world_cannot_run(project):
    ebench("fill", "library", "--seed", 1, "--data", ".", "--force")
    result = ebench("run", "domain=library")
    assert result.returncode == 2 and "it was made for the world" in result.stdout


def test_a_larger_limit_contains_a_smaller_one_and_spreads_over_families():
    small, large = (Plan(load_settings(["domain=music", f"limit={limit}"])).tasks() for limit in (8, 30))
    assert small == large[:8] and len({task.family for task in small}) == 8
    assert Plan(load_settings(["domain=music", "limit=8", "seed=1"])).tasks() != small


def test_a_sample_of_messy_tasks_holds_each_ones_twin():
    tasks = Plan(load_settings(["domain=music", "suite=messy", "limit=10"])).tasks()
    messy, clean = ({task.id for task in tasks if task.clean == twin} for twin in (False, True))
    assert clean == {f"{name}-clean" for name in messy} and len({task.family for task in tasks}) == 5


def test_any_prefix_of_the_order_is_a_fair_sample(project):
    plan = Plan(load_settings(["domain=[library,music]", "limit=40", "model=[oracle,idle]"]))
    order = episode_order(plan.cells)
    assert len(set(order)) == len(order) == 2 * 50 * 3
    for length in range(10, len(order), 7):
        domains = Counter(key.domain for key in order[:length])
        models = Counter(key.model for key in order[:length])
        assert abs(domains["library"] - length / 5) <= 2 and abs(models["oracle"] - length / 2) <= 1
    assert {key.trial for key in order[:100]} == {0}


@pytest.fixture
def paid(project, monkeypatch, dead_url):
    monkeypatch.setattr("ebench.endpoints.access._is_loopback", lambda host: False)
    monkeypatch.setenv("PAID_KEY", "a-key-0123456789")
    write_model("paid", base_url=dead_url, api_key_env="PAID_KEY", price=PRICE)
    write_model("unpriced", base_url=dead_url, api_key_env="PAID_KEY")
    return lambda *arguments: ebench("run", "domain=library", "dry_run=true", *arguments).stdout


def test_a_key_in_the_shell_is_not_consent(paid):
    plan = paid("+sweep=all")
    assert 'Skipped: Model "paid" is paid for. It would cost $' in plan and "  paid:" not in plan
    assert "  paid:" in paid("+sweep=all", "budget_usd=5") and "  paid:" in paid("+sweep=all", "model=paid")
    assert not Path("runs").exists()


def test_a_remote_model_with_no_price_needs_one_or_no_cap(paid):
    assert 'Error: Model "unpriced" has no known price' in paid("model=unpriced")
    assert "unpriced: 30 to run, price unknown" in paid("model=unpriced", "budget_usd=null")


@pytest.mark.parametrize("trials", ["trials=30", "trials=45", "trials=60"])
def test_above_the_default_cap_nothing_is_called_and_the_advice_works(paid, trials):
    refusal = paid("model=paid", trials, "dry_run=false").splitlines()[-1]
    assert refusal.startswith("Error: This would cost") and not Path("runs/default/run.json").exists()
    limit, budget = (
        int(refusal.split(f"{name}=")[1].split(",")[0].rstrip(".")) for name in ("limit", "budget_usd")
    )
    assert "default cap" not in paid("model=paid", trials, f"limit={limit}")
    assert "default cap" in paid("model=paid", trials, f"limit={limit + 1}")
    assert "default cap" not in paid("model=paid", trials, f"budget_usd={budget}")


def test_a_named_models_missing_key_stops_everything_and_an_unnamed_one_is_skipped(paid, monkeypatch):
    monkeypatch.delenv("PAID_KEY")
    assert paid("model=[oracle,paid]") == 'Error: Model "paid" needs PAID_KEY, which is not set.\n'
    assert 'Skipped: Model "paid" needs PAID_KEY' in paid("+sweep=all", "budget_usd=5")
