from collections import Counter

import orjson
import pytest
from support.commands import LIBRARY_TASKS, launch, rows, write_model
from support.quirks import PASSING_ERRORS
from support.server import ScriptedServer, error

KEY = "plain.test.key.0123456789"
MODELS = {
    "chat": {},
    "chat-streamed": {"stream": True},
    "responses": {"api": "responses"},
    "responses-streamed": {"api": "responses", "stream": True},
}


def test_references_score_full_marks_at_the_exact_cost_whatever_the_server_does(project):
    price = {"input": 3, "cached": 0.3, "output": 15}
    with ScriptedServer(LIBRARY_TASKS, quirky=2, key=KEY, keep=False) as server:
        for name, settings in MODELS.items():
            write_model(name, base_url=server.url, api_key_env="TEST_KEY", price=price, **settings)
        result = launch(
            f"model=[{','.join(MODELS)}]", "domain=library", "trials=2", "out=run", env={"TEST_KEY": KEY}
        )
    assert result.returncode == 0, result.stdout
    assert server.quirks.complaints == []
    assert server.quirks.used.keys() >= PASSING_ERRORS.keys()

    episodes = 2 * len(LIBRARY_TASKS)
    scores = rows("run", "SELECT model, count(*), count_if(passed) FROM episodes GROUP BY ALL ORDER BY ALL")
    assert scores == [(name, episodes, episodes) for name in MODELS]
    billed = server.billed
    [(*tokens, cost)] = rows(
        "run", f"SELECT {', '.join(f'sum({name})' for name in billed)}, sum(cost_usd) FROM episodes"
    )
    assert Counter(dict(zip(billed, tokens, strict=True))) == billed
    fresh = billed["input_tokens"] - billed["cached_tokens"]
    assert cost == pytest.approx(
        (3 * fresh + 0.3 * billed["cached_tokens"] + 15 * billed["output_tokens"]) / 1e6
    )
    groups = orjson.loads((project / "run/summary.json").read_bytes())["groups"]
    reported = sum(group["cost_usd_per_task"] for group in groups if group["domain"] == "all")
    assert reported * episodes == pytest.approx(cost)
    assert not any(KEY.encode() in path.read_bytes() for path in (project / "run").rglob("*.*"))


def test_a_resumed_episode_sends_the_same_bytes(project):
    def out_of_credit(request):
        return error(402, "No credit.") if request.turn == 2 else None

    with ScriptedServer(LIBRARY_TASKS, quirky=3, respond=out_of_credit) as server:
        server.quirks.error_rate = 0
        for name, settings in MODELS.items():
            write_model(name, base_url=server.url, params={"seed": 1}, **settings)
        command = [f"model=[{','.join(MODELS)}]", "domain=library", "trials=1", "out=run"]
        first = launch(*command)
        refused = {request.raw for request in server.requests if request.turn == 2}
        server.requests, server.respond = [], None
        second = launch(*command)
    assert first.returncode != 0
    assert "Add credit" in first.stdout
    assert second.returncode == 0, second.stdout
    assert len(refused) >= len(MODELS)
    assert refused <= {request.raw for request in server.requests}
    assert rows("run", "SELECT count_if(passed) FROM episodes") == [(len(MODELS) * len(LIBRARY_TASKS),)]
