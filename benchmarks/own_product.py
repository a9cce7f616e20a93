"""CPU time of import-world, export, mcp, synth and the RL API, each on a small and a large input:
`python benchmarks/own_product.py [import] [export] [mcp] [rl] [synth]`."""

import asyncio
import csv
import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import chdir
from datetime import datetime, timedelta
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from mcp import Client
from measure import EBENCH, ROOT, fresh_set, measured
from support.authors import authors, call, configure

import ebench

HELPDESK = ROOT / "tests" / "data" / "helpdesk"


def compare(name: str, unit: str, sizes: tuple[int, int], cpu_seconds: Callable[[int], float]) -> None:
    small, large = map(cpu_seconds, sizes)
    each = (large - small) / (sizes[1] - sizes[0]) * 1000
    print(
        f"{name}: {small:.2f} s for {sizes[0]:,}, {large:.2f} s for {sizes[1]:,}; {each:.3g} ms for each more {unit}",
        flush=True,
    )


def write_csv(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)


def import_world(tickets: int) -> float:
    """As a spreadsheet saves them, and no two rows with the same time or amount."""
    agents, began = tickets // 25, datetime(2025, 1, 13)
    write_csv(Path("tables/agents.csv"), [["Agent ID", "Name"], *([f"AG-{n}", n] for n in range(agents))])
    write_csv(Path("tables/notes.csv"), [["Note ID", "Ticket ID", "Text"]])
    rows = (
        [
            n,
            f"Problem {n}",
            f"AG-{n % agents}",
            "Open",
            "no",
            f"{n},50",
            f"{began + timedelta(minutes=n):%d.%m.%Y %H:%M}",
        ]
        for n in range(tickets)
    )
    header = ["Ticket ID", "Subject", "Agent ID", "Status", "VIP", "Refund", "Opened At"]
    write_csv(Path("tables/tickets.csv"), [header, *rows])
    return measured([*EBENCH, "import-world", "helpdesk", "tables", "--force"]).cpu_seconds


def export(episodes: int) -> float:
    run = f"runs/{episodes}"
    measured(
        [
            *EBENCH,
            "run",
            "data=set",
            "domain=music",
            "model=oracle",
            "limit=20",
            f"trials={episodes // 20}",
            f"out={run}",
        ]
    )
    return measured([*EBENCH, "export", run]).cpu_seconds


def rollouts(episodes: int) -> float:
    began = time.process_time()
    music = ebench.TaskSet("music", data="set")
    for number in range(episodes):
        with music.start(task := music.tasks[number % 20]) as rollout:
            for turn in task.reference:
                assert rollout.messages and rollout.tools
                rollout.step({"tool_calls": turn})
            assert rollout.reward() == 1
    return time.process_time() - began


def mcp(episodes: int) -> float:
    """The server's CPU, from its start until it has written the report."""
    task = ebench.TaskSet("music", data="set").tasks[0]

    async def solve(url: str) -> None:
        for _ in range(episodes):
            async with Client(url) as client:
                for one in (one for turn in task.reference for one in turn):
                    await client.call_tool(one["name"], one["arguments"])

    where = ["--data", "set", "--http", "--port", "0", "--out", f"runs/mcp-{episodes}"]
    with psutil.Popen([*EBENCH, "mcp", task.id, *where], stderr=PIPE, text=True) as server:
        try:
            asyncio.run(solve(server.stderr.readline().split()[2]))
        finally:
            server.terminate()
        assert server.stderr.read().count("PASSED") == episodes
        usage = os.wait4(server.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime


def synth(candidates: int) -> float:
    """Scripted models, on the imported help desk. Every candidate goes through every step."""

    def work(opening: str) -> list[list[dict[str, Any]]]:
        agent = int(opening.split("AG-")[1].split(".")[0])
        if "Intent:" in opening:
            return [[call("submit_request", request=f"Solve my oldest ticket, from queue Q{agent}.")]]
        look = call("query_sql", sql="SELECT min(ticket_id) FROM tickets WHERE agent_id = $user")
        intent = call(
            "submit_intent", intent="Solve my oldest ticket.", found_values=[], capabilities=["filtering"]
        )
        solve = [[look], [call("exec_code", code="list_tickets()")], [call("solve_ticket", ticket_id=agent)]]
        return solve + [[intent]] * ("Write a task" in opening)

    with authors(author=work, weak=lambda _: []) as server:
        configure(server, "author", "weak")
        models = ["--generator", "author", "--validators", "author,author,author", "--weak", "weak"]
        sizes = ["--candidates", candidates, "--per-capability", candidates, "--suite", f"s{candidates}"]
        cost = measured([*EBENCH, "synth", "helpdesk", *models, *sizes, "budget_usd=1000"])
    assert len(ebench.TaskSet("helpdesk", suite=f"s{candidates}").tasks) == candidates
    return cost.cpu_seconds


def main(parts: list[str]) -> None:
    Path("envs/helpdesk").mkdir(parents=True)
    for name in ("schema.py", "tools.py"):
        Path("envs/helpdesk", name).symlink_to(HELPDESK / "envs" / "helpdesk" / name)
    if "import" in parts:
        compare("import-world", "row", (1_000, 500_000), import_world)
    if "synth" in parts:
        import_world(25_000)
        compare("synth", "candidate", (5, 100), synth)
    if {"export", "mcp", "rl"} & set(parts):
        fresh_set(Path("set"), "music", seed=11, per_family=1)
    if "export" in parts:
        compare("export", "episode", (20, 2_000), export)
    if "mcp" in parts:
        compare("mcp", "episode", (1, 100), mcp)
    if "rl" in parts:
        compare("RL API", "episode", (20, 1_000), rollouts)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(scratch):
        main(sys.argv[1:] or ["import", "synth", "export", "mcp", "rl"])
