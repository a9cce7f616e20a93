import re

import pyarrow as pa
import pytest
from aiohttp import web
from support.endpoints import answered_by, changed, request_after
from support.replies import error

from ebench.episode.turn import Turn, Usage

both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
both_apis = pytest.mark.parametrize("api", ["chat", "responses"])


def reply_with(calls=(), text=None, *, api="chat", finish="stop", turns=(), stream=False, **extra):
    """`calls` are (id, name, arguments)."""

    def change(reply):
        if api == "chat":
            sent = [
                {"id": i, "function": {"name": name, "arguments": arguments}} for i, name, arguments in calls
            ]
            message = {"role": "assistant", "content": text, "tool_calls": sent, **extra}
            reply["choices"][0] |= {"message": message, "finish_reason": finish}
            return
        reply["output"] = [{"type": "message", "role": "assistant", "content": text}] + [
            {"type": "function_call", "call_id": i, "name": name, "arguments": arguments}
            for i, name, arguments in calls
        ]
        if finish != "stop":
            reason = "max_output_tokens" if finish == "length" else finish
            reply |= {"status": "incomplete", "incomplete_details": {"reason": reason}}

    return answered_by(changed(change), turns, api=api, stream=stream)


def calls_sent_back(turn, api):
    body = request_after([turn], api=api).body
    if api == "chat":
        return [call["function"] for call in body["messages"][2]["tool_calls"]]
    return [item for item in body["input"] if item.get("type") == "function_call"]


@both_apis
@both_ways
def test_arguments_are_accepted_in_any_form_and_sent_back_valid(api, stream):
    forms = ['{"a": 1}', {"a": 1}, '"{\\"a\\": 1}"', "", None, '{"a": ', "[1]"]
    turn = reply_with([(f"c{n}", "ping", form) for n, form in enumerate(forms)], api=api, stream=stream)
    good = ['{"a": 1}', '{"a":1}', '{"a": 1}', "{}", "{}"]
    assert [call.arguments for call in turn.calls] == [*good, '{"a": ', "[1]"]
    assert [call["arguments"] for call in calls_sent_back(turn, api)] == [*good, "{}", "{}"]


@both_apis
def test_a_garbled_name_is_kept_for_grading_and_sent_back_valid(api):
    turn = reply_with([("a", "ping<|end|>", "{}"), ("b", None, "{}")], api=api)
    assert [call.name for call in turn.calls] == ["ping<|end|>", ""]
    assert [call["name"] for call in calls_sent_back(turn, api)] == ["ping__end__", "unnamed"]


@both_apis
@both_ways
def test_every_call_of_an_episode_gets_an_id_of_its_own(api, stream):
    calls = [(call_id, "ping", "{}") for call_id in ("kept", "kept", "", None)]
    first = reply_with(calls, api=api, stream=stream)
    second = reply_with(calls, api=api, stream=stream, turns=[first])
    kept, *made = [call.id for call in first.calls + second.calls]
    assert kept == "kept"
    assert len(set(made)) == 7
    assert all(re.fullmatch("[A-Za-z0-9]{9}", call_id) for call_id in made)


@both_ways
def test_the_calls_are_trusted_over_the_finish_reason(stream):
    assert len(reply_with([("a", "ping", "{}")], finish="stop", stream=stream).calls) == 1
    turn = reply_with([], "Done.", finish="tool_calls", stream=stream)
    assert (turn.calls, turn.finish) == ([], "stop")
    assert request_after([turn]).body["messages"][2] == {"role": "assistant", "content": "Done."}


@both_apis
@both_ways
def test_a_call_cut_off_before_its_arguments_does_not_run_without_them(api, stream):
    turn = reply_with([("a", "ping", ""), ("b", "ping", "")], finish="length", api=api, stream=stream)
    assert (turn.finish, [call.arguments for call in turn.calls]) == ("length", ["{}", ""])


@both_apis
@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("<think>Is it 7?\nNo.</think>\n\nIt is 8.", "It is 8."),
        ("Is it 7?</mm:think>It is 8.", "It is 8."),
        ("<think>Is it 7", ""),
        ("I think <b>8</b>.", "I think <b>8</b>."),
    ],
)
def test_a_thought_left_in_the_text_is_sent_back_but_was_not_said(api, content, text):
    turn = reply_with([], content, api=api)
    assert turn.text == text
    assert (
        request_after([turn], api=api).body["messages" if api == "chat" else "input"][2]["content"] == content
    )


def test_an_empty_reply_goes_back_in_a_form_that_servers_accept():
    answer = Turn("Hello?", speaker="user")
    history = request_after([reply_with([], ""), answer]).body["messages"]
    assert history[2] == {"role": "assistant", "content": "(no reply)"}
    thought = {"status": "completed", "output": [{"type": "reasoning", "id": "rs_1", "summary": []}]}
    turn = answered_by(lambda _: thought, api="responses")
    history = request_after([turn, answer], api="responses").body["input"]
    assert [item.get("role") for item in history] == ["system", "user", "user"]


def test_a_call_that_the_servers_parser_swallowed_is_marked():
    assert reply_with([], None, finish="tool_calls").unparsed
    assert not reply_with([], None, finish="stop").unparsed


@both_ways
def test_content_may_be_a_list_of_parts(stream):
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]},
        {"type": "text", "text": "Done."},
    ]
    turn = reply_with([], parts, stream=stream)
    assert turn.text == "Done."
    assert request_after([turn]).body["messages"][2]["content"] == parts


