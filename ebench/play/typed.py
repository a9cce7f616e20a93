"""Tools and calls in the short form that a person reads and types."""

import json
import re
from typing import Any

from ebench.episode.turn import Call
from ebench.errors import UserError

_NAME = re.compile(r"[\s;,]*([A-Za-z_]\w*)\s*(?=[{;,]|[A-Za-z_]|$)")


def parse_calls(text: str) -> list[Call]:
    """Each call is a tool's name, then its arguments as a JSON object unless it has none."""
    calls: list[Call] = []
    position = 0
    while text[position:].strip(" \t\r\n;,"):
        name = _NAME.match(text, position)
        try:
            if name is None:
                raise ValueError("expected a tool's name")
            end = (
                json.JSONDecoder().raw_decode(text, name.end())[1]
                if text.startswith("{", name.end())
                else name.end()
            )
        except (ValueError, RecursionError) as error:
            raise UserError(
                f"Cannot read the call at {text[position:].strip()[:60]!r}: {error}. No call was made. "
                """Write a call as: get_song '{"song_id": "S000001"}'"""
            ) from None
        calls.append(Call(f"call_{len(calls)}", name[1], text[name.end() : end] or "{}"))
        position = end
    return calls


def describe_tool(spec: dict[str, Any]) -> str:
    fields, required = spec["parameters"]["properties"], spec["parameters"].get("required", [])
    arguments = [
        f"{name}{'' if name in required else '?'}: {_kind(field)}"
        + (f" = {json.dumps(field['default'])}" if "default" in field else "")
        for name, field in fields.items()
    ]
    notes = [f"{name}: {field['description']}" for name, field in fields.items() if "description" in field]
    return "\n    ".join([f"{spec['name']}({', '.join(arguments)})", spec["description"], *notes])


def _kind(field: dict[str, Any]) -> str:
    if "enum" in field:
        return " | ".join(map(json.dumps, field["enum"]))
    if "items" in field:
        return f"[{_kind(field['items'])}]"
    return str(field.get("type") or " | ".join(map(_kind, field.get("anyOf", []))) or "any")
