"""How a sweep scales: `python benchmarks/scaling.py [busy] [neighbour] [growth] [cores]`."""

import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import yaml
from measure import EBENCH, endpoint, fresh_set, measured
from support.server import ScriptedServer

from ebench.tasks.sets import read_tasks, task_file
from ebench.tasks.task import Reference, Task

MUSIC = read_tasks(task_file("music", "core"))
RUN = [*EBENCH, "run", "domain=music"]


def seconds_grading(out: str, model: str) -> float:
    """From a model's first turn to its last verdict, so that start-up and the report are left out."""
    query = f"""SELECT epoch(max(recorded_at) - min(recorded_at))
                FROM read_parquet(['{out}/turns/*.parquet', '{out}/episodes/*.parquet'], union_by_name = true)
                WHERE model = '{model}'"""
    return float(duckdb.execute(query).fetchall()[0][0])


def busy() -> Iterator[str]:
    slots = 1000
    samples: list[tuple[float, float]] = []
    began: list[int] = []

    def delay(request: Any) -> float:
        if request.task and request.turn == 0:
            began.append(len(samples))
        samples.append((time.monotonic(), wait := random.uniform(2, 10) if request.task else 0))
        return wait

    with ScriptedServer(MUSIC, delay=delay, keep=False) as server:
        cost = measured([*RUN, *endpoint(server.url, slots), "trials=13", "out=busy"], memory=True)
    # From the first request of an episode until the last episode has begun.
    start, end = samples[began[0]][0], samples[began[-1]][0]
    filled = sum(max(0, min(at + wait, end) - max(at, start)) for at, wait in samples) / (
        slots * (end - start)
    )
    yield f"{slots:,} slots, replies in 2 to 10 s: {filled:.1%} busy over {end - start:.0f} s, {cost.peak_mb:,.0f} MB"


def neighbour() -> Iterator[str]:
    Path("conf/model").mkdir(parents=True)
    with ScriptedServer(MUSIC, delay=0.02, keep=False) as quick, ScriptedServer(MUSIC, delay=2) as slow:
        for name, server in (("quick", quick), ("slow", slow)):
            model = {name: {"id": name, "base_url": server.url, "concurrency": 64 if server is slow else 1}}
            Path(f"conf/model/{name}.yaml").write_text(yaml.safe_dump(model))
        for out, models in (("alone", "quick"), ("beside", "[quick,slow]")):
            measured([*RUN, f"model={models}", "limit=30", "trials=1", f"out={out}"])
    alone, beside = (seconds_grading(out, "quick") for out in ("alone", "beside"))
    yield f"Beside an endpoint 100 times slower: {beside:.1f} s against {alone:.1f} s, {beside / alone - 1:+.1%}"


def growth() -> Iterator[str]:
    def each(
        tasks: list[Task], script: Callable[[Task], Reference], more: int, *settings: str
    ) -> tuple[float, float, float]:
        """CPU and bytes sent for each of `more` extra trials, and peak memory."""
        costs, sent = [], []
        for trials in (2, 2 + more):
            with ScriptedServer(tasks, transform=script, keep=False) as server, TemporaryDirectory() as out:
                grid = [
                    *endpoint(server.url, 64),
                    "limit=32",
                    f"trials={trials}",
                    "max_turns=1000",
                    f"out={out}",
                ]
                costs.append(measured([*RUN, *grid, *settings], memory=True))
                sent.append(server.billed["input_tokens"])
        return (
            (costs[1].cpu_seconds - costs[0].cpu_seconds) / more,
            (sent[1] - sent[0]) / more,
            costs[1].peak_mb,
        )

    usual = each(MUSIC, lambda task: task.reference, 24)
    tasks = read_tasks(fresh_set(Path("large").resolve(), "music", 101, 1, scale=10))
    for name, grown in (
        ("turns", each(MUSIC, lambda task: task.reference * 10, 2)),
        ("rows", each(tasks, lambda task: task.reference, 24, "data=large")),
    ):
        cpu, sent, memory = (large / small for large, small in zip(grown, usual, strict=True))
        yield f"Ten times the {name}: {sent:.1f}x the bytes sent, {cpu:.1f}x the CPU, {memory:.1f}x the memory"


def cores() -> Iterator[str]:
    rates = []
    for count in (1, 2):
        measured([*RUN, "model=oracle", "trials=40", f"actors={count}", f"out=cores-{count}"], cores=count)
        rates.append(len(MUSIC) * 40 / seconds_grading(f"cores-{count}", "oracle"))
    yield f"Two cores against one: {rates[1]:.0f} against {rates[0]:.0f} episodes a second, {rates[1] / rates[0]:.2f}x"


if __name__ == "__main__":
    for benchmark in (busy, neighbour, growth, cores):
        if benchmark.__name__ in (sys.argv[1:] or [benchmark.__name__]):
            with TemporaryDirectory() as scratch, chdir(scratch):
                for line in benchmark():
                    print(line, flush=True)
