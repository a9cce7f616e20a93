import json
import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from support.commands import LIBRARY_TASKS, ebench, finish, launch, rows, start, wait_until, write_model
from support.network import long
from support.processes import alive, descendants
from support.server import ScriptedServer
from support.waiting import live_rows

COMMAND = ["model=remote", "domain=library", "out=run"]

DEADLY_TOOLS = '''

import os, pathlib, time

@tool(writes=False)
def crash(world: World) -> Row:
    """Ends its process."""
    os._exit(1)

@tool(writes=False)
def hang_once(world: World) -> Row:
    """Blocks its process, the first time."""
    if not (mark := pathlib.Path(os.environ["HANG_MARK"])).exists():
        mark.touch()
        time.sleep(3600)
    return {}
'''


def test_an_episode_that_kills_its_workers_is_set_aside_alone_and_a_hung_worker_is_replaced(project):
    with (project / "envs/library/tools.py").open("a") as tools:
        tools.write(DEADLY_TOOLS)
    deadly, hanging = LIBRARY_TASKS[0].id, LIBRARY_TASKS[1].id

    def script(task):
        call = {deadly: "crash", hanging: "hang_once"}.get(task.id)
        return [[{"name": call, "arguments": {}}], *task.reference] if call else task.reference

    # The others are still waiting for a reply whenever the deadly one gets its own.
    def delay(request):
        return 0.5 if request.task and request.task.id != deadly and request.turn == 0 else 0

    with ScriptedServer(LIBRARY_TASKS, transform=script, delay=delay) as server:
        write_model("remote", base_url=server.url)
        result = launch(*COMMAND, "trials=1", "silence_s=3", env={"HANG_MARK": str(project / "hung")})
    assert result.returncode == 1 and "1 episode(s) set aside" in result.stdout, result.stdout
    graded = rows("run", "SELECT task_id, passed FROM episodes ORDER BY ALL")
    assert graded == sorted((task.id, True) for task in LIBRARY_TASKS if task.id != deadly)
    assert rows("run", "SELECT task_id, kind FROM errors WHERE set_aside") == [(deadly, "worker_lost")]
    assert (hanging,) in rows("run", "SELECT task_id FROM errors WHERE cause LIKE '%hung%'")


def test_a_run_whose_workers_can_no_longer_start_ends_with_its_summary(project):
    with (project / "envs/library/tools.py").open("a") as tools:
        tools.write(
            DEADLY_TOOLS + 'assert not os.path.exists(os.environ["BROKEN_MARK"]), "the disk is gone"\n'
        )

    def script(task):
        (project / "broken").touch()
        return [[{"name": "crash", "arguments": {}}]]

    with ScriptedServer(LIBRARY_TASKS, transform=script) as server:
        write_model("remote", base_url=server.url)
        result = launch(*COMMAND, "trials=1", env={"BROKEN_MARK": str(project / "broken")})
    assert result.returncode == 1 and "No worker can start" in result.stdout, result.stdout
    assert "same command again" in result.stdout and Path("run/summary.json").exists()


SLOW_AGENT = """
import os, sys, time
if any(word.endswith("dashboard/agent.py") for word in sys.orig_argv[:4]) and not os.path.exists(__file__ + ".ran"):
    open(__file__ + ".ran", "w").close()
    time.sleep(20)
"""


@long
def test_a_private_ray_that_is_too_slow_to_start_is_started_again(project, ray_tmp):
    (project / "sitecustomize.py").write_text(SLOW_AGENT)
    result = launch("model=oracle", "domain=library", env={"PYTHONPATH": str(project)})
    assert result.returncode == 0, result.stdout
    assert (project / "sitecustomize.py.ran").exists() and not [*Path(ray_tmp).iterdir()]


def press_ctrl_c(launcher, family):
    os.killpg(launcher.pid, signal.SIGINT)


def terminate_every_process(launcher, family):
    """As Slurm and systemd do."""
    for process in [*family, launcher]:
        with suppress(psutil.NoSuchProcess):
            process.terminate()


@pytest.mark.parametrize(("stop", "name"), [(press_ctrl_c, "SIGINT"), (terminate_every_process, "SIGTERM")])
def test_a_signal_to_the_whole_job_stops_cleanly_and_a_second_launcher_is_refused(
    project, ray_tmp, stop, name
):
    with ScriptedServer(LIBRARY_TASKS, delay=0.05) as server:
        write_model("remote", base_url=server.url)
        launcher = start(*COMMAND, "trials=1000")
        try:
            wait_until(lambda: server.received > 100 and live_rows("run", "FROM episodes"))
            second = ebench("run", *COMMAND, "trials=1000")
            family = descendants(launcher.pid)
            stop(launcher, family)
        finally:
            result = finish(launcher, timeout=60)
    assert second.returncode == 2 and "Another launcher is writing to run" in second.stdout
    assert result.returncode == 1, result.stdout
    assert f"Stopped by {name}" in result.stdout and "same command again" in result.stdout
    assert "was killed" not in result.stdout
    assert not rows("run", "FROM errors WHERE kind = 'worker_lost'")
    [(graded,)] = rows("run", "SELECT count(*) FROM episodes")
    assert 0 < graded == json.loads(Path("run/summary.json").read_text())["groups"][0]["graded"]
    assert not [*Path(ray_tmp).iterdir()]
    # A killed process takes a moment to end. Left alone, Ray's would stay for a minute.
    wait_until(lambda: not alive(family), timeout=30)


@pytest.fixture
def small_disk(project):
    (disk := project / "run").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_stops_the_spending_and_keeps_what_is_written(small_disk):
    with ScriptedServer(LIBRARY_TASKS, delay=0.1) as server:
        write_model("remote", base_url=server.url, concurrency=4)
        launcher = start(*COMMAND, "trials=1000")
        try:
            wait_until(lambda: server.received and live_rows("run", "FROM episodes"))
            before = live_rows("run", "SELECT task_id, trial FROM episodes")
            subprocess.run(["dd", "if=/dev/zero", f"of={small_disk}/filler"], capture_output=True)
        finally:
            result = finish(launcher, timeout=60)
    assert result.returncode != 0 and "Cannot write to run: No space left on device" in result.stdout
    assert "same command again" in result.stdout
    assert set(before) <= set(rows("run", "SELECT task_id, trial FROM episodes"))
    [(recorded,)] = rows("run", "SELECT count(*) FROM turns")
    two_seconds, in_flight_and_preflight = 2 * 4 / 0.1, 4 + 3
    assert server.bought.total() - recorded <= two_seconds + in_flight_and_preflight
    assert not [*small_disk.rglob("*.tmp")]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("cluster=http://127.0.0.1:PORT", "ray job submit"),
        ("cluster=:PORT", "host:port"),
        ("out=runtime_resources/working_dir_files/_ray_pkg_1/runs/all", "Ray deletes"),
    ],
)
def test_cluster_settings_that_cannot_work_are_refused(project, dead_url, setting, message):
    result = ebench("run", "domain=library", setting.replace("PORT", str(urlsplit(dead_url).port)))
    assert result.returncode == 2 and message in result.stdout
