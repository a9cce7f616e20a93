"""The official client against `ebench mcp`, run as users run it."""

import asyncio
import json
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from support.commands import LIBRARY_TASKS, ebench, edit, rows, wait_until
from support.episodes import scripted_run
from support.worlds import opened

from ebench.mcp.ledger import Ledger
from ebench.store.manifest import DomainRecord
from ebench.tasks.sets import read_tasks

EBENCH = str(Path(sys.executable).with_name("ebench"))
TASK = next(task for task in LIBRARY_TASKS if task.family == "long_reads")
CALLS = [call for turn in TASK.reference for call in turn]


async def follow(client, calls):
    for call in calls:
        result = await client.call_tool(call["name"], call["arguments"])
        assert not result.is_error, result


@contextmanager
def served(task, status=0):
    command = [EBENCH, "mcp", task.id, "--http", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stderr.readline())[0]
        finally:
            server.send_signal(signal.SIGINT)
            said = server.communicate(timeout=120)[1]
    assert server.returncode == status and "Traceback" not in said, said


def test_a_task_is_solved_over_stdio(project, monkeypatch):
    # The client would otherwise kill a server that a busy machine keeps from ending within seconds.
    monkeypatch.setattr("mcp.client.stdio.PROCESS_TERMINATION_TIMEOUT", 120)

    async def solve():
        arguments = ["mcp", TASK.handle(), "--agent", "mine"]
        async with Client(StdioServerParameters(command=EBENCH, args=arguments, cwd=project)) as client:
            assert "lending library" in client.instructions
            assert (await client.get_prompt("request")).messages[0].content.text.endswith(TASK.request)
            assert "renew_loan" in [tool.name for tool in (await client.list_tools()).tools]
            assert (await client.call_tool("get_book", {"book_id": "none"})).is_error
            await follow(client, CALLS)

    asyncio.run(solve())
    assert rows("runs/mcp", "SELECT model, passed, tool_calls, cost_usd FROM episodes") == [
        ("mine", True, len(CALLS) + 1, None)
    ]
    assert Path("runs/mcp/summary.json").exists() and not Path("runs/mcp/report.html").exists()
    assert "0 of 1 verdicts changed" in ebench("regrade", "runs/mcp", "--out", "runs/again").stdout
    assert "Wrote 1 episode" in ebench("export", "runs/mcp").stdout


def test_a_signal_ends_a_stdio_episode(project):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    with subprocess.Popen([EBENCH, "mcp", TASK.id], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **one}) + "\n" for one in messages).encode())
        server.stdin.flush()
        assert [json.loads(server.stdout.readline())["id"] for _ in range(2)] == [1, 2]
        server.terminate()
        wait_until(lambda: server.poll() is not None)
        assert (server.returncode, server.stdout.read()) == (0, b"")
    assert rows("runs/mcp", "SELECT passed, cost_usd FROM episodes") == [(False, None)]


def test_each_http_connection_has_its_own_view(project):
    edit("envs/library/tools.py", '    world.delete("lists"', '    1 / 0\n    world.delete("lists"')

    async def solve(url):
        async with Client(url) as one, Client(url) as other:
            await follow(one, CALLS[:1])
            await follow(other, CALLS[:-1])
            await follow(one, CALLS[1:])
        async with Client(url) as crashing:
            assert (await crashing.call_tool("delete_list", {"list_id": "L000001"})).is_error
        # A named episode outlasts its connections, with sessions or without.
        for mode, calls in (("legacy", CALLS[:-1]), ("auto", CALLS[-1:])):
            async with Client(f"{url}?episode=a", mode=mode) as named:
                await follow(named, calls)
        async with Client(f"{url}?episode=left-open") as named:
            await follow(named, CALLS)

    with served(TASK, status=1) as url:
        asyncio.run(solve(url))
        end = partial(httpx2.delete, f"{url}?episode=a", timeout=120)
        assert end(headers={"Origin": "http://page.test"}).status_code == 403
        assert end().json() == {"passed": True}
    verdicts = rows("runs/mcp", "SELECT trial, passed FROM episodes ORDER BY trial")
    assert verdicts == [(0, True), (1, False), (3, True), (4, True)]
    assert "envs/library/tools.py, line" in rows("runs/mcp", "SELECT cause FROM errors")[0][0]
    group = json.loads(Path("runs/mcp/summary.json").read_text())["groups"][0]
    assert (group["planned"], group["graded"], group["cost_usd_per_task"]) == (5, 4, None)


def test_a_conversation_goes_through_reply_to_user(project):
    task = read_tasks(Path("tasks/library/dialogues.jsonl"))[0]

    async def talk(url):
        async with Client(url) as client:
            for message in task.requests[0].messages[1:]:
                heard = await client.call_tool("reply_to_user", {"text": "Go on."})
                assert json.loads(heard.content[0].text) == {"user": message}
            await follow(client, [call for turn in task.references()[0] for call in turn])

    with served(task) as url:
        asyncio.run(talk(url))
    assert rows("runs/mcp", "SELECT user, requests[1].state_ok FROM episodes") == [("scripted", True)]


def test_one_servers_report_holds_up_no_others_episode(project, monkeypatch):
    domain = DomainRecord.of(*opened("library"))
    one, other = (Ledger(Path("runs/mcp"), "mine", TASK, "base", domain, None) for _ in range(2))
    begun = []
    with ThreadPoolExecutor() as elsewhere:
        monkeypatch.setattr(
            "ebench.report.conclude", lambda *_, **__: begun.append(elsewhere.submit(other.begin).result(120))
        )
        one.conclude(page=True)
    assert [key.trial for key in begun] == [0]


def test_the_folder_of_a_sweep_is_refused(project):
    run = scripted_run("runs/a", "domain=library", "model=idle", "limit=1", "trials=1")
    assert "holds a sweep" in ebench("mcp", TASK.id, "--out", run).stdout
    assert ebench("mcp", TASK.id, "--request").stdout.endswith(f"{TASK.request}\n")
