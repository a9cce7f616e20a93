"""JSON from a server, which may be of any shape."""

import json
import re
from typing import Any

import orjson

Json = dict[str, Any]

# A chat template may have opened the thought, and a reply that was cut off never closes it.
_THOUGHT = re.compile(r".*?</(\w+:)?think>\s*|\s*<(\w+:)?think>.*", re.DOTALL)


def decoded(raw: bytes | str) -> Any:
    """None if it is not JSON. Every string in the result can be stored as UTF-8."""
    try:
        return orjson.loads(raw)
    except orjson.JSONDecodeError:
        pass
    # A model that stops inside an emoji leaves a lone surrogate or half of its bytes. The reply still counts.
    try:
        text = raw if isinstance(raw, str) else raw.decode("utf-8-sig", "replace")
        value = json.loads(text, strict=False, parse_constant=lambda _: None)
        return orjson.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return None


def object_in(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def objects_in(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string_in(value: Any) -> str:
    return value if isinstance(value, str) else ""


def text_in(content: Any) -> str:
    """Content is a string, null, or a list of parts."""
    if not isinstance(content, list):
        return string_in(content)
    parts = (part for part in objects_in(content) if part.get("type") not in ("thinking", "reasoning"))
    return "".join(string_in(part.get("text") or part.get("refusal")) for part in parts)


def without_thought(text: str) -> str:
    """Some servers leave the reasoning in the text, where rubrics and users would take it as said."""
    thought = _THOUGHT.match(text)
    return text[thought.end() :] if thought else text
