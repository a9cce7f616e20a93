"""Whole launches on Ray, with pretend GPUs and a pretend vllm."""

import json
import os
import signal
import urllib.error
import urllib.request
from collections import defaultdict
from pathlib import Path

import psutil
import pytest
from support.commands import LIBRARY_TASKS, finish, launch, rows, start, wait_until

TASKS = len(LIBRARY_TASKS)


def run_of(*models):
    return f"model=[{','.join(models)}]", "domain=library", "out=run"


def serving():
    return json.loads(Path("run/serving.json").read_text())["models"]


def survivors(pretend):
    pids = [start[name] for start in pretend.events("start") for name in ("pid", "engine")]
    return [p for p in psutil.process_iter(["status"]) if p.pid in pids and p.info["status"] != "zombie"]


def gpus_of(start):
    return set(start["env"]["CUDA_VISIBLE_DEVICES"].split(","))


def test_five_models_share_four_gpus(pretend, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-model")
    sizes = {"one": 1, "two": 2, "three": 3, "four": 4, "pair": 1}
    Path("tools.jinja").write_text("{{ messages }}")
    pretend.model("one", {"delay": 0.02}, chat_template="tools.jinja", weights="../pretend/one")
    for name in ("two", "three", "four"):
        pretend.model(name, {"delay": 0.02}, gpus=sizes[name], usd_per_gpu_hour=3600)
    pretend.model("pair", {"delay": 0.02}, replicas=2, usd_per_gpu_hour=3600)

    result = launch(*run_of(*sizes), "trials=1", "budget_usd=0")

    assert result.returncode == 0, result.stdout
    assert rows("run", "SELECT count(*), bool_and(passed) FROM episodes") == [(5 * TASKS, True)]
    assert not survivors(pretend)
    starts, stopped = pretend.events("start"), {stop["pid"]: stop["at"] for stop in pretend.events("stop")}
    for start_ in starts:
        assert len(gpus_of(start_)) == sizes[start_["model"]]
        beside = [s for s in starts if s is not start_ and s["at"] <= start_["at"] < stopped[s["pid"]]]
        assert not any(gpus_of(start_) & gpus_of(other) for other in beside)
        assert "--host=127.0.0.1" in start_["argv"]
        assert "OPENAI_API_KEY" not in start_["env"]
        assert start_["env"]["HOME"] == str(Path.home())
    assert pretend.events("start", "one")[0]["template"] == "{{ messages }}"
    assert "--tensor-parallel-size=3" in pretend.events("start", "three")[0]["argv"]

    # At a dollar per GPU-second, the episodes pay for just the busy time, and the budget for none of it.
    costs = dict(rows("run", "SELECT model, sum(cost_usd) FROM episodes GROUP BY ALL"))
    assert costs.pop("one") is None
    for name, cost in costs.items():
        assert cost == pytest.approx(serving()[name]["busy_gpu_seconds"])
        assert serving()[name]["loading_gpu_seconds"] > 0
    assert rows("run", "SELECT sum(charged_usd) FROM turns") == [(0,)]
    groups = json.loads(Path("run/summary.json").read_text())["groups"]
    assert {group["cost_usd_per_task"] is None for group in groups if group["model"] == "two"} == {False}
    assert "output tokens per busy GPU-second" in result.stdout
    key = starts[0]["env"]["VLLM_API_KEY"]
    assert key not in result.stdout
    assert not any(key.encode() in path.read_bytes() for path in Path("run").rglob("*") if path.is_file())


def test_gpus_go_to_whatever_fits_while_a_slow_model_keeps_its_own(pretend):
    """One episode of `slow` waits for the other models to end, and they need all of its other replicas' GPUs."""
    Path("hold").touch()
    behaviour = {"hold": str(Path("hold").resolve()), "hold_only": LIBRARY_TASKS[0].request}
    pretend.model("slow", behaviour, concurrency=2, replicas=3)
    others = {"a": 3, "b": 2, "c": 1}
    for name, gpus in others.items():
        pretend.model(name, gpus=gpus)
    process = start(*run_of("slow", *others), "trials=1")
    try:
        wait_until(lambda: {stop["model"] for stop in pretend.events("stop")} >= {*others})
    finally:
        Path("hold").unlink()
        result = finish(process)
    assert result.returncode == 0, result.stdout


def test_episodes_keep_to_a_replica_and_survive_its_death(pretend):
    Path("hold").touch()
    pretend.model("m", {"hold": str(Path("hold").resolve()), "delay": 0.05}, replicas=2)
    process = start(*run_of("m"), "trials=3", "patience_s=0")
    try:
        wait_until(lambda: sum(request["turn"] == 1 for request in pretend.events("request")) == 8)
        before = pretend.events("request")
        victim, other = pretend.events("start")
        port = next(flag for flag in victim["argv"] if flag.startswith("--port=")).removeprefix("--port=")
        with pytest.raises(urllib.error.HTTPError, match="401"):
            urllib.request.urlopen(f"http://127.0.0.1:{port}/v1/models")
        os.kill(victim["pid"], signal.SIGKILL)
        wait_until(lambda: len(pretend.events("start")) == 3)
        # The parent is the actor, so this loses the server and its GPUs.
        psutil.Process(other["pid"]).parent().kill()
        wait_until(lambda: len(pretend.events("start")) == 4)
    finally:
        Path("hold").unlink()
        result = finish(process)

    assert result.returncode == 0, result.stdout
    homes = defaultdict(set)
    for request in before:
        homes[request["episode"]].add(request["pid"])
    assert all(len(pids) == 1 for pids in homes.values())
    assert abs(sum(victim["pid"] in pids for pids in homes.values()) - len(homes) / 2) <= 1
    assert rows("run", "SELECT count(*), bool_and(passed) FROM episodes") == [(3 * TASKS, True)]
    assert rows("run", "SELECT DISTINCT kind, set_aside FROM errors") == [("server_lost", False)]
    assert rows("run", "SELECT 1 FROM turns GROUP BY task_id, trial, turn HAVING count(*) > 1") == []
    assert serving()["m"]["deaths"] == 2
    wait_until(lambda: not survivors(pretend), timeout=20)


def test_a_served_user_and_judge_keeps_its_gpus_while_the_agents_take_turns_on_the_rest(pretend):
    Path("hold").touch()
    pretend.model("cast", {"role": "cast", "hold": str(Path("hold").resolve())}, gpus=2, usd_per_gpu_hour=1)
    for name, gpus in {"first": 2, "second": 2, "large": 3}.items():
        pretend.model(name, {"role": "agent"}, gpus=gpus)
    process = start(
        *run_of("first", "second", "large"), "+sweep=conversations", "user=cast", "judge=cast", "trials=1"
    )
    try:
        wait_until(lambda: pretend.events("request", "cast"))
        # The agent that waits could take the GPUs that this frees, and then neither agent could ever finish.
        psutil.Process(pretend.events("start", "cast")[0]["pid"]).parent().kill()
        wait_until(lambda: len(pretend.events("start", "cast")) == 2)
    finally:
        Path("hold").unlink()
        result = finish(process)

    assert result.returncode == 1, result.stdout
    assert "large stopped at 0 of 9 episodes: it needs 3 GPU(s)" in result.stdout
    assert "beside cast is 2" in result.stdout
    by_model = "SELECT model, count(*), bool_and(passed), count(cost_usd) FROM episodes GROUP BY 1 ORDER BY 1"
    assert rows("run", by_model) == [("first", 9, True, 0), ("second", 9, True, 0)]
    assert rows("run", "SELECT DISTINCT kind, set_aside FROM errors") == [("server_lost", False)]
    [(cost,)] = rows("run", "SELECT sum(user_cost_usd) + sum(judge_cost_usd) FROM episodes")
    assert 0 < cost <= serving()["cast"]["busy_gpu_seconds"] / 3600
    wait_until(lambda: not survivors(pretend), timeout=20)


def test_a_server_that_fails_stops_only_its_own_model(pretend):
    pretend.model("no-start", {"fail": "torch.OutOfMemoryError: CUDA out of memory."})
    pretend.model("too-slow", {"load": 600}, start_timeout=1)
    pretend.model("dying", {"die_after": 0})
    pretend.model("picky", {"broken_task": LIBRARY_TASKS[0].request})

    result = launch(*run_of("no-start", "too-slow", "dying", "picky"), "trials=1")

    assert result.returncode == 1
    for words in (
        f"no-start stopped at 0 of {TASKS} episodes: vLLM exited with status 1 while starting",
        "OutOfMemoryError: CUDA out of memory.",
        "See root cause above.",
        "was not ready within its vllm.start_timeout",
        "its server died 5 times in a row",
        "the pretend engine died",
        "picky: 1 episode(s) set aside",
    ):
        assert words in result.stdout
    assert "\x1b" not in result.stdout
    assert len(pretend.events("start", "no-start")) == len(pretend.events("start", "picky")) == 1
    assert rows("run", "SELECT model, count(*) FROM episodes GROUP BY ALL") == [("picky", TASKS - 1)]
    assert rows("run", "SELECT DISTINCT model FROM errors WHERE set_aside") == [("picky",)]
    assert "CUDA out of memory" in Path("run/vllm/no-start.1.log").read_text()
    assert not survivors(pretend)


def test_a_killed_launcher_leaves_no_server_and_resumes_only_on_the_same_weights(pretend):
    Path("hold").touch()
    for name in ("kept", "retrained"):
        pretend.model(name, {"hold": str(Path("hold").resolve())})
    arguments = *run_of("kept", "retrained"), "trials=1"
    process = start(*arguments)
    try:
        wait_until(
            lambda: Path("run/serving.json").exists() and all(m["input_tokens"] for m in serving().values())
        )
        assert len(survivors(pretend)) == 4
    finally:
        process.kill()
    wait_until(lambda: not survivors(pretend), timeout=30)
    finish(process)
    first = serving()["kept"]
    Path("hold").unlink()
    pretend.weights("retrained", step=2000)

    result = launch(*arguments)

    assert result.returncode == 1
    assert "retrained cannot run: vllm.weights" in result.stdout
    assert len(pretend.events("start", "retrained")) == 1
    assert rows("run", "SELECT model, count(*), bool_and(passed) FROM episodes GROUP BY ALL") == [
        ("kept", TASKS, True)
    ]
    assert serving()["kept"]["starts"] == 2
    assert serving()["kept"]["loading_gpu_seconds"] > first["loading_gpu_seconds"] > 0


def test_a_run_keeps_to_the_commit_that_it_first_loaded(pretend, tmp_path):
    branch = tmp_path / "hub" / "models--org--m" / "refs" / "main"
    branch.parent.mkdir(parents=True)
    pretend.model("m", weights="org/m", env={"HF_HOME": str(tmp_path)})
    for trials, commit in ((1, "a" * 40), (2, "b" * 40)):
        branch.write_text(commit)
        result = launch(*run_of("m"), "limit=1", f"trials={trials}")
        assert result.returncode == 0, result.stdout
    assert f"--revision={'a' * 40}" in pretend.events("start")[1]["argv"]
