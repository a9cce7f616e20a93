import time
from email.utils import formatdate

import pytest
from aiohttp import web
from support.endpoints import answered_by, send
from support.quirks import cut_off, reset
from support.server import ScriptedServer, error, scripted_reply

from ebench.episode.agent import Briefing
from ebench.episode.turn import Call, Turn, Usage

HISTORY = [Turn(calls=[Call("a", "ping", "{}", "{}")])]
QUOTA = "You exceeded your current quota, please check your plan and billing details."


@pytest.mark.parametrize(
    ("status", "body", "kind", "words"),
    [
        (429, {"error": {"message": "Slow down"}}, "rate_limit", "Slow down"),
        (429, [{"error": {"message": QUOTA, "status": "RESOURCE_EXHAUSTED"}}], "rate_limit", QUOTA[:-1]),
        (
            429,
            {"error": {"message": f"{QUOTA} error-code#token-limit", "code": "insufficient_quota"}},
            "rate_limit",
            "",
        ),
        (429, {"error": {"message": QUOTA, "code": "insufficient_quota"}}, "fatal", "Add credit"),
        (429, {"error": {"message": "Insufficient balance or no resource package."}}, "fatal", "Add credit"),
        (429, {"error": {"message": "Request too large for m: Limit 30000, Requested 40000"}}, "request", ""),
        (402, {"error": "Pay up"}, "fatal", "Pay up. Add credit"),
        (402, {"error": {"message": "Retry after in-flight requests settle."}}, "rate_limit", "in-flight"),
        (401, {"error": {"message": "No"}}, "fatal", "Check the key in MY_KEY"),
        (403, {"detail": "No"}, "fatal", "Check the key in MY_KEY"),
        (400, [{"error": {"message": "API key not valid."}}], "fatal", "Check the key in MY_KEY"),
        (404, {"error": {"message": "The model `m` does not exist."}}, "fatal", 'id, "m"'),
        (400, {"error": {"message": "m is not a valid model ID"}}, "fatal", 'id, "m"'),
        (404, {"detail": "Not Found"}, "fatal", "/v1"),
        (408, {}, "timeout", ""),
        (500, {"error": {"message": "Oops\x1b[2J\n\ud800"}}, "request", "HTTP 500: Oops [2J ?"),
        (400, {"error": {"message": "Unsupported parameter: 'temperature'"}}, "request", "temperature"),
        (503, {}, "outage", ""),
        (502, "<html>Bad Gateway</html>", "outage", "web page"),
        (403, "<html>Checking your browser</html>", "request", "web page"),
        (200, "<html>Sign in</html>", "request", "web page"),
        (413, "<html>Request Entity Too Large</html>", "request", ""),
        (200, {"error": {"message": "Busy", "code": 429}}, "rate_limit", "Busy"),
        (200, [{"error": {"message": "No", "code": 401}}], "fatal", "MY_KEY"),
        (
            200,
            {"status": "failed", "error": {"code": "rate_limit_exceeded", "message": "Wait"}},
            "rate_limit",
            "",
        ),
        (200, {"choices": None, "base_resp": {"status_msg": "insufficient balance"}}, "fatal", "Add credit"),
        (200, {"input_sensitive": False, "base_resp": {"status_msg": "unknown"}}, "request", "unknown"),
        (400, {"error": {"message": "Filtered", "code": "content_filter"}}, "filtered", ""),
        (403, {"error": {"message": "m requires moderation. Your input was flagged"}}, "filtered", ""),
        (400, {"error": {"message": "Inappropriate", "code": "data_inspection_failed"}}, "filtered", ""),
    ],
)
def test_an_error_is_classified_on_both_apis(status, body, kind, words):
    def respond(_):
        return (
            web.Response(status=status, text=body)
            if isinstance(body, str)
            else web.json_response(body, status=status)
        )

    with ScriptedServer(respond=respond) as server:
        for api in ("chat", "responses"):
            failure = send(server.url, HISTORY, api=api, api_key_env="MY_KEY")
            assert (failure.kind, failure.maybe_billed) == (kind, False)
            assert words in failure.message
    assert server.received == 2


