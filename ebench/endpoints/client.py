"""Sends one request to an endpoint. Retries, limits and budgets belong to the sweep."""

import time
from collections.abc import Sequence
from typing import Any

import openai
import orjson

from ebench.endpoints.failure import Failure
from ebench.endpoints.settings import ModelSettings
from ebench.episode.agent import Briefing
from ebench.episode.turn import Call, Turn, Usage


class Conversation:
    """One episode's request bodies."""

    def __init__(self, model: ModelSettings, briefing: Briefing) -> None:
        tools = [{"type": "function", "function": tool} for tool in briefing.tools]
        self._head = {"model": model.id, **model.params, "tools": tools}
        self._opening = [
            {"role": "system", "content": briefing.system},
            {"role": "user", "content": briefing.request},
        ]

    def body(self, turns: Sequence[Turn]) -> bytes:
        messages: list[dict[str, Any]] = list(self._opening)
        for turn in turns:
            calls = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": call.arguments},
                }
                for call in turn.calls
            ]
            messages.append({"role": "assistant", "content": turn.text, "tool_calls": calls})
            messages += (
                {"role": "tool", "tool_call_id": call.id, "content": call.result} for call in turn.calls
            )
        return orjson.dumps({**self._head, "messages": messages})


class Endpoint:
    """One model's connection, shared by all of a process's episodes."""

    def __init__(self, model: ModelSettings, api_key: str | None) -> None:
        self._model = model
        self._client = openai.AsyncOpenAI(
            api_key=api_key or "none",
            base_url="http://127.0.0.1",
            max_retries=0,
            http_client=openai.DefaultAioHttpClient(),
        )

    def conversation(self, briefing: Briefing, seed: int) -> Conversation:
        """`seed` differs between the trials of a task."""
        return Conversation(self._model, briefing)

    async def send(self, conversation: Conversation, body: bytes, base_url: str) -> Turn | Failure:
        started = time.monotonic()
        try:
            url = f"{base_url.rstrip('/')}/chat/completions"
            reply = orjson.loads(await self._client.post(url, cast_to=bytes, content=body))
        except openai.APIStatusError as error:
            if error.status_code in (401, 402, 403, 404):
                return Failure("fatal", error.message)
            return Failure("rate_limit" if error.status_code == 429 else "request", error.message)
        except openai.APIConnectionError as error:
            return Failure("outage", error.message)
        message, usage = reply["choices"][0]["message"], reply.get("usage")
        return Turn(
            text=message.get("content") or "",
            calls=[
                Call(call["id"], call["function"]["name"], call["function"]["arguments"])
                for call in message.get("tool_calls") or []
            ],
            reply=orjson.dumps(message).decode(),
            served_model=reply.get("model"),
            usage=usage
            and Usage(input_tokens=usage["prompt_tokens"], output_tokens=usage["completion_tokens"]),
            seconds=time.monotonic() - started,
        )

    async def close(self) -> None:
        await self._client.close()
