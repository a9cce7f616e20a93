"""Turns as the chat messages that training libraries and chat templates take, and back."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import orjson

from ebench.endpoints import chat
from ebench.endpoints.calls import call_from
from ebench.episode.agent import Briefing
from ebench.episode.turn import Turn

Message = dict[str, Any]


def conversations(briefing: Briefing, turns: Iterable[Turn], *, text_arguments: bool) -> list[list[Message]]:
    """More than one if the user began a new conversation, in which the agent did not see the earlier one."""

    def opened_by(request: str) -> list[Message]:
        return [{"role": "system", "content": briefing.system}, {"role": "user", "content": request}]

    found = [opened_by(briefing.request)]
    for turn in turns:
        if turn.cue == "conversation":
            found.append(opened_by(briefing.header + turn.text))
        elif turn.speaker == "agent" and (turn.text or turn.calls):
            found[-1] += _from_agent(turn, text_arguments)
        elif turn.speaker == "user" and turn.text:
            found[-1].append({"role": "user", "content": turn.text})
    return found


def _from_agent(turn: Turn, text_arguments: bool) -> list[Message]:
    message, *results = chat.history(replace(turn, reply=None))
    # Many templates join the content to other text, and fail on a null.
    message["content"] = turn.text
    for call in [] if text_arguments else message.get("tool_calls", []):
        call["function"]["arguments"] = orjson.loads(call["function"]["arguments"])
    return [message, *results]


def turn_in(message: Mapping[str, Any], number: int) -> Turn:
    calls = [
        call_from(call.get("id") or f"call_{number}_{index}", call.get("function", call), cut_off=False)
        for index, call in enumerate(message.get("tool_calls") or [])
    ]
    return Turn(message.get("content") or "", calls)
