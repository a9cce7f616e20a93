"""Agent, user and judge over HTTP."""

import asyncio
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.commands import ebench, finish, launch, rows, start, wait_until, write_model
from support.episodes import scripted_run
from support.server import ScriptedServer
from support.talks import DIALOGUES, THREADS, as_judge, as_user, oracle_steps, playing

from ebench.metrics import open_runs

SWEEP = ["+sweep=conversations", "domain=library", "trials=1", "out=run"]
PRICES = {"agent": 1, "sim": 10, "referee": 100}


def write_models(**servers):
    for name, server in servers.items():
        price = {"input": PRICES.get(name, 1), "cached": PRICES.get(name, 1), "output": 0}
        write_model(name, base_url=server.url, concurrency=2, price=price)


def test_the_plan_says_what_needs_a_judge_and_what_each_role_costs(project, dead_url):
    plain = ebench("run", *SWEEP, "model=oracle", "dry_run=true").stdout
    assert "Skipped: 3 task(s) of library dialogues need a judge. Add judge=NAME." in plain
    assert "Plan: 6 episodes" in plain and "User: scripted. Judge: none." in plain
    write_model("dear", base_url=dead_url, price={"input": 5000, "output": 0})
    dear = ebench("run", *SWEEP, "model=oracle", "user=dear", "judge=dear")
    assert "Plan: 9 episodes" in dear.stdout and "dear, as user and judge: $" in dear.stdout
    assert dear.returncode == 2 and "may pass the default cap" in dear.stdout


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("user=nobody", "nobody"),
        ("user=[oracle,idle]", "one model's name"),
        ("judge=oracle", "scripted agent"),
        ("judge=gpt-5_5", "OPENAI_API_KEY"),
        ("user=gpt-oss-20b", "GPU"),
    ],
)
def test_a_user_or_judge_that_cannot_play_is_refused(project, setting, message):
    result = ebench("run", *SWEEP, "model=oracle", setting)
    assert result.returncode == 2 and message in result.stdout


def test_a_judge_joins_a_run_only_while_no_conversation_is_graded(project, dead_url):
    write_model("referee", base_url=dead_url)
    for suite in ("core", "threads"):
        scripted_run(suite, "domain=library", "model=oracle", f"suite={suite}", "trials=1", "limit=1")
    free, refused = (
        ebench("run", *SWEEP, "model=oracle", "judge=referee", f"out={out}", "dry_run=true")
        for out in ("core", "threads")
    )
    assert (free.returncode, refused.returncode) == (0, 2)
    assert "`ebench judge threads judge=NAME --out NEW`" in refused.stdout


