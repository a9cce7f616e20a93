"""Real launches on one machine: Hydra, Ray, HTTP and Parquet."""

import ipaddress
import json
import os
import re
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from support.commands import LIBRARY_TASKS, finish, launch, rows, start, wait_until, write_model
from support.server import ScriptedServer, error
from support.waiting import live_rows, until
from support.worlds import opened

from ebench.tasks.sets import read_tasks, task_file


def overall(run):
    groups = json.loads(Path(run, "summary.json").read_text())["groups"]
    return {(group["model"], group["mode"]): group for group in groups if group["domain"] == "all"}


def test_the_main_job_ranks_the_scripted_agents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = launch("+sweep=all", "limit=8")
    assert result.returncode == 0, result.stdout
    groups = overall("runs/all")
    for mode in {mode for _, mode in groups}:
        oracle, idle, sloppy = (groups[name, mode] for name in ("oracle", "idle", "sloppy"))
        assert (oracle["avg"], idle["avg"]) == (1, 0)
        assert 0 < sloppy["pass_hat"]["3"] < sloppy["avg"] < sloppy["pass_at"]["3"]
    assert all(group["graded"] == group["planned"] for group in groups.values())
    assert "sloppy (scripted)" in result.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["runs"]


def test_references_over_http_pass_and_one_write_less_or_more_fails(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tasks = read_tasks(task_file("music", "core"))
    stranger = opened("music")[1].rows("songs").matching({"available": True})
    extra = {"name": "post_comment", "arguments": {"song_id": next(iter(stranger)), "text": "One more."}}

    async def fill_every_slot(request):
        await until(lambda: not request.task or exact.peak >= 5)

    with (
        ScriptedServer(tasks, keep=False, delay=0.01, respond=fill_every_slot) as exact,
        ScriptedServer(
            tasks, keep=False, transform=lambda t: [*t.reference[:-1], t.reference[-1][:-1]]
        ) as less,
        ScriptedServer(tasks, keep=False, transform=lambda t: [*t.reference, [extra]]) as more,
    ):
        for name, server in {"exact": exact, "less": less, "more": more}.items():
            write_model(name, base_url=server.url, concurrency=5)
        result = launch("model=[exact,less,more]", "domain=music", "limit=40", "trials=1", "out=run")
    assert result.returncode == 0, result.stdout
    scores = rows("run", "SELECT model, count(*), avg(passed::INT) FROM episodes GROUP BY ALL ORDER BY ALL")
    assert scores == [("exact", 40, 1), ("less", 40, 0), ("more", 40, 0)]
    assert exact.peak == 5
    tokens = "SELECT sum(input_tokens), sum(output_tokens), sum(cost_usd) FROM episodes WHERE model = 'exact'"
    assert rows("run", tokens) == [(exact.billed["input_tokens"], exact.billed["output_tokens"], None)]


def test_a_killed_run_resumes_from_its_last_turns_and_then_extends(project):
    with ScriptedServer(LIBRARY_TASKS, delay=lambda request: 3600 * (request.number > 12)) as server:
        command = [
            "model=endpoint",
            f"model.endpoint.base_url={server.url}",
            "model.endpoint.id=org/tiny-1.5",
        ]
        command += ["model.endpoint.concurrency=4", "domain=library", "out=run"]
        first = start(*command, "trials=1")
        wait_until(lambda: server.bought.total() > 4 and live_rows("run", "FROM turns"))
        os.kill(first.pid, signal.SIGKILL)
        finish(first)
        saved = rows("run", "SELECT task_id, turn FROM turns")
        assert saved and len(rows("run", "FROM episodes")) < 10
        server.delay = 0
        assert launch(*command, "trials=1").returncode == 0
        assert {server.bought[turn] for turn in saved} == {1}
        before = server.received
        assert launch(*command, "trials=1").returncode == 0 and server.received == before
        assert launch(*command, "trials=2", "limit=4").returncode == 0
    counts = "SELECT model, count(*), count(DISTINCT (task_id, trial)), bool_and(passed) FROM episodes GROUP BY ALL"
    assert rows("run", counts) == [("org/tiny-1.5", 14, 14, True)]
    assert overall("run")["org/tiny-1.5", "base"]["planned"] == 14
    files = {path: path.read_bytes() for path in Path("run").rglob("*") if path.is_file()}
    changed = launch(*command, "model.endpoint.params.temperature=1.0")
    assert changed.returncode == 2 and "params.temperature=null, not 1.0" in changed.stdout
    assert files == {path: path.read_bytes() for path in Path("run").rglob("*") if path.is_file()}


def test_an_endpoint_that_was_never_reachable_leaves_no_run_behind(project):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"
        result = launch(
            "model=endpoint", f"model.endpoint.base_url={url}", "model.endpoint.id=x", "out=run", "limit=1"
        )
    assert result.returncode != 0 and url in result.stdout
    assert not Path("run/run.json").exists()


def test_broken_endpoints_stop_only_their_own_models_and_a_second_launch_completes_the_grid(project):
    down = True

    def dies(request):
        return error(503, "Upstream is down") if down and request.task and request.turn else None

    with (
        ScriptedServer(LIBRARY_TASKS, key="right-key-0123") as keyed,
        ScriptedServer(LIBRARY_TASKS, respond=dies) as flaky,
    ):
        write_model("keyed", base_url=keyed.url, api_key_env="KEYED_KEY")
        write_model("flaky", base_url=flaky.url)
        command = ["model=[oracle,keyed,flaky]", "domain=library", "trials=1", "patience_s=2", "out=run"]
        first = launch(*command, env={"KEYED_KEY": "wrong-key-0123"})
        assert first.returncode == 1
        assert (
            "KEYED_KEY" in first.stdout
            and "Upstream is down" in first.stdout
            and "same command" in first.stdout
        )
        assert rows("run", "SELECT model, count(*) FROM episodes GROUP BY ALL") == [("oracle", 10)]
        assert overall("run")["keyed", "base"]["planned"] == 10
        down = False
        assert launch(*command, env={"KEYED_KEY": "right-key-0123"}).returncode == 0
    assert rows("run", "SELECT count(*), bool_and(passed) FROM episodes") == [(30, True)]
    assert {count for (task, _), count in flaky.bought.items() if task} == {1}


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("strace"), reason="needs strace")
def test_a_local_run_talks_only_to_loopback_keeps_keys_to_itself_and_leaves_nothing(project):
    key, leaks = "sk-test-5f2c9a7b1e4d8c3a", []
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:

        def search_rays_files(request):
            if request.task and request.turn == 2 and not leaks:
                files = [path for path in Path(scratch).rglob("*") if path.is_file()]
                leaks.append((len(files) > 5, [path for path in files if key.encode() in path.read_bytes()]))

        with (
            ScriptedServer(LIBRARY_TASKS, key=key, respond=search_rays_files) as named,
            ScriptedServer(LIBRARY_TASKS) as other,
        ):
            write_model("named", base_url=named.url, api_key_env="OPENAI_API_KEY")
            write_model("other", base_url=other.url)
            trace = [
                "strace",
                "-f",
                "--seccomp-bpf",
                "-o",
                "trace",
                "-e",
                "trace=connect,bind,sendto,sendmsg,sendmmsg",
            ]
            environment = {"OPENAI_API_KEY": key, "RAY_TMPDIR": scratch, "HOME": str(project / "home")}
            result = launch(
                "model=[named,other]",
                "domain=library",
                "trials=1",
                "out=run",
                "wandb=offline",
                env=environment,
                under=trace,
            )
        assert result.returncode == 0, result.stdout
        assert list(Path(scratch).iterdir()) == [] and not (project / "home").exists()
        assert not [
            p
            for p in psutil.process_iter(["environ"])
            if (p.info["environ"] or {}).get("RAY_TMPDIR") == scratch
        ]
    found = re.findall(r'inet_addr\("(.+?)"\)|inet_pton\(AF_INET6, "(.+?)"', Path("trace").read_text())
    addresses = {ipaddress.ip_address((v4 or v6).removeprefix("::ffff:")) for v4, v6 in found}
    assert addresses and all(address.is_loopback for address in addresses), addresses
    assert leaks == [(True, [])] and key not in result.stdout
    assert other.requests and not any(key in str(request.headers) for request in other.requests)
    assert not any(key.encode() in path.read_bytes() for path in Path("run").rglob("*.json*"))
    assert key not in str([rows("run", f"FROM {table}") for table in ("episodes", "turns", "errors")])