@pytest.mark.parametrize(
    "fields",
    [
        {"message": "This model's maximum context length is 8192 tokens. However, you requested 9000"},
        {"message": "Too big", "type": "exceed_context_size_error"},
        {"message": "Your input exceeds the context window of this model."},
        {"message": "Provider returned error", "metadata": {"raw": "prompt is too long: 213462 tokens"}},
        {"message": "The input token count (1196265) exceeds the maximum number of tokens allowed"},
        {"message": "This model's maximum prompt length is 131072"},
        {"message": "Your request exceeded model token limit: 262144"},
        {"message": "invalid params, context window exceeds limit"},
        {"message": "Range of input length should be [1, 129024]"},
    ],
)
def test_an_overflow_is_the_models_limit_except_on_the_first_turn(fields):
    with ScriptedServer(respond=lambda _: error(400, **fields)) as server:
        later, first = send(server.url, HISTORY), send(server.url, api="responses")
    assert (later.finish, later.usage, later.calls) == ("context", Usage(), [])
    assert first.kind == "fatal"
    assert "the set-up is wrong" in first.message


@pytest.mark.parametrize("words", ["You have an insufficient balance.", "The input is too long."])
def test_a_models_own_words_never_decide_what_an_error_means(words):
    broke = {"error": {"code": "server_error", "message": "Lost"}}
    chat = {"choices": [broke | {"message": {"content": words}}]}
    for api, body in ("chat", chat), ("responses", broke | {"output": [{"content": words}]}):
        with ScriptedServer(respond=lambda _, body=body: body) as server:
            assert send(server.url, HISTORY, api=api).kind == "request"


def test_a_conversation_too_long_for_its_judge_fails_alone():
    window = Briefing("Judge this.", [], "A long transcript.", quotes_agent=True)
    with ScriptedServer(respond=lambda _: error(400, "The prompt is too long")) as server:
        failure = send(server.url, briefing=window)
    assert failure.kind == "request" and "too long for its user or judge" in failure.message


@pytest.mark.parametrize(
    ("headers", "fields", "seconds"),
    [
        ({"Retry-After": "7"}, {}, 7),
        ({"Retry-After": "1", "retry-after-ms": "250"}, {}, 0.25),
        ({"Retry-After": formatdate(0, usegmt=True)}, {}, 0),
        ({}, {"details": [{"retryDelay": "12.5s"}]}, 12.5),
        ({"Retry-After": "nan"}, {}, None),
    ],
)
def test_the_servers_delay_is_passed_on(headers, fields, seconds):
    assert answered_by(lambda _: error(429, "Wait", headers, **fields)).retry_after == seconds


def test_a_delay_may_be_a_date():
    headers = {"Retry-After": formatdate(time.time() + 600, usegmt=True)}
    assert 500 < answered_by(lambda _: error(503, "Wait", headers)).retry_after <= 600


async def dies_in_the_body(request):
    response = web.StreamResponse(headers={"Content-Length": "999"})
    await response.prepare(request.http)
    await response.write(b'{"choices"')
    request.http.transport.close()
    return response


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize("stream", [False, True])
def test_a_reply_lost_on_the_way_may_have_been_billed(api, stream):
    for respond in (dies_in_the_body, lambda r: reset(r, None), lambda r: cut_off(r, scripted_reply(r))):
        failure = answered_by(respond, api=api, stream=stream)
        assert (failure.kind, failure.maybe_billed) == ("request", True)


def test_a_slow_reply_times_out_and_may_have_been_billed():
    with ScriptedServer(delay=60) as server:
        failure = send(server.url, timeout=0.2)
    assert (failure.kind, failure.maybe_billed) == ("timeout", True)


def test_a_server_that_is_down_is_an_outage(dead_url):
    failure = send(dead_url)
    assert (failure.kind, failure.maybe_billed) == ("outage", False)
