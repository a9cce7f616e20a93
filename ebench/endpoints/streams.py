"""Joins a stream's events into the reply that would have come without streaming. None: it ended too soon."""

from collections import defaultdict
from collections.abc import AsyncIterator
from typing import Any

from ebench.endpoints.calls import is_object
from ebench.endpoints.decoding import Json, decoded, object_in, objects_in, string_in
from ebench.endpoints.errors import ServerError

_TEXTS = ("content", "reasoning_content", "reasoning", "encrypted_content", "refusal")


async def joined_response(events: AsyncIterator[str]) -> Json | None:
    reply, items = None, []
    async for data in events:
        event = _event(data)
        if event.get("type") == "response.output_item.done":
            items.append(event.get("item"))
        elif event.get("type") in ("response.completed", "response.incomplete", "response.failed"):
            reply = object_in(event.get("response"))
            reply["output"] = reply.get("output") or items
    return reply


async def joined_chat(events: AsyncIterator[str]) -> Json | None:
    reply: Json = {}
    message, finish, data = _Message(), None, ""
    async for data in events:
        event = _event(data)
        reply |= {key: event[key] for key in ("model", "usage") if event.get(key)}
        for choice in objects_in(event.get("choices")):
            if choice.get("error"):
                raise ServerError(200, choice)
            message.add(object_in(choice.get("delta")))
            finish = choice.get("finish_reason") or finish
            if choice.get("usage"):  # Moonshot puts it here.
                reply["usage"] = choice["usage"]
    # A gateway may send [DONE] after a stream that broke off, so that alone proves nothing.
    whole = finish or (data == "[DONE]" and "usage" in reply)
    return reply | {"choices": [{"message": message.whole(), "finish_reason": finish}]} if whole else None


def _event(data: str) -> Json:
    event = {} if data == "[DONE]" else decoded(data)
    if not isinstance(event, dict) or event.get("error") or event.get("type") == "error":
        raise ServerError(200, event or data)
    return event


class _Message:
    """Pieces are kept in lists and joined once, so that a long reply takes linear time."""

    def __init__(self) -> None:
        self._fields: Json = {"role": "assistant", "content": None}
        self._texts: dict[str, list[str]] = defaultdict(list)
        self._parts: list[Json] = []
        self._details: list[list[Json]] = []
        self._calls: list[tuple[Json, list[str]]] = []
        self._open: dict[Any, tuple[Json, list[str]]] = {}

    def add(self, delta: Json) -> None:
        for key in _TEXTS:
            if isinstance(delta.get(key), str):
                self._texts[key].append(delta[key])
        self._parts += objects_in(delta.get("content"))
        if delta.get("extra_content"):
            self._fields["extra_content"] = delta["extra_content"]
        for piece in objects_in(delta.get("reasoning_details")):
            last = self._details[-1][0] if self._details else {}
            same = last and all(piece.get(key) == last.get(key) for key in ("type", "index"))
            if same and piece.get("type") != "reasoning.encrypted":
                self._details[-1].append(piece)
            else:
                self._details.append([piece])
        for piece in objects_in(delta.get("tool_calls")):
            self._add_to_call(piece)

    def _add_to_call(self, piece: Json) -> None:
        function, index = object_in(piece.get("function")), piece.get("index")
        if index not in self._open or (function.get("name") and _begins_another(piece, *self._open[index])):
            self._open[index] = {"type": "function", "function": {}}, []
            self._calls.append(self._open[index])
        call, arguments = self._open[index]
        call |= {key: piece[key] for key in ("id", "extra_content") if piece.get(key) and key not in call}
        if function.get("name"):
            call["function"]["name"] = function["name"]
        if isinstance(function.get("arguments"), str):
            arguments.append(function["arguments"])
        elif function.get("arguments"):
            call["function"]["arguments"] = function["arguments"]

    def whole(self) -> Json:
        message: Json = self._fields | {key: "".join(pieces) for key, pieces in self._texts.items()}
        if self._parts:
            rest = [{"type": "text", "text": message["content"]}] if message["content"] else []
            message["content"] = self._parts + rest
        if self._details:
            message["reasoning_details"] = list(map(_joined_detail, self._details))
        for call, arguments in self._calls:
            call["function"].setdefault("arguments", "".join(arguments))
            message.setdefault("tool_calls", []).append(call)
        return message


def _begins_another(piece: Json, call: Json, arguments: list[str]) -> bool:
    """Gemini gives its calls no index, or all the same one. Others repeat the name in each piece of one call."""
    if not call["function"].get("name"):
        return False
    sent, so_far = piece["function"].get("arguments"), "".join(arguments)
    if piece.get("index") is None or isinstance(sent, dict):
        return True
    renamed = piece["function"]["name"] != call["function"]["name"]
    has_new_id = bool(piece.get("id")) and piece["id"] != call.get("id")
    return renamed or ((has_new_id or string_in(sent).startswith("{")) and is_object(so_far))


def _joined_detail(pieces: list[Json]) -> Json:
    detail = pieces[0] | {key: value for piece in pieces for key, value in piece.items() if value}
    for key in detail.keys() & {"text", "summary"}:
        detail[key] = "".join(string_in(piece.get(key)) for piece in pieces)
    return detail