@both_ways
@pytest.mark.parametrize(
    "reasoning",
    [
        {"reasoning_content": "A thought that spans several pieces."},
        {"reasoning_content": ""},
        {"reasoning_content": "A summary.", "encrypted_content": "The whole thought, sealed."},
        {"reasoning": "A thought that spans several pieces."},
        {"reasoning_details": [{"type": "reasoning.text", "index": n, "text": "Long " * 9} for n in (0, 1)]},
    ],
)
def test_reasoning_goes_back_under_its_own_key_and_nothing_else_does(reasoning, stream):
    turn = reply_with([("a", "ping", "{}")], stream=stream, audio="x", annotations=[], **reasoning)
    message = request_after([turn]).body["messages"][2]
    assert message.pop("tool_calls")
    assert message == {"role": "assistant", "content": None, **reasoning}


@pytest.mark.parametrize(
    ("text", "unparsed"),
    [
        ('<tool_call>\n{"name": "ping"}', True),
        ("<function=ping>", True),
        ("[TOOL_CALLS]ping{}", True),
        ("<|tool_calls_section_begin|>", True),
        ('{"name": "ping", "parameters": {}}', True),
        ("I made a tool call, and a < b.", False),
    ],
)
def test_tool_markup_left_in_the_text_is_marked(text, unparsed):
    assert reply_with([], text).unparsed is reply_with([], text, api="responses").unparsed is unparsed


@both_apis
@both_ways
def test_a_filtered_reply_is_a_failure_that_was_billed(api, stream):
    failure = reply_with([], "I was", finish="content_filter", api=api, stream=stream)
    assert (failure.kind, failure.usage.output_tokens, failure.maybe_billed) == ("filtered", 32, False)


@pytest.mark.parametrize("finish", ["error", "abort", "insufficient_system_resource", None])
def test_a_reply_that_the_server_broke_off_is_not_graded(finish):
    assert reply_with([], finish and "I will", finish=finish).kind == "request"


BASE = {"prompt_tokens": 100, "completion_tokens": 10}


@pytest.mark.parametrize(
    ("sent", "usage"),
    [
        (None, None),
        ({"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}, None),
        ({"prompt_tokens": 100}, None),
        ({"prompt_tokens": "many", "completion_tokens": 1e30}, None),
        (BASE | {"prompt_tokens_details": None}, Usage(100, 0, 0, 10, 0)),
        (
            BASE | {"prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30}},
            Usage(100, 60, 30, 10, 0),
        ),
        (BASE | {"prompt_cache_hit_tokens": 60}, Usage(100, 60, 0, 10, 0)),
        (BASE | {"cached_tokens": 60}, Usage(100, 60, 0, 10, 0)),
        (BASE | {"cache_read_input_tokens": 500}, Usage(600, 500, 0, 10, 0)),
        (BASE | {"total_tokens": 150}, Usage(100, 0, 0, 50, 40)),
        (
            BASE | {"total_tokens": 110, "completion_tokens_details": {"reasoning_tokens": 4}},
            Usage(100, 0, 0, 10, 4),
        ),
    ],
)
def test_usage_is_read_under_each_providers_names(sent, usage):
    assert answered_by(changed(lambda reply: reply.update(usage=sent))).usage == usage


@both_apis
@both_ways
def test_broken_unicode_can_be_stored_and_sent_back(api, stream):
    turn = reply_with([("\udc00", "ping", '{"a": "\ud83d"}')], "é\x00\ud83d", api=api, stream=stream)
    assert (turn.text, turn.calls[0].arguments) == ("é\x00?", '{"a": "?"}')
    pa.array([turn.text, turn.reply, turn.calls[0].id]).validate(full=True)
    assert len(calls_sent_back(turn, api)) == 1


def test_bytes_that_are_not_utf8_are_replaced():
    body = b'{"choices": [{"finish_reason": "stop", "message": {"content": "a\xf0\x9f"}}]}'
    assert answered_by(lambda _: web.Response(body=body)).text == "a\ufffd"


@pytest.mark.parametrize("status", [200, 500])
def test_a_huge_body_is_refused(status):
    failure = answered_by(lambda _: web.Response(status=status, body=b" " * 17 * 2**20))
    assert "larger than 16 MB" in failure.message


@both_apis
@pytest.mark.parametrize("body", [b"", b"7", b"[]", b"{}", b'{"choices": [7], "output": [7]}', b"[" * 5000])
def test_a_body_of_any_shape_is_a_failure(api, body):
    assert answered_by(lambda _: web.Response(body=body), api=api).kind == "request"


@pytest.mark.parametrize(("limit", "finish"), [(80, "length"), (81, "stop")])
def test_a_reply_that_fills_its_token_limit_was_cut_off_whatever_the_server_says(limit, finish):
    def eighty_tokens_of_text(reply):
        reply["output"] = [{"type": "message", "role": "assistant", "content": "First I will"}]
        reply["usage"] = {"input_tokens": 629, "output_tokens": 80}

    turn = answered_by(changed(eighty_tokens_of_text), api="responses", params={"max_output_tokens": limit})
    assert turn.finish == finish


@both_apis
def test_a_reply_withheld_for_its_bad_call_is_the_models_malformed_call(api):
    turn = answered_by(lambda _: error(400, "Failed to call a function.", code="tool_use_failed"), api=api)
    [call] = turn.calls
    assert call.id and not call.name and turn.unparsed and turn.usage is None
    assert [call["name"] for call in calls_sent_back(turn, api)] == ["unnamed"]
