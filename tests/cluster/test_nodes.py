"""Sweeps on a Ray cluster whose nodes share no files with the launcher."""

import subprocess
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import pytest
from support.commands import LAUNCH, LIBRARY_TASKS, finish, launch, rows, start, wait_until, write_model
from support.network import in_own_network, long
from support.nodes import ADDRESS, ENDPOINT_HOST, RAY, Cluster, files_with
from support.server import ScriptedServer
from support.waiting import live_rows, until

import ebench

KEY = "key-that-must-not-show-4711"
GRID = ["model=[remote,sloppy]", "domain=library", "trials=20"]


def results(run):
    return [
        rows(run, f"SELECT * EXCLUDE (seconds, recorded_at) FROM {table} ORDER BY ALL")
        for table in ("episodes", "turns")
    ]


@long
@in_own_network
def test_results_are_the_same_when_a_node_dies_a_node_joins_and_a_link_is_cut(project, ray_tmp):
    cluster, callers = Cluster(ray_tmp), Counter()
    env = cluster.env | {"RAY_ADDRESS": ADDRESS, "REMOTE_API_KEY": KEY}

    def wait_for_work_on(*numbers):
        callers.clear()
        wait_until(lambda: all(callers[f"10.77.0.{n}"] > 3 for n in numbers) or launcher.poll() is not None)
        assert launcher.poll() is None, finish(launcher).stdout

    def note(request):
        callers[request.http.remote] += 1

    with ScriptedServer(LIBRARY_TASKS, host=ENDPOINT_HOST, key=KEY, respond=note) as server:
        write_model(
            "remote", base_url=server.url, api_key_env="REMOTE_API_KEY", price={"input": 1, "output": 2}
        )
        cluster.add(2)
        cluster.add(3)
        cluster.wait_for(2, 3)
        calm = launch(*GRID, "out=calm", "actors=2", "budget_usd=null", env=env)
        assert calm.returncode == 0, calm.stdout

        server.delay = 2
        launcher = start(*GRID, "out=rough", "actors=3", "budget_usd=null", "silence_s=3", env=env)
        wait_for_work_on(2, 3)
        cluster.kill(2)
        cluster.add(4)
        wait_for_work_on(4)
        cluster.link(3, "down")
        wait_until(lambda: live_rows("rough", "FROM errors WHERE cause LIKE '%10.77.0.3%'"))
        cluster.link(3, "up")
        server.delay = 0
        rough = finish(launcher)
    assert rough.returncode == 0, rough.stdout
    assert rows("rough", "FROM errors WHERE cause LIKE '%10.77.0.2%'")
    assert len(results("calm")[0]) == 400 and results("rough") == results("calm")
    assert not files_with(KEY, ray_tmp, *cluster.files(3), *cluster.files(4), "rough")


@in_own_network
def test_a_node_with_other_code_or_no_route_to_the_endpoint_is_left_out(project, ray_tmp):
    cluster, source = Cluster(ray_tmp), Path(ebench.__file__)
    (project / "edited.py").write_text(f"{source.read_text()}\nEDITED = True\n")
    cluster.add(2, first=f"mount --bind {project}/edited.py {source}")
    cluster.wait_for(2)
    command = ["model=remote", "domain=library", f"cluster={ADDRESS}", "actors=3", "out=run"]
    warnings = "(10.77.0.2) gets no more workers", "(10.77.0.3) cannot reach the endpoint of remote"
    said = project / "said"

    async def after_the_warnings(request):
        await until(lambda: not request.task or all(words in said.read_text() for words in warnings))

    with ScriptedServer(LIBRARY_TASKS, host=ENDPOINT_HOST, respond=after_the_warnings) as server:
        write_model("remote", base_url=server.url)
        refused = launch(*command, env=cluster.env)
        assert refused.returncode == 2 and "(10.77.0.2), it has other code: ebench is" in refused.stdout
        assert not server.received

        cluster.add(3, reaches_endpoint=False)
        cluster.add(4)
        cluster.wait_for(3, 4)
        result = launch(*command, env=cluster.env, under=["sh", "-c", 'exec "$@" >"$0"', said])
    assert result.returncode == 0, said.read_text() + result.stdout
    assert rows("run", "SELECT count(*) FROM episodes WHERE passed") == [(30,)]
    assert not rows("run", "FROM errors")


@long
@in_own_network
def test_a_preflight_waits_for_a_slow_node_that_can_reach_the_endpoint(project, ray_tmp):
    with (project / "envs/library/tools.py").open("a") as tools:
        tools.write('\nimport os, time\ntime.sleep(int(os.environ.get("SLOW_START", 0)))\n')
    cluster = Cluster(ray_tmp)
    cluster.add(2, reaches_endpoint=False)
    cluster.add(3, first="export SLOW_START=25")
    cluster.wait_for(2, 3)
    with ScriptedServer(LIBRARY_TASKS, host=ENDPOINT_HOST) as server:
        write_model("remote", base_url=server.url)
        result = launch("model=remote", "domain=library", f"cluster={ADDRESS}", "actors=2", env=cluster.env)
    assert result.returncode == 0, result.stdout


@pytest.mark.skipif(not find_spec("aiohttp_cors"), reason="needs the cluster extra")
@in_own_network
def test_ray_job_submit_runs_the_users_own_domain_with_the_heads_key(project, ray_tmp, tmp_path):
    cluster = Cluster(ray_tmp, dashboard=True, head_env={"REMOTE_API_KEY": KEY})
    cluster.add(2)
    cluster.wait_for(2)
    with ScriptedServer(LIBRARY_TASKS, host=ENDPOINT_HOST, key=KEY) as server:
        write_model("remote", base_url=server.url, api_key_env="REMOTE_API_KEY")
        submit = [RAY, "job", "submit", "--address=http://127.0.0.1:8265", "--working-dir=.", "--"]
        settings = ["model=remote", "domain=library", "budget_usd=null", f"out={tmp_path}/run"]
        job = subprocess.run(
            [*submit, *LAUNCH, *settings], env=cluster.env, capture_output=True, text=True, timeout=300
        )
    assert job.returncode == 0, job.stdout + job.stderr
    assert rows(tmp_path / "run", "SELECT count(*) FROM episodes WHERE passed") == [(30,)]
    assert {request.http.remote for request in server.requests} == {"10.77.0.2"}
    assert not files_with(KEY, ray_tmp, *cluster.files(2))
