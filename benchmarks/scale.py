"""The launcher's memory in a large sweep, how soon it resumes one, and its CPU time per turn. Needs Linux."""

import argparse
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryDirectory

import duckdb
import psutil

ROOT = Path(__file__).resolve().parents[1]
LIBRARY = ROOT / "tests" / "data" / "library"
TASKS = LIBRARY / "tasks" / "library" / "core.jsonl"


@dataclass
class Usage:
    peak_mb: float = 0
    launcher_s: float = 0
    workers_s: float = 0
    wall_s: float = 0

    def since(self, earlier: "Usage") -> str:
        return (
            f"{self.wall_s - earlier.wall_s:.1f} s ({self.launcher_s - earlier.launcher_s:.1f} s of its CPU)"
        )


def watch(command: list[str], folder: Path, until: Callable[[], bool], every_s: float) -> tuple[Usage, Usage]:
    """What the launcher had used when the condition came true and it was stopped, and what at its end."""
    began, total, at_stop = time.monotonic(), Usage(), None
    workers: dict[int, float] = {}
    launcher = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    while launcher.poll() is None:
        with suppress(psutil.NoSuchProcess, StopIteration):
            status = Path(f"/proc/{launcher.pid}/status").read_text().splitlines()
            total.peak_mb = int(next(line for line in status if line.startswith("VmHWM")).split()[1]) / 1024
            total.launcher_s = sum(launcher.cpu_times()[:2])
            for child in launcher.children(recursive=True):
                if child.name().startswith("ray::Host"):
                    workers[child.pid] = sum(child.cpu_times()[:2])
        total.workers_s, total.wall_s = sum(workers.values()), time.monotonic() - began
        if at_stop is None and until():
            at_stop = Usage(**vars(total))
            launcher.send_signal(signal.SIGTERM)
        time.sleep(every_s if at_stop is None else 0.1)
    return at_stop or total, total


def count(run: Path, table: str) -> int:
    with suppress(duckdb.Error), duckdb.connect() as database:
        return int(database.sql(f"SELECT count(*) FROM '{run}/{table}/*.parquet'").fetchall()[0][0])
    return 0


def command_for(episodes: int, *settings: str) -> list[str]:
    trials = episodes // len(TASKS.read_text().splitlines())
    return [sys.executable, str(ROOT / "launch.py"), "domain=library", f"trials={trials}", *settings]


def long_sweep(project: Path, episodes: int) -> None:
    run, command = project / "long", command_for(episodes, "model=oracle", "out=long")
    running, first = watch(command, project, lambda: count(run, "episodes") >= 0.9 * episodes, 1)
    assert count(run, "episodes") < episodes, "it ended before the signal, so there is nothing to resume"
    print(f"Stopped at {count(run, 'episodes'):,} episodes: the launcher's peak was {first.peak_mb:.0f} MB.")
    print(f"Before the summary it was {running.peak_mb:.0f} MB, with {running.launcher_s:.0f} s of CPU used.")
    print(f"Stopping took {first.since(running)}.")

    turns = count(run, "turns")
    started, _ = watch(command, project, lambda: count(run, "turns") > turns, 0.25)
    print(
        f"Resuming took {started.since(Usage())}, until a new turn was on disk, and {started.peak_mb:.0f} MB."
    )

    _, last = watch(command, project, lambda: False, 0.5)
    files = [*run.glob("*/*.parquet")]
    print(f"Finished {count(run, 'episodes'):,} episodes and the report in {last.since(Usage())}.")
    print(f"That launcher's peak was {last.peak_mb:.0f} MB.")
    print(
        f"{count(run, 'turns'):,} turns, {len(files)} parts, {sum(f.stat().st_size for f in files) / 1e6:.0f} MB."
    )


def cpu_per_turn(project: Path, url: str, episodes: int) -> None:
    """Start-up is measured by itself and taken off."""
    endpoint = [f"model.endpoint.{setting}" for setting in (f"base_url={url}", "id=m", "concurrency=256")]
    endpoint += ["model.endpoint.price.input=1", "model.endpoint.price.output=1", "budget_usd=1000000"]
    marks = []
    for name, size in (("short", episodes // 10), ("full", episodes)):
        command = command_for(2 * episodes, "model=endpoint", *endpoint, f"out={name}")
        used, _ = watch(command, project, partial(has_graded, project / name, size), 1)
        marks.append((used, count(project / name, "turns")))
    (short, few), (full, many) = marks
    launcher_s, workers_s = full.launcher_s - short.launcher_s, full.workers_s - short.workers_s
    print(
        f"Over HTTP, {many - few:,} turns: {launcher_s / (many - few) * 1000:.2f} ms of the launcher's CPU each."
    )
    print(f"The workers used {workers_s / launcher_s:.1f} times that.")


def has_graded(run: Path, episodes: int) -> bool:
    return count(run, "episodes") >= episodes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--episodes", type=int, default=100_000, help="by the scripted oracle; 0 leaves it out"
    )
    parser.add_argument("--http-episodes", type=int, default=3000, help="against a scripted server; likewise")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        project = shutil.copytree(LIBRARY, Path(scratch, "project"))
        if options.episodes:
            long_sweep(project, options.episodes)
        if options.http_episodes:
            serve = [sys.executable, "-m", "support.server", "--delay=0.5", str(TASKS)]
            with subprocess.Popen(serve, cwd=ROOT / "tests", stdin=PIPE, stdout=PIPE, text=True) as server:
                assert server.stdout
                cpu_per_turn(project, server.stdout.readline().strip(), options.http_episodes)


if __name__ == "__main__":
    main()
