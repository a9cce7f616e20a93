"""The Chat Completions API."""

from itertools import chain, repeat

import orjson

from ebench.endpoints.calls import call_from, has_markup, replayed
from ebench.endpoints.decoding import Json, object_in, objects_in, string_in, text_in, without_thought
from ebench.endpoints.errors import ServerError
from ebench.endpoints.failure import Failure
from ebench.episode.turn import Turn

PATH = "chat/completions"
HISTORY = "messages"
STREAMING = {"stream": True, "stream_options": {"include_usage": True}}

# Thinking models need these back, under the key that they came in. Other servers reject unknown keys.
_ECHOED = ("reasoning_content", "reasoning", "reasoning_details", "encrypted_content", "extra_content")
# Moonshot and Anthropic reject an empty message, and some chat templates two of the user's in a row.
_SILENCE = "(no reply)"
_CUT_OFF = ("length", "max_tokens", "model_length", "model_context_window_exceeded")
_FILTERED = ("content_filter", "sensitive", "refusal", "safety")
_BROKEN = ("error", "abort", "network_error", "insufficient_system_resource")


def tool(spec: Json) -> Json:
    return {"type": "function", "function": spec}


def history(turn: Turn) -> list[Json]:
    sent = orjson.loads(turn.reply) if turn.reply else {}
    content = sent.get("content")
    # Mistral's reasoning is a part of the content.
    if not any(part.get("type") == "thinking" for part in objects_in(content)):
        blank = "" if content == "" else None
        content = text_in(content) or turn.text or (blank if turn.calls else _SILENCE)
    message = {"role": "assistant", "content": content, **_echoed(sent)}
    if turn.calls:
        originals = chain(objects_in(sent.get("tool_calls")), repeat({}))
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": replayed(call), **_echoed(original)}
            for call, original in zip(turn.calls, originals, strict=False)
        ]
    return [
        message,
        *({"role": "tool", "tool_call_id": call.id, "content": call.result} for call in turn.calls),
    ]


def _echoed(sent: Json) -> Json:
    return {key: sent[key] for key in _ECHOED if sent.get(key) not in (None, [])}


def turn_in(reply: Json) -> Turn | Failure:
    choice = next(iter(objects_in(reply.get("choices"))), None)
    if choice is None or choice.get("error"):
        raise ServerError(200, choice or reply)
    message, finish = object_in(choice.get("message")), string_in(choice.get("finish_reason")).lower()
    if finish.startswith(_FILTERED):
        return Failure("filtered", f"A content filter withheld the reply ({finish}).")
    sent = objects_in(message.get("tool_calls"))
    cut_off = finish in _CUT_OFF
    calls = [
        call_from(call.get("id"), object_in(call.get("function")), cut_off=cut_off and call is sent[-1])
        for call in sent
    ]
    content = text_in(message.get("content")) or string_in(message.get("refusal"))
    text = without_thought(content)
    if finish in _BROKEN or not (finish or text or calls):
        return Failure("request", f"The server broke off its reply ({finish or 'it was empty'}).")
    # With the wrong parser, a call can end up inside the reasoning.
    said = text or content or string_in(message.get("reasoning_content") or message.get("reasoning"))
    swallowed = "malformed_function_call" in finish or (finish == "tool_calls" and not (text or calls))
    return Turn(
        text=text,
        calls=calls,
        finish="length" if cut_off else "stop",
        unparsed=swallowed or has_markup(text if calls else said),
        reply=orjson.dumps(message).decode(),
    )
