import asyncio

import orjson
import pytest
from aiohttp import web
from support.endpoints import answered_by
from support.replies import event, stream


def delta(**fields):
    return {"choices": [{"delta": fields}]}


def piece(arguments, name=None, **fields):
    return delta(tool_calls=[{"function": {"name": name, "arguments": arguments}, **fields}])


def streamed(*events, **settings):
    return answered_by(lambda _: stream(events), stream=True, **settings)


STOP = {"choices": [{"finish_reason": "stop"}]}
A, B = '{"n": 1}', '{"n": 2}'


@pytest.mark.parametrize(
    "pieces",
    [
        [piece("", "a", index=0), piece(B[:3], "b", index=1), piece(A, index=0), piece(B[3:], index=1)],
        [piece(A, "a"), piece(B[:3], "b"), piece(B[3:])],
        [piece(A, "a", index=0, id="x"), piece(B, "b", index=0, id="y")],
        [piece(A, "a", index=0, id=""), piece(B, "b", index=0, id="")],
        [piece(A[:3], "a", index=0, id="x"), piece(A[3:], "a", index=0, id="x"), piece(B, "b", index=1)],
        [piece(A[:3], "a", index=0, id="x"), piece(A[3:], "a", index=0, id="y"), piece(B, "b", index=1)],
    ],
    ids=["interleaved", "no index", "one index", "one index and no ids", "name repeated", "id changes"],
)
def test_calls_are_joined_however_they_are_numbered(pieces):
    assert [(call.name, call.arguments) for call in streamed(*pieces, STOP).calls] == [("a", A), ("b", B)]


def test_a_signature_that_follows_its_reasoning_is_kept():
    parts = [{"text": "One ", "signature": ""}, {"text": "two."}, {"signature": "sealed"}]
    details = [delta(reasoning_details=[{"type": "reasoning.text", "index": 0, **part}]) for part in parts]
    turn = streamed(*details, delta(content="Done."), STOP)
    assert orjson.loads(turn.reply)["reasoning_details"] == [
        {"type": "reasoning.text", "index": 0, "text": "One two.", "signature": "sealed"}
    ]


def test_usage_may_come_inside_the_last_choice():
    last = {"choices": [{"finish_reason": "stop", "usage": {"prompt_tokens": 9, "completion_tokens": 2}}]}
    assert streamed(delta(content="Done."), last).usage.input_tokens == 9


def test_a_stream_that_a_gateway_ended_early_is_lost():
    usage = {"usage": {"prompt_tokens": 9, "completion_tokens": 2}}
    for ending in ["[DONE]"], [usage]:
        failure = streamed(delta(content="I will"), *ending)
        assert (failure.kind, failure.maybe_billed) == ("request", True)
    assert streamed(delta(content="Done."), usage, "[DONE]").text == "Done."


@pytest.mark.parametrize("code", [500, 502, 429])
def test_an_error_in_the_middle_is_a_failure_that_may_have_been_billed(code):
    failure = streamed(delta(content="I will"), {"error": {"code": code, "message": "Lost"}}, "[DONE]")
    assert failure.maybe_billed is (code != 429)
    assert "Lost" in failure.message


def test_a_response_may_fail_or_leave_its_output_to_earlier_events():
    failed = {"type": "response.failed", "response": {"error": {"code": "server_error", "message": "Lost"}}}
    assert streamed(failed, api="responses").kind == "request"
    assert streamed({"type": "error", "code": "rate_limit_exceeded"}, api="responses").kind == "rate_limit"
    item = {
        "type": "response.output_item.done",
        "item": {"type": "function_call", "name": "a", "arguments": A},
    }
    completed = {"type": "response.completed", "response": {"status": "completed", "output": []}}
    assert streamed(item, completed, api="responses").calls[0].arguments == A


def dripping(drop, count):
    async def respond(request):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request.http)
        for _ in range(count):
            await asyncio.sleep(0.01)
            await response.write(drop)
        await response.write(event(STOP))
        return response

    return respond


def test_a_stream_is_timed_by_its_silence(monkeypatch):
    def decoded_in_a_minute(data):
        loop = asyncio.get_running_loop()
        loop.time = lambda earlier=loop.time: earlier() + 60
        return orjson.loads(data)

    monkeypatch.setattr("ebench.endpoints.streams.decoded", decoded_in_a_minute)
    assert answered_by(dripping(event(delta(content=".")), 30), stream=True, timeout=300).text == "." * 30


def test_keep_alive_comments_do_not_break_a_silence():
    assert answered_by(dripping(b": still here\n\n", 6000), stream=True, timeout=0.3).kind == "timeout"
