"""Self-hosted models on a cluster whose nodes have pretend GPUs."""

import json
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

from support.commands import LIBRARY_TASKS, finish, rows, start, wait_until
from support.network import in_own_network
from support.nodes import ADDRESS, Cluster, files_with
from support.serving import Pretend


@in_own_network
def test_a_model_follows_the_nodes_that_can_serve_it(project, ray_tmp):
    # Each node has its own /tmp.
    with TemporaryDirectory(dir="/var/tmp") as shared:
        cluster, pretend, hold = Cluster(ray_tmp), Pretend(Path(shared)), Path(shared, "hold")
        with_gpus = shlex.join(["export", *(f"{name}={value}" for name, value in pretend.env.items())])
        cluster.add(2, first=with_gpus)
        cluster.add(3, first=f"{with_gpus}; mount -t tmpfs tmpfs {shared}")
        cluster.wait_for(2, 3)
        hold.touch()
        pretend.model("m", {"hold": str(hold)}, gpus=4)
        pretend.model("huge", gpus=8)
        Path("conf/sweep").mkdir()
        Path("conf/sweep/mine.yaml").write_text("defaults: [{override /model: [m, huge]}]")

        launcher = start(
            "+sweep=mine", "domain=library", "trials=1", "out=run", f"cluster={ADDRESS}", env=cluster.env
        )
        wait_until(lambda: any(r["turn"] for r in pretend.events("request")) or launcher.poll() is not None)
        cluster.kill(2)
        cluster.add(4, first=with_gpus)
        wait_until(lambda: len(pretend.events("start")) > 1 or launcher.poll() is not None, timeout=400)
        hold.unlink()
        result = finish(launcher, timeout=400)
        starts = pretend.events("start")

    assert result.returncode == 0, result.stdout
    assert 'Skipped: Model "huge" cannot run here: it needs 8 GPU(s) on one node' in result.stdout
    assert list(json.loads(Path("run/run.json").read_text())["models"]) == ["m"]
    hosts = [flag for each in starts for flag in each["argv"] if flag.startswith("--host=")]
    assert hosts == ["--host=10.77.0.2", "--host=10.77.0.4"]
    assert rows("run", "SELECT count(*) FROM episodes WHERE passed") == [(len(LIBRARY_TASKS),)]
    assert not files_with(starts[0]["env"]["VLLM_API_KEY"], ray_tmp, *cluster.files(4))
