"""Code mode's start-up, inner calls and memory, against their targets: `python benchmarks/sandbox.py`."""

import asyncio
import statistics
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable

import orjson
import psutil

from ebench.episode.code_toolbox import CodeToolbox
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import EXEC_CODE, Call
from ebench.tasks.sets import read_tasks, task_file
from ebench.tasks.task import ReferenceCall
from ebench.world.domain import domain_folders, load_domain
from ebench.world.frozen import load_world, world_folder

LIVE_EPISODES, CALLS = 200, 1_000


async def run(toolbox: CodeToolbox, code: str) -> None:
    await toolbox.run(call := Call("cell", EXEC_CODE, orjson.dumps({"code": code}).decode()))
    if call.status != "ok":
        raise RuntimeError(call.result)


def result_of(toolbox: Toolbox, read: ReferenceCall) -> str:
    toolbox.apply(call := Call("direct", read["name"], orjson.dumps(read["arguments"]).decode()))
    return call.result


def processes() -> list[psutil.Process]:
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def cpu_seconds() -> float:
    times = [process.cpu_times() for process in processes()]
    return sum(one.user + one.system + one.children_user + one.children_system for one in times)


def megabytes() -> float:
    """Proportional set size, which counts a shared page once."""
    return sum(process.memory_full_info().pss for process in processes()) / 1e6


async def milliseconds(step: Callable[[], Awaitable[object]], times: int) -> tuple[float, float]:
    """The median wall time of a step, and its mean CPU time in all processes."""
    walls, cpu = [], cpu_seconds()
    for _ in range(times):
        started = time.perf_counter()
        await step()
        walls.append(time.perf_counter() - started)
    return statistics.median(walls) * 1000, (cpu_seconds() - cpu) / times * 1000


async def main() -> None:
    domain = load_domain(next(iter(domain_folders())))
    replica, tasks = load_world(domain, world_folder(domain)), read_tasks(task_file(domain.name, "core"))
    reads = [
        (task, call) for task in tasks for call in task.reference[0] if not domain.tools[call["name"]].writes
    ]
    reads.sort(key=lambda read: -len(result_of(Toolbox(domain, replica, read[0]), read[1])))
    live: list[CodeToolbox] = []

    async def start() -> None:
        live.append(CodeToolbox(domain, replica, reads[len(live) % len(reads)][0]))
        await run(live[-1], "1")

    async def bare_python() -> None:
        subprocess.run([sys.executable, "-c", "1"], check=True)

    async def direct_calls() -> None:
        for _ in range(CALLS):
            result_of(live[0], page)

    page = reads[0][1]
    before = megabytes()
    first, bare = await milliseconds(start, 1), await milliseconds(bare_python, 20)
    ready = await milliseconds(start, LIVE_EPISODES - 1)
    for number, toolbox in enumerate(live):
        read = reads[number % len(reads)][1]
        await run(toolbox, "import collections, datetime, json, re, statistics")
        await run(toolbox, f"pages = [{read['name']}(**{read['arguments']}) for _ in range(50)]")
    memory = megabytes() - before
    code = f"for _ in range({CALLS}): {page['name']}(**{page['arguments']})"
    inner, direct = await milliseconds(lambda: run(live[0], code), 7), await milliseconds(direct_calls, 7)
    added = [(with_code - without) / CALLS for with_code, without in zip(inner, direct, strict=True)]
    for toolbox in live:
        await toolbox.close()

    print(f"First sandbox of a process: {first[0]:.0f} ms wall, {first[1]:.0f} ms CPU")
    print(
        f"Ready, with one cell run:   {ready[0]:.1f} ms wall, {ready[1]:.1f} ms CPU (target 50); "
        f"{ready[1] / bare[1]:.2f} of the CPU of `python -c 1`"
    )
    print(
        f"An inner call adds:         {added[0]:.3f} ms wall, {added[1]:.3f} ms CPU (target 1); "
        f"{inner[1] / direct[1]:.1f} times the CPU of a direct call, for a result of "
        f"{len(result_of(live[0], page)):,} bytes"
    )
    print(f"{LIVE_EPISODES} live episodes:          {memory:.0f} MB, each holding 50 results (target 4,000)")


if __name__ == "__main__":
    asyncio.run(main())
