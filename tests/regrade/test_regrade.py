import json
import shutil
from pathlib import Path

import pytest
from support.commands import LIBRARY_TASKS, ebench, launch, rows, write_model
from support.episodes import scripted_run
from support.server import ScriptedServer

from ebench.episode.modes import why_unavailable

EPISODES = "SELECT * EXCLUDE (recorded_at) FROM episodes ORDER BY model, suite, mode, task_id, trial"


@pytest.fixture
def run(project):
    return scripted_run("run", "domain=library", "model=[oracle,sloppy]", "trials=1")


def test_an_unchanged_grader_gives_the_same_rows_in_every_suite_and_mode(project):
    modes = "mode=[base,propose]" if why_unavailable("code") else "mode=[base,code,propose]"
    suites = "suite=[core,questions,messy,dialogues,threads]"
    scripted_run("run", "domain=library", "model=sloppy", suites, modes, "limit=4", "trials=2")
    result = ebench("regrade", "run", "--out", "again")
    assert result.returncode == 0 and "\n0 of " in result.stdout
    assert rows("again", EPISODES) == rows("run", EPISODES)
    assert rows("again", "FROM turns ORDER BY ALL") == rows("run", "FROM turns ORDER BY ALL")
    assert "already holds results" in ebench("regrade", "run", "--out", "run").stdout


def test_a_corrected_task_flips_its_verdicts_and_a_reworded_one_is_left(run):
    path = Path("tasks/library/core.jsonl")
    tasks = [json.loads(line) for line in path.read_text().splitlines()]
    for task in tasks[:2]:
        task["expected"].pop()
    tasks[1]["request"] += " Thanks."
    path.write_text("\n".join(map(json.dumps, tasks)))
    listed = [line for line in ebench("regrade", run, "--out", "again").stdout.splitlines() if " -> " in line]
    assert f"  pass -> fail  oracle {tasks[0]['id']} base trial 0" in listed
    assert all(tasks[0]["id"] in line for line in listed)
    assert rows(run, "SELECT bool_and(passed) FROM episodes WHERE model = 'oracle'") == [(True,)]


def test_a_tool_that_now_answers_otherwise_leaves_episodes_ungraded(run, tmp_path):
    tools = tmp_path / "changed/envs/library/tools.py"
    shutil.copytree("envs", tmp_path / "changed/envs")
    tools.write_text(tools.read_text().replace("RENEWAL_FEE = 0.1", "RENEWAL_FEE = 9"))
    result = ebench("regrade", run, "--out", "again", "--data", tmp_path / "changed")
    assert result.returncode == 1 and "now ungraded" in result.stdout
    assert rows("again", "SELECT DISTINCT family FROM episodes WHERE model = 'oracle'") == [("long_reads",)]


def test_another_world_is_refused(run):
    ebench("fill", "library", "--seed", 1, "--data", ".", "--force")
    assert "The run used the library world" in ebench("regrade", run, "--out", "again").stdout


def test_todays_prices_apply_with_no_model_call(project):
    with ScriptedServer(LIBRARY_TASKS) as server:
        write_model("paid", base_url=server.url, price={"input": 1, "output": 2})
        assert launch("model=paid", "domain=library", "limit=2", "trials=1", "out=run").returncode == 0
    write_model("paid", base_url=server.url, price={"input": 3, "output": 6})
    assert ebench("regrade", "run", "--out", "again").returncode == 0
    [(old,)], [(new,)] = (rows(run, "SELECT sum(cost_usd) FROM episodes") for run in ("run", "again"))
    assert old > 0 and new == pytest.approx(3 * old)
    assert json.loads(Path("again/summary.json").read_text())["groups"][0]["cost_usd"] == pytest.approx(new)


def test_what_self_hosted_servers_did_is_kept_and_reported(run):
    record = {"starts": 1, "gpu_types": ["H100"], "busy_gpu_seconds": 1200, "output_tokens": 60_000}
    Path(run, "serving.json").write_text(json.dumps({"format": 1, "models": {"oracle": record}}))
    ebench("regrade", run, "--out", "again")
    table = Path("again/report.html").read_text().split("Self-hosted models")[-1]
    assert all(f">{text}<" in table for text in ("H100", "1,200", "50.0"))
