"""Against real vLLM, only where the variables in docs/vllm.md point at one. Run with -s to see what it did."""

import json
import os
import re
import time
import urllib.error
import urllib.request
from pathlib import Path

import psutil
import pytest
import yaml
from support.commands import finish, rows, start, write_model
from support.worlds import opened

from ebench.serving.server import Recipe, Server
from ebench.serving.settings import VllmSettings

pytestmark = pytest.mark.skipif(
    not {"EBENCH_TEST_VLLM", "EBENCH_TEST_WEIGHTS"} <= os.environ.keys(),
    reason="set EBENCH_TEST_VLLM and EBENCH_TEST_WEIGHTS to test a real vLLM",
)

GRID = "domain=library", "limit=2", "trials=1", "max_turns=3", "out=run"
# A tiny model seldom calls a tool unless it must.
PARAMS = {"tool_choice": "required", "max_tokens": 64, "temperature": 0}
LARGEST_CACHE_BLOCK = 128
AN_HOUR = 3600


@pytest.fixture
def section(project, monkeypatch):
    monkeypatch.delenv("RAY_OVERRIDE_RESOURCES")
    return {
        "executable": os.environ["EBENCH_TEST_VLLM"],
        "weights": os.environ["EBENCH_TEST_WEIGHTS"],
        "tool_parser": "hermes",
        **yaml.safe_load(os.environ.get("EBENCH_TEST_VLLM_SETTINGS", "{}")),
    }


def check_calls_and_tokens():
    for row in rows(
        "run", "SELECT task_id, turn, input_tokens, cached_tokens, output_tokens, finish, calls FROM turns"
    ):
        print(*row)
    episodes = rows("run", "SELECT passed, stop, tool_calls, input_tokens, output_tokens FROM episodes")
    print(episodes)
    assert len(episodes) == 2
    assert all(read > 0 and written > 0 for *_, read, written in episodes)
    # Whether the arguments are right is the model's affair.
    called = {name for (name,) in rows("run", "SELECT unnest(calls).name FROM turns")}
    assert called & opened("library")[0].tools.keys()


def test_the_launcher_starts_uses_restarts_and_stops_it(section):
    write_model("real", concurrency=1, params=PARAMS, vllm=section | {"usd_per_gpu_hour": 2})
    process = start("model=real", *GRID)
    seen = []

    def next_server():
        for line in process.stdout:
            print(line, end="")
            if ready := re.search(r"ready at (http://127\.0\.0\.1:(\d+))/v1", line):
                below = psutil.Process(process.pid).children(recursive=True)
                parent = next(child for child in below if f"--port={ready[2]}" in child.cmdline())
                seen.extend([parent, *parent.children(recursive=True)])
                return ready[1], parent
        pytest.fail("the launcher ended with no server ready")

    try:
        url, first = next_server()
        for path in ("/v1/chat/completions", "/invocations"):
            with pytest.raises(urllib.error.HTTPError, match="401"):
                urllib.request.urlopen(url + path, b"{}")
        first.kill()
        next_server()
    except BaseException:
        process.kill()
        raise
    result = finish(process, timeout=AN_HOUR)

    print(result.stdout)
    assert result.returncode == 0
    assert [left for left in seen if left.is_running() and left.status() != "zombie"] == []
    check_calls_and_tokens()
    record = json.loads(Path("run/serving.json").read_text())["models"]["real"]
    assert (record["starts"], record["deaths"]) == (2, 1)
    assert rows("run", "SELECT bool_and(cost_usd > 0) FROM episodes") == [(True,)]
    later = rows(
        "run",
        "SELECT lag(input_tokens) OVER (PARTITION BY task_id ORDER BY turn) AS before, cached_tokens "
        "FROM turns QUALIFY before IS NOT NULL",
    )
    before, cached = map(sum, zip(*later, strict=True))
    print(f"From the second turn on, {cached} tokens were cached, and the previous prompts had {before}.")
    assert all(cached > before - LARGEST_CACHE_BLOCK for before, cached in later)


def test_it_serves_as_an_endpoint(section):
    vllm, key = VllmSettings(**section), "the-key-of-this-test"
    server = Server(Recipe(vllm, "real", vllm.template_text()), "127.0.0.1", key)
    try:
        while (health := server.health()).state == "loading":
            time.sleep(1)
        assert health.state == "serving"
        endpoint = {"base_url": server.url, "id": "real", "api_key_env": "REAL_KEY", "concurrency": 1}
        endpoint |= {f"params.{name}": value for name, value in PARAMS.items()}
        settings = [f"model.endpoint.{name}={value}" for name, value in endpoint.items()]
        result = finish(start("model=endpoint", *settings, *GRID, env={"REAL_KEY": key}), timeout=AN_HOUR)
    finally:
        print(server.stop()[-3000:])

    print(result.stdout)
    assert result.returncode == 0
    check_calls_and_tokens()