def test_three_models_talk_through_a_kill_and_are_judged_again(project, dead_url):
    held, spoken = [], playing(as_user)

    async def user(request):
        if '"up_next": "No' in request.body["messages"][1]["content"] and not Path("killed").exists():
            held.append(request)
            await asyncio.sleep(600)
        return spoken(request)

    def judge(view):
        # Only after the kill, which could otherwise take the record of this reply with it.
        return no_verdicts.pop() if no_verdicts and Path("killed").exists() else as_judge(view)

    no_verdicts = ["I cannot say."]
    with (
        ScriptedServer(respond=oracle_steps([*DIALOGUES, *THREADS])) as agent,
        ScriptedServer(respond=user) as sim,
        ScriptedServer(respond=playing(judge), delay=0.02) as referee,
    ):
        write_models(agent=agent, sim=sim, referee=referee)
        command = [*SWEEP, "model=agent", "user=sim", "judge=referee", "budget_usd=100"]
        first = start(*command)
        wait_until(lambda: held and rows("run", "FROM episodes"), timeout=240)
        first.send_signal(signal.SIGTERM)
        assert finish(first).returncode == 1
        unfinished = "FROM turns ANTI JOIN episodes USING (task_id) WHERE speaker = 'user'"
        assert rows("run", unfinished)
        Path("killed").touch()
        result = launch(*command)
        assert result.returncode == 0, result.stdout
        assert (
            "dialogues suite, user sim" in result.stdout and "threads suite, user scripted" in result.stdout
        )

    assert max(agent.peak, referee.peak) <= 2
    by_user = "SELECT suite, user, count(*), count_if(passed) FROM episodes GROUP BY ALL ORDER BY ALL"
    assert rows("run", by_user) == [("dialogues", "sim", 6, 6), ("threads", "scripted", 3, 3)]
    assert rows("run", "SELECT count(*) FROM turns GROUP BY task_id, turn HAVING count(*) > 1") == []
    for column, speaker, name in (
        ("cost", "agent", "agent"),
        ("user_cost", "user", "sim"),
        ("judge_cost", "judge", "referee"),
    ):
        [(tokens,)] = rows("run", f"SELECT sum(input_tokens) FROM turns WHERE speaker = '{speaker}'")
        assert rows("run", f"SELECT sum({column}_usd) FROM episodes") == [
            (pytest.approx(tokens * PRICES[name] / 1e6),)
        ]
    assert rows("run", "SELECT count(*), bool_and(charged_usd > 0) FROM errors WHERE kind = 'unusable'") == [
        (1, True)
    ]
    later = [r.body["messages"] for r in agent.requests if "One more thing" in r.raw.decode()]
    assert later and all(
        "Signed in" in first["content"] and "One more" in first["content"] for _, first, *_ in later
    )
    assert not any(word in request.raw.decode() for request in sim.requests for word in ("B0000", "L0000"))

    scores = open_runs("run").rows("FROM conversation_scores WHERE domain = 'all' ORDER BY suite")
    assert [(row["request_rate"], row["helpfulness"], row["tool_f1"]) for row in scores] == [(1, 4, 1)] * 2
    assert sum(row["judge_fault_rate"] > 0 for row in scores) == 1
    assert "The user was played by sim." in Path("run/report.html").read_text()
    groups = json.loads(Path("run/summary.json").read_text())["groups"]
    assert {(group["suite"], group["user"]) for group in groups} == {
        ("dialogues", "sim"),
        ("threads", "scripted"),
    }
    assert "0 of 9 verdicts changed" in ebench("regrade", "run", "--out", "same").stdout
    write_model("other", base_url=dead_url)
    assert 'judge="referee", not "other"' in ebench("run", *command, "judge=other").stdout
    unjudged = ebench("run", *(setting for setting in command if setting != "judge=referee"))
    assert unjudged.returncode == 2 and "run is judged by referee" in unjudged.stdout

    def harsh(view):
        return json.dumps(
            {"rubrics": dict.fromkeys(view["rubrics"], False), "helpfulness": 1, "coherence": 1}
        )

    with ScriptedServer(respond=playing(harsh)) as other:
        write_models(other=other)
        ebench_command = Path(sys.executable).with_name("ebench")
        again = subprocess.run(
            [ebench_command, "judge", "run", "judge=other", "--out", "again"], capture_output=True
        )
    assert again.returncode == 0, again
    assert rows("again", by_user) == [("dialogues", "sim", 6, 3), ("threads", "scripted", 3, 3)]
    assert rows("again", "SELECT DISTINCT helpfulness FROM episodes") == [(1,)]
    spent = "SELECT round(sum(cost_usd), 9), round(sum(user_cost_usd), 9) FROM episodes"
    assert rows("again", spent) == rows("run", spent)


def test_the_budget_stops_a_paid_user_and_no_episode_is_failed_for_it(project):
    with ScriptedServer(respond=playing(as_user)) as sim:
        write_models(sim=sim)
        result = launch(*SWEEP, "model=oracle", "user=sim", "budget_usd=0.02", "trials=3")
    assert result.returncode == 1 and "sim stopped" in result.stdout and "budget is spent" in result.stdout
    assert 0 < (sim.billed + sim.billed_preflight)["input_tokens"] * PRICES["sim"] / 1e6 <= 0.02
    assert rows("run", "SELECT count_if(suite = 'threads'), bool_and(passed) FROM episodes") == [(9, True)]
    # Though the agent is free, the money goes to finishing conversations, not to beginning them all.
    begun = rows("run", "SELECT DISTINCT task_id, trial FROM turns")
    assert len(begun) - len(rows("run", "FROM episodes")) <= 1
