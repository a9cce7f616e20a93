import asyncio
import subprocess
import sys

import orjson
import pytest
from aiohttp import web
from support.endpoints import BRIEFING, PING, answered_by, request_after, send
from support.server import ScriptedServer, error

from ebench.endpoints.client import Endpoint
from ebench.endpoints.settings import ModelSettings
from ebench.episode.turn import Call, Turn
from ebench.errors import UserError

OPENING = [{"role": "system", "content": "Use the tools."}, {"role": "user", "content": "Call ping."}]


def test_only_the_configured_parameters_are_sent():
    assert request_after([], params={"max_completion_tokens": 9, "temperature": None}).body == {
        "model": "m",
        "max_completion_tokens": 9,
        "tools": [{"type": "function", "function": PING}],
        "messages": OPENING,
    }
    assert request_after([], api="responses").body == {
        "model": "m",
        "tools": [{"type": "function", **PING, "strict": False}],
        "input": OPENING,
    }


def test_a_seed_differs_by_trial_and_repeats_on_resume():
    endpoint = Endpoint(ModelSettings(id="m", params={"seed": 7}), None)
    seeds = [orjson.loads(endpoint.history(BRIEFING, n).body([]))["seed"] for n in (2**60, 2**60 + 1, 2**60)]
    assert seeds[0] == seeds[2] != seeds[1]
    assert max(seeds) < 2**31


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_history_follows_whatever_turns_it_is_given(api):
    endpoint = Endpoint(ModelSettings(id="m", api=api), None)
    history = endpoint.history(BRIEFING, 0)
    ask, answer, judge = Turn("Which?"), Turn("That one.", speaker="user"), Turn("Secret.", speaker="judge")
    for turns in ([ask], [ask, answer, judge], [Turn(calls=[Call("a", "ping", "{}", "1")])], []):
        body = history.body(turns)
        assert body == endpoint.history(BRIEFING, 0).body(turns)
        assert b"Secret" not in body
    assert history.body([ask, answer]).endswith(b'{"role":"user","content":"That one."}]}')


def test_nothing_from_openai_variables_reaches_a_server(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", "leak")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: leak\nAuthorization: Bearer leak")
    with ScriptedServer() as elsewhere:
        monkeypatch.setenv("OPENAI_BASE_URL", elsewhere.url)
        without, with_key = request_after([]).headers, request_after([], key="mine").headers
    assert "leak" not in f"{without} {with_key}"
    assert "Authorization" not in without
    assert with_key.getall("Authorization") == ["Bearer mine"]
    assert elsewhere.received == 0


def test_a_redirect_is_not_followed():
    with ScriptedServer() as elsewhere:
        moved = web.Response(status=307, headers={"Location": f"{elsewhere.url}/chat/completions"})
        failure = answered_by(lambda _: moved, key="mine")
    assert (failure.kind, elsewhere.received) == ("fatal", 0)
    assert elsewhere.url in failure.message


@pytest.mark.parametrize("host", ["127.0.0.1", "0.0.0.0"])
def test_a_local_server_is_not_reached_through_a_proxy(monkeypatch, host):
    with ScriptedServer() as proxy, ScriptedServer() as server:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        assert send(server.url.replace("127.0.0.1", host), key="mine").calls
    assert (proxy.received, server.received) == (0, 1)


@pytest.mark.parametrize(
    ("name", "value"), [("all_proxy", "socks://me:HUSH@proxy"), ("SSL_CERT_FILE", "gone")]
)
def test_a_variable_that_spoils_every_connection_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(UserError, match=name.upper()) as raised:
        Endpoint(ModelSettings(id="m"), None)
    assert "HUSH" not in str(raised.value)


@pytest.mark.parametrize("padding", [0, 390, 3990])
def test_a_key_echoed_in_an_error_is_hidden(padding):
    key = "0123456789.plainlooking"
    failure = answered_by(
        lambda _: error(401, f"{'x' * padding} {key} sk-proj-****************abcd"), key=key
    )
    assert not any(part in failure.message for part in ("0123", "looking", "abcd"))


@pytest.mark.parametrize("ending", ["/", "/chat/completions", "?api-version=1"])
def test_a_base_url_may_be_written_in_several_ways(ending):
    with ScriptedServer() as server:
        assert send(server.url + ending).calls
    assert server.requests[0].http.query_string == ending.partition("?")[2]


def test_the_client_does_not_limit_connections():
    everyone = asyncio.Event()

    async def wait_for_all(request):
        if request.number == 149:
            everyone.set()
        await everyone.wait()

    async def flood(url):
        endpoint = Endpoint(ModelSettings(id="m", timeout=240), None)
        history = endpoint.history(BRIEFING, 0)
        replies = await asyncio.gather(*(endpoint.send(history, history.body([]), url) for _ in range(150)))
        await endpoint.close()
        return replies

    with ScriptedServer(respond=wait_for_all) as server:
        assert all(isinstance(reply, Turn) for reply in asyncio.run(flood(server.url)))
    assert server.peak == 150


def test_planning_a_sweep_loads_neither_the_sdk_nor_the_price_list():
    code = "import sys, ebench.endpoints.access, ebench.endpoints.failure, ebench.config.compose; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"openai", "genai_prices", "aiohttp"} & set(loaded)
