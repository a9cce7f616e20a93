"""A limit that the code passes is a tool error. A failure of ours is an exception."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support.cells import Episode, cell, play, printed, toolbox_for
from support.worlds import opened

from ebench.episode.modes import why_unavailable
from ebench.sandbox.limits import SandboxError
from ebench.sandbox.zygote import shared_zygote

# Each case lowers only the limit that it is to meet, so that a slow machine cannot bring on another first.
CPU, BLOCKED, MEMORY, SENT, CALLS = (
    {"cpu_seconds": 0.4},
    {"blocked_seconds": 0.3},
    {"memory_mb": 32},
    {"sent_mb": 1},
    {"calls": 20},
)
ROOMY = {"cpu_seconds": 600, "blocked_seconds": 600}
KILLED = {
    "endless loop": ("while True: pass", CPU, "seconds of CPU time"),
    "endless loop in C": ("sum(range(10**15))", CPU, "seconds of CPU time"),
    "endless sleep": ("import time\nwhile True: time.sleep(1)", CPU, "seconds of CPU time"),
    "deadlock": ("import queue\nqueue.Queue().get()", BLOCKED, "blocked"),
    "naps": ("import threading\nwhile True: threading.Event().wait(0.05)", BLOCKED, "blocked"),
    "huge allocation": ("bytearray(10**10)", MEMORY, "32 MB of memory"),
    "growing list": (
        "rows = []\nwhile True: rows.append('x' * 1000 + str(len(rows)))",
        MEMORY,
        "32 MB of memory",
    ),
    "output flood": ("while True: print('x' * 1000)", SENT, "MB of output"),
    "huge arguments": ("create_list(name='x' * 2_000_000)", SENT, "MB of output and arguments"),
    "crash": ("import ctypes\nctypes.string_at(0)", {}, "SIGSEGV"),
    "hard exit": ("import os\nos._exit(3)", {}, "ended the interpreter"),
    "calls that ignore the limit": ("while True:\n try: list_loans()\n except: pass", CALLS, "20 tool calls"),
}


@pytest.mark.parametrize("name", KILLED)
def test_a_killed_cell_loses_its_variables_but_not_its_writes_and_the_episode_goes_on(name):
    code, limit, cause = KILLED[name]
    cells = f"x = create_list(name='Kept')\nprint('begun')\n{code}", "'x' in globals()"
    episode = play(*cells, **ROOMY | limit)
    killed, after = episode.results
    assert cause in killed["error"]
    assert "variables" in killed["reset"]
    assert killed["output"].startswith("begun\n")
    assert len(killed["output"]) < 20_100
    assert after == {"output": "False\n"}
    assert (episode.calls[0].status, len(episode.verdict.change)) == ("refused", 1)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def f(): g()\ndef g(): f()\nf()", "RecursionError"),
        ("while True:\n try: list_loans()\n except Exception: pass", "20 tool calls in one cell"),
        ("raise ValueError('x' * 100_000)", "characters cut"),
        ("input()", "EOFError"),
    ],
)
def test_a_cell_that_can_be_stopped_keeps_its_variables(code, cause):
    stopped, after = play(f"x = 1\n{code}", "x", **CALLS).results
    assert cause in stopped["error"]
    assert len(stopped["error"]) < 5_100
    assert after == {"output": "1\n"}


def test_recursion_with_no_limit_is_a_tool_error():
    code = "import sys\nsys.setrecursionlimit(10**9)\ndef f(): f()\nf()"
    stopped, after = play(code, "1", **MEMORY).results
    assert stopped["error"]
    assert after == {"output": "1\n"}


def test_long_output_is_cut_in_the_middle_and_the_code_runs_on():
    episode = play("print('a' * 50_000)\ncreate_list(name='After')['name']")
    output = episode.results[0]["output"]
    assert output == f"{'a' * 15_000}\n[... 30,009 characters cut ...]\n{'a' * 4_991}\n'After'\n"
    assert "ran to its end" in episode.results[0]["error"]


def test_calls_are_limited_over_the_whole_episode_even_across_a_resume():
    three = "for _ in range(3): list_loans()"
    episode = play(three, recorded=play(three).turns[:-1], calls_in_all_cells=5)
    assert [len(call.inner) for call in episode.calls] == [3, 2]
    assert "5 tool calls in all cells" in episode.results[1]["error"]


def test_a_slow_host_is_not_held_against_the_code(monkeypatch):
    tool = opened("library")[0].tools["get_book"]
    monkeypatch.setattr(tool, "function", lambda world, book_id: time.sleep(0.15) or {})
    assert printed("[get_book('B') for _ in range(5)]", blocked_seconds=0.1) == "[{}, {}, {}, {}, {}]"


def guests():
    return psutil.Process(shared_zygote().process.pid).children()


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


async def spinning():
    """An episode that is in an endless loop."""
    episode = Episode("create_list(name='Begun')\nwhile True: pass", cpu_seconds=600)
    task = asyncio.create_task(episode.play())
    while not episode.toolbox.change():
        assert not task.done()
        await asyncio.sleep(0.01)
    return task


def test_a_busy_loop_stalls_no_other_episode_and_ends_when_cancelled():
    async def both():
        busy = await spinning()
        other = await Episode("list_loans()['page']").play()
        assert (other.results, busy.done()) == ([{"output": "1\n"}], False)
        busy.cancel()
        with pytest.raises(asyncio.CancelledError):
            await busy

    asyncio.run(both())
    eventually(lambda: not guests())


def test_a_sandbox_starts_with_the_first_cell_and_is_stopped_between_cells():
    eventually(lambda: not guests())
    toolbox = toolbox_for()
    asyncio.run(toolbox.restore([]))
    assert not guests()
    asyncio.run(toolbox.run(cell("""import os\nos.write(3, b'["done", null]\\n')\nwhile True: pass""")))
    eventually(lambda: [guest.status() for guest in guests()] == [psutil.STATUS_STOPPED])
    asyncio.run(toolbox.close())


@pytest.mark.parametrize("victim", ["guest", "zygote"])
def test_a_kill_from_outside_is_our_failure_and_the_next_episode_runs(victim):
    async def killed():
        task = await spinning()
        os.kill(guests()[0].pid if victim == "guest" else shared_zygote().process.pid, signal.SIGKILL)
        await task

    eventually(lambda: not guests())
    with pytest.raises(SandboxError, match="killed"):
        asyncio.run(killed())
    assert printed("1") == "1"


def test_a_crash_in_tool_code_is_our_failure_even_if_the_code_catches_everything(monkeypatch):
    monkeypatch.setattr(opened("library")[0].tools["get_book"], "function", lambda world, book_id: {}["bug"])
    with pytest.raises(KeyError, match="bug"):
        play("try: get_book('B')\nexcept BaseException: pass")


HOST = """
import asyncio
from datetime import datetime
from ebench.sandbox.limits import Limits
from ebench.sandbox.sandbox import Function, Sandbox

def sandbox():
    return Sandbox([Function("begun", "", [])], datetime.now(), Limits(cpu_seconds=600))

asyncio.run((idle := sandbox()).run("1", None))
asyncio.run(sandbox().run("begun()\\nwhile True: pass", lambda *call: print(flush=True) or "1"))
"""


def test_no_process_outlives_a_host_that_is_killed():
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    with subprocess.Popen([sys.executable, "-c", HOST], stdout=subprocess.PIPE) as host:
        host.stdout.readline()
        descendants = psutil.Process(host.pid).children(recursive=True)
        host.kill()
    assert len(descendants) == 3
    eventually(lambda: all(map(ended, descendants)))


def test_a_machine_that_cannot_confine_code_says_why_and_runs_none():
    assert why_unavailable("code") is None
    forbidding = Path(__file__).with_name("without_seccomp.py")
    said = subprocess.run([sys.executable, forbidding], capture_output=True, text=True, check=True).stdout
    assert said.count("the sandbox cannot start: this system refuses") == 2
