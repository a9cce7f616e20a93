"""Tool calls as servers send them, and as they will accept them back."""

import re
from typing import Any

import orjson

from ebench.endpoints.decoding import Json, string_in
from ebench.episode.turn import Call

_MARKUP = re.compile(
    r"<(\w+:)?tool_calls?>|<function(_calls>|=)|<invoke name=|\[TOOL_CALLS\]|\bto=functions\."
    r"|<[|\uff5c](tool[_\u2581]call|python_tag|DSML)"
    r"""|\A\s*(```\w*\s*)?\[?\s*\{\s*"name":\s*"\w+",\s*"(arguments|parameters)":"""
)


def has_markup(text: str) -> bool:
    return _MARKUP.search(text) is not None


def call_from(call_id: Any, function: Json, *, cut_off: bool) -> Call:
    return Call(
        string_in(call_id), string_in(function.get("name")), _arguments(function.get("arguments"), cut_off)
    )


def _arguments(sent: Any, cut_off: bool) -> str:
    text = sent if isinstance(sent, str) else orjson.dumps(sent).decode()
    if text.strip() in ("", "null", '""'):
        # A call that was cut off before its arguments must not run without them.
        return "" if cut_off else "{}"
    inner = _parsed(text) if text.lstrip().startswith('"') else None
    return inner if isinstance(inner, str) and is_object(inner) else text


def replayed(call: Call) -> Json:
    """Servers check the history too, so one bad call sent back as it came would fail every later turn."""
    return {
        "name": re.sub(r"[^A-Za-z0-9_-]", "_", call.name[:64]) or "unnamed",
        "arguments": call.arguments if is_object(call.arguments) else "{}",
    }


def is_object(text: str) -> bool:
    return isinstance(_parsed(text), dict)


def _parsed(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return None
