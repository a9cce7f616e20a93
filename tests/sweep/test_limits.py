"""Budgets and rate limits, through real launches against servers that count what they bill."""

import asyncio
import os
import random
import signal
import time
from pathlib import Path

import pytest
from support.commands import LIBRARY_TASKS, finish, launch, rows, start, wait_until, write_model
from support.server import ScriptedServer, error, scripted_reply
from support.waiting import until

from ebench.store.folder import RunFolder

PRICE = {"input": 10, "cached": 1, "output": 100}


def bill(*servers):
    tokens = sum(
        (server.billed + server.billed_preflight for server in servers[1:]),
        servers[0].billed + servers[0].billed_preflight,
    )
    fresh = tokens["input_tokens"] - tokens["cached_tokens"]
    return (fresh * 10 + tokens["cached_tokens"] + tokens["output_tokens"] * 100) / 1e6


def test_a_budget_stops_near_its_cap_on_a_fair_sample_and_raising_it_goes_on(project):
    finished = 0

    async def gather_a_crowd(request):
        """Once 40 episodes have shown what one costs, the budget has room for well over 100 at once."""
        nonlocal finished
        await until(lambda: finished < 40 or slow.peak > 100)
        finished += bool(request.task and not request.calls)

    with (
        ScriptedServer(LIBRARY_TASKS, keep=False) as quick,
        ScriptedServer(
            LIBRARY_TASKS, keep=False, delay=lambda _: random.uniform(0.3, 0.6), respond=gather_a_crowd
        ) as slow,
    ):
        write_model("quick", base_url=quick.url, price=PRICE, concurrency=200)
        write_model("slow", base_url=slow.url, price=PRICE, concurrency=200)
        command = ["model=[quick,slow]", "domain=library", "trials=40", "out=run"]
        first = launch(*command, "budget_usd=70")
        assert first.returncode == 1 and "Raise budget_usd" in first.stdout
        assert 63 <= bill(quick, slow) <= 71 and slow.peak > 100
        (quickly,), (slowly,) = rows("run", "SELECT count(*) FROM episodes GROUP BY model ORDER BY model")
        assert abs(quickly - slowly) < 0.15 * slowly
        begun = rows("run", "SELECT count(DISTINCT (model, task_id, trial)) FROM turns")[0][0]
        assert begun - quickly - slowly < 0.05 * begun
        assert launch(*command, "budget_usd=70").returncode == 1 and bill(quick, slow) <= 71
        assert launch(*command, "budget_usd=1000").returncode == 0
    assert {count for server in (quick, slow) for (task, _), count in server.bought.items() if task} == {40}
    assert rows("run", "SELECT count(*), bool_and(passed) FROM episodes") == [(800, True)]


def test_replies_far_dearer_than_forecast_or_with_no_usage_still_stop_at_the_cap(project):
    def long_thought(request):
        reply = scripted_reply(request)
        reply["usage"] = {"prompt_tokens": 1, "completion_tokens": 10_000 if request.task else 1}
        return reply

    with (
        ScriptedServer(LIBRARY_TASKS, respond=long_thought, delay=0.05) as dear,
        ScriptedServer(
            LIBRARY_TASKS, respond=lambda request: scripted_reply(request) | {"usage": None}
        ) as silent,
    ):
        write_model("dear", base_url=dear.url, price=PRICE, concurrency=300)
        write_model("silent", base_url=silent.url, price=PRICE)
        launch("model=dear", "domain=library", "trials=50", "budget_usd=50", "out=dear")
        launch("model=silent", "domain=library", "trials=50", "budget_usd=5", "out=silent")
    assert 45 <= dear.received - 1 <= 55
    assert bill(silent) < 5 and rows("silent", "SELECT count(*) > 0, count(cost_usd) FROM episodes") == [
        (True, 0)
    ]


def test_requests_in_flight_when_the_launcher_is_killed_stay_in_the_budget(project):
    held, run = [], RunFolder(Path("run"))

    async def bill_and_hold(request):
        if server.bought.total() >= 100 and len(held) < 50:
            held.append(request)
            server.billed.update(request.usage())
            await asyncio.sleep(3600)

    def frozen_with_all_counted():
        """Frozen, it cannot save again between this look and the kill."""
        launcher.send_signal(signal.SIGSTOP)
        os.waitpid(launcher.pid, os.WUNTRACED)
        if not (counted := run.spent_usd() >= 0.999 * billed()):
            launcher.send_signal(signal.SIGCONT)
            time.sleep(0.5)
        return counted

    def billed():
        """A dollar for 100,000 input tokens. So cost follows size, and no estimate is too low."""
        return (server.billed + server.billed_preflight)["input_tokens"] / 100_000

    with ScriptedServer(LIBRARY_TASKS, respond=bill_and_hold) as server:
        write_model("remote", base_url=server.url, price={"input": 10, "output": 0}, concurrency=50)
        command = ["model=remote", "domain=library", "trials=50", "out=run"]
        launcher = start(*command, "budget_usd=5000")
        try:
            wait_until(lambda: len(held) == 50 and frozen_with_all_counted())
        finally:
            launcher.kill()
        assert "ebench was killed" in finish(launcher).stdout
        lost, before, cap = run.unrecorded_usd(), billed(), 1.5 * run.spent_usd()
        assert "Raise budget_usd" in launch(*command, f"budget_usd={cap}").stdout
    assert billed() - before == pytest.approx(cap / 3, rel=0.2)
    assert run.unrecorded_usd() == lost > 0.1 * cap


def test_concurrency_adapts_to_a_rate_limit_and_one_bad_request_is_set_aside_alone(project):
    serving, refused, cursed = 0, 0, LIBRARY_TASKS[0]

    async def four_at_a_time(request):
        nonlocal serving, refused
        if serving >= 4:
            refused += 1
            return error(429, "Too many requests")
        serving += 1
        await asyncio.sleep(0.05)
        serving -= 1
        return error(500, "Bad luck") if cursed == request.task and request.turn == 1 else None

    with ScriptedServer(LIBRARY_TASKS, respond=four_at_a_time) as server:
        write_model("limited", base_url=server.url, concurrency=40)
        command = ["model=limited", "domain=library", "actors=2", "out=run"]
        result = launch(*command, "trials=1")
        assert result.returncode == 1 and "1 episode(s) set aside" in result.stdout
        assert rows("run", "SELECT count(*), count_if(set_aside) FROM errors WHERE kind = 'request'") == [
            (5, 1)
        ]
        assert rows("run", "SELECT count(*), bool_and(passed) FROM episodes") == [(9, True)]
        cursed, refused = None, 0
        assert launch(*command, "trials=12").returncode == 0
    assert refused < server.bought.total() / 3
    assert rows("run", "SELECT count(*), bool_and(passed) FROM episodes") == [(120, True)]
