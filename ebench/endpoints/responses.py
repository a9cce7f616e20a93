"""The Responses API. The whole history is sent each time, so nothing depends on what the server stores."""

import orjson

from ebench.endpoints.calls import call_from, has_markup, replayed
from ebench.endpoints.decoding import Json, object_in, objects_in, text_in, without_thought
from ebench.endpoints.errors import ServerError
from ebench.endpoints.failure import Failure
from ebench.episode.turn import Turn

PATH = "responses"
HISTORY = "input"
STREAMING = {"stream": True}

_ECHOED = {
    "reasoning": ("type", "id", "summary", "content", "encrypted_content"),
    "message": ("type", "id", "role", "status", "content", "phase"),
    "function_call": ("type", "id"),
}


def tool(spec: Json) -> Json:
    # Strict is the default here, and would make every optional argument required.
    return {"type": "function", **spec, "strict": False}


def history(turn: Turn) -> list[Json]:
    if turn.reply:
        output = orjson.loads(turn.reply)["output"]
    else:
        output = [{"type": "message", "role": "assistant", "content": turn.text}] if turn.text else []
        output += [{"type": "function_call"}] * len(turn.calls)
    items, calls = [], iter(turn.calls)
    for sent in output:
        item = {key: sent[key] for key in _ECHOED.get(str(sent.get("type")), ()) if sent.get(key) is not None}
        if item.get("type") == "function_call":
            call = next(calls)
            item |= {"call_id": call.id, **replayed(call)}
        if item and (item["type"] != "message" or item.get("content")):
            items.append(item)
    # OpenAI rejects reasoning that led to nothing.
    while items and items[-1]["type"] == "reasoning":
        items.pop()
    return items + [
        {"type": "function_call_output", "call_id": call.id, "output": call.result} for call in turn.calls
    ]


def turn_in(reply: Json) -> Turn | Failure:
    if not isinstance(reply.get("output"), list):
        raise ServerError(200, reply)
    output, status = objects_in(reply["output"]), reply.get("status") or "completed"
    reason = object_in(reply.get("incomplete_details")).get("reason")
    if reason == "content_filter":
        return Failure("filtered", "A content filter withheld the reply.")
    cut_off = status == "incomplete" and reason in ("max_output_tokens", None)
    if not cut_off and (status != "completed" or not output):
        return Failure(
            "request", f"The server broke off its reply ({reason or status if output else 'it was empty'})."
        )
    messages = (item for item in output if item.get("type") == "message")
    text = without_thought("".join(text_in(item.get("content")) for item in messages))
    return Turn(
        text=text,
        calls=[
            call_from(item.get("call_id"), item, cut_off=cut_off and item is output[-1])
            for item in output
            if item.get("type") == "function_call"
        ],
        finish="length" if cut_off else "stop",
        unparsed=has_markup(text),
        reply=orjson.dumps({"output": output}).decode(),
    )
