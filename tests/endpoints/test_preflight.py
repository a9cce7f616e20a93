import asyncio

import pytest
from support.endpoints import changed
from support.server import ScriptedServer, error

from ebench.endpoints.preflight import preflight
from ebench.endpoints.settings import ModelSettings


def checked(server, key=None, longest=1000, path="", **settings):
    with server:
        return asyncio.run(preflight(ModelSettings(id="m", **settings), key, server.url + path, longest))


def saying(text):
    return ScriptedServer(
        respond=changed(lambda reply: reply["choices"][0].update(message={"content": text}))
    )


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_good_endpoint_passes_with_one_request(api):
    result = checked(server := ScriptedServer(key="right"), "right", api=api)
    assert (result.error, result.warnings, server.received) == (None, [], 1)
    assert result.usage.input_tokens == server.billed_preflight["input_tokens"]


def test_a_wrong_key_names_its_variable():
    assert (
        "Check the key in MY_KEY" in checked(ScriptedServer(key="right"), "wrong", api_key_env="MY_KEY").error
    )
    assert "No key was sent" in checked(ScriptedServer(key="right")).error


def test_a_wrong_path_or_id_names_the_fix():
    assert "most end in /v1" in checked(ScriptedServer(), path="/v1").error
    server = ScriptedServer(
        respond=lambda _: error(404, "The model `m` does not exist."), models=[{"id": "org/m"}]
    )
    assert "The server lists: 'org/m'" in checked(server).error


def test_an_endpoint_that_is_down_is_an_error(dead_url):
    result = asyncio.run(preflight(ModelSettings(id="m"), None, dead_url, 0))
    assert result.error.startswith(f"{dead_url}: No connection")


@pytest.mark.parametrize(
    ("message", "fix"),
    [
        (
            '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
            "Start vLLM with",
        ),
        ("tools param requires --jinja flag", "Start llama.cpp with"),
        (
            "Function tools with reasoning_effort are not supported. Please use /v1/responses",
            "api to responses",
        ),
        ("m does not support tools", "support tool calls"),
    ],
)
def test_a_server_that_rejects_tools_is_told_the_fix_at_once(message, fix):
    assert fix in checked(server := ScriptedServer(respond=lambda _: error(400, message))).error
    assert server.received == 1


def test_markup_is_an_error_and_not_calling_is_a_warning():
    assert "--tool-call-parser" in checked(saying('<tool_call>{"name": "ping"}</tool_call>')).error
    result = checked(saying("Hello!"))
    assert result.error is None
    assert "did not" in result.warnings[0]


def test_it_can_be_turned_off():
    assert checked(server := saying("<tool_call>"), preflight=False).error is None
    assert server.received == 0


def test_a_slow_server_that_lists_its_models_is_only_busy():
    assert checked(ScriptedServer(delay=60, models=[{"id": "m"}]), timeout=0.2, longest=0).error is None


def test_missing_usage_is_a_warning():
    result = checked(ScriptedServer(respond=changed(lambda reply: reply.pop("usage"))))
    assert (result.error, result.usage) == (None, None)
    assert "no token counts" in result.warnings[0]


@pytest.mark.parametrize(("seconds", "failures"), [(600, 2), (0, 1)])
def test_passing_errors_are_retried_and_one_is_however_late_it_comes(monkeypatch, seconds, failures):
    monkeypatch.setattr("ebench.endpoints.preflight._RETRY_SECONDS", seconds)
    result = checked(
        ScriptedServer(respond=lambda request: error(503, "Busy") if request.number < failures else None)
    )
    assert (result.error, result.warnings) == (None, [])


def test_an_overloaded_server_that_lists_its_models_is_only_busy(monkeypatch):
    monkeypatch.setattr("ebench.endpoints.preflight._RETRY_SECONDS", 0)
    result = checked(ScriptedServer(respond=lambda _: error(503, "High demand"), models=[{"id": "m"}]))
    assert result.error is None and "High demand" in result.warnings[0]


def test_a_server_that_the_first_request_brings_down_is_not_only_busy(monkeypatch):
    def go_down(_):
        server.models.clear()
        return error(502, "No upstream")

    monkeypatch.setattr("ebench.endpoints.preflight._RETRY_SECONDS", 0)
    server = ScriptedServer(respond=go_down, models=[{"id": "m"}], delay=0.05)
    assert "No upstream" in checked(server).error


def test_a_price_below_what_openrouter_charges_is_an_error():
    def why(**charge):
        usage = {"prompt_tokens": 100, "completion_tokens": 20, **charge}
        server = ScriptedServer(respond=changed(lambda reply: reply.update(usage=usage)))
        return checked(server, price={"input": 1, "output": 5}).error

    assert "charged $0.000400, but its price gives $0.000200" in why(cost=0.0004, is_byok=False)
    assert why(cost=0.00021, is_byok=False) is why(cost=0.0001, is_byok=False) is why(cost=7) is None


def test_a_busy_endpoint_is_no_set_up_error():
    result = checked(server := ScriptedServer(respond=lambda _: error(429, "Wait", {"Retry-After": "60"})))
    assert (result.error, server.received) == (None, 1)
    assert "could not be tested" in result.warnings[0]


def test_the_longest_reference_must_fit_the_context():
    def why(**settings):
        listed = [{"id": "other", "max_model_len": 10}, {"id": "m", "max_model_len": 8192}]
        return checked(ScriptedServer(models=listed), **settings).error

    assert why(longest=8000) is None
    assert "8,192 tokens, but the longest task needs about 9,000" in why(longest=9000)
    assert "reserve 500" in why(longest=8000, params={"max_tokens": 500})
    assert why(longest=9000, context=10_000) is None
    assert "4,000 tokens" in why(longest=8000, context=4000)
