"""How the scripted server puts a reply on the wire: as JSON, or as a stream of small pieces."""

import json

import orjson
from aiohttp import web


def error(status, message, headers=None, **fields):
    return web.json_response({"error": {"message": message, **fields}}, status=status, headers=headers)


def encoded(request, reply):
    if request.body.get("stream"):
        return stream(events_of(request, reply))
    return web.Response(body=_json(reply), content_type="application/json")


def stream(events):
    return web.Response(
        body=b": waiting\n\n" + b"".join(map(event, events)), content_type="text/event-stream"
    )


def event(data):
    return b"data: " + (data.encode() if isinstance(data, str) else _json(data)) + b"\n\n"


def events_of(request, reply):
    if request.api == "responses":
        yield {"type": "response.created", "response": {"status": "in_progress", "output": []}}
        yield from ({"type": "response.output_item.done", "item": item} for item in reply["output"])
        yield {"type": f"response.{reply['status']}", "response": reply}
        return
    choice = reply["choices"][0]
    for delta in _deltas(choice["message"]):
        yield {"model": reply["model"], "choices": [{"index": 0, "delta": delta}], "usage": None}
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    if request.body["stream_options"]["include_usage"]:
        yield {"choices": [], "usage": reply.get("usage")}
    yield "[DONE]"


def _deltas(message):
    for key, value in message.items():
        if key == "tool_calls":
            for index, call in enumerate(value):
                first, *rest = _pieces(call["function"].get("arguments"))
                yield {key: [call | {"index": index, "function": call["function"] | {"arguments": first}}]}
                yield from ({key: [{"index": index, "function": {"arguments": piece}}]} for piece in rest)
        elif key == "reasoning_details":
            for detail in value:
                yield from ({key: [detail | {"text": piece}]} for piece in _pieces(detail["text"]))
        else:
            yield from ({key: piece} for piece in _pieces(value))


def _pieces(value):
    if not isinstance(value, str):
        return [value]
    return [value[start : start + 12] for start in range(0, len(value) or 1, 12)]


def _json(value):
    try:
        return orjson.dumps(value)
    except TypeError:  # A lone surrogate.
        return json.dumps(value).encode()
