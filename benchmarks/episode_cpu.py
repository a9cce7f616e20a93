"""CPU per extra episode over HTTP, for ebench and for Inspect.

    uv run --group benchmark python benchmarks/episode_cpu.py [DOMAIN ...] [--without-inspect]

Both run the same fresh tasks once each, against one scripted server whose own CPU is not counted. Each runs a
few episodes and then many, and the difference leaves out start-up.
"""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import EBENCH, ROOT, endpoint, fresh_set, measured
from support.server import server_process

from ebench.episode.agent import briefing_for
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Call
from ebench.metrics.results import open_runs
from ebench.sweep.sampling import spread_over_families
from ebench.tasks.sets import read_tasks
from ebench.tasks.task import Task
from ebench.world.domain import load_domain
from ebench.world.frozen import load_world, world_folder

FEW, CONCURRENCY = 40, 64


def record_for_inspect(tasks: list[Task], data: Path) -> Path:
    domain = load_domain(tasks[0].domain)
    replica, episodes = load_world(domain, world_folder(domain, data)), []
    for task in tasks:
        toolbox, results = Toolbox(domain, replica, task), {}
        calls = [call for turn in task.reference for call in turn]
        for call in calls:
            toolbox.apply(made := Call("", call["name"], json.dumps(call["arguments"])))
            results[json.dumps([call["name"], call["arguments"]], sort_keys=True)] = made.result
        briefing = briefing_for(toolbox)
        episodes.append({"id": task.id, "request": briefing.request, "calls": len(calls), "results": results})
    recording = {"system": briefing.system, "tools": briefing.tools, "episodes": episodes}
    (data / "recording.json").write_text(json.dumps(recording))
    return data / "recording.json"


def compare(domain: str, data: Path, seed: int, per_family: int, with_inspect: bool) -> str:
    task_file = fresh_set(data, domain, seed, per_family)
    tasks = spread_over_families(read_tasks(task_file), 0)
    extra = tasks[FEW:]
    with server_process([task_file]) as url:

        def ours(count: int) -> float:
            out = data / f"run-{count}"
            grid = [f"domain={domain}", f"data={data}", f"limit={count}", "trials=1", f"out={out}"]
            cost = measured([*EBENCH, "run", *endpoint(url, CONCURRENCY), *grid])
            if open_runs(out).sql("SELECT count_if(passed) FROM episodes").fetchall() != [(count,)]:
                raise RuntimeError("Not every reference passed.")
            return cost.cpu_seconds

        def theirs(count: int) -> float:
            script = ROOT / "benchmarks" / "inspect_run.py"
            return measured(
                [sys.executable, script, data / "recording.json", count, url, data / "logs"]
            ).cpu_seconds

        each = 1000 * (ours(len(tasks)) - ours(FEW)) / len(extra)
        against = "- | -"
        if with_inspect:
            record_for_inspect(tasks, data)
            inspect = 1000 * (theirs(len(tasks)) - theirs(FEW)) / len(extra)
            against = f"{inspect:.0f} | 1/{inspect / each:.1f}"
    turns = sum(len(task.reference) + 1 for task in extra) / len(extra)
    calls = sum(len(turn) for task in extra for turn in task.reference) / len(extra)
    return f"| {domain} | {len(extra)} | {turns:.1f} | {calls:.0f} | {each:.1f} | {against} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("domains", nargs="*", default=["game", "meeting", "music"])
    parser.add_argument("--seed", type=int, default=101)
    parser.add_argument("--per-family", type=int, default=7)
    parser.add_argument("--without-inspect", action="store_true")
    options = parser.parse_args()
    print(
        "| Domain | Extra episodes | Turns | Calls | ebench, ms | Inspect, ms | Ratio |\n" + "|---" * 7 + "|"
    )
    for name in options.domains:
        with TemporaryDirectory() as scratch:
            row = compare(name, Path(scratch), options.seed, options.per_family, not options.without_inspect)
            print(row, flush=True)
