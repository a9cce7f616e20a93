"""Tries an endpoint before its episodes, so that a set-up fault never shows up as a score."""

import asyncio
import time
from dataclasses import dataclass, field

from ebench.endpoints.client import Endpoint
from ebench.endpoints.decoding import Json, object_in
from ebench.endpoints.failure import Failure
from ebench.endpoints.pricing import price_of
from ebench.endpoints.settings import ModelSettings
from ebench.episode.agent import Briefing
from ebench.episode.turn import Turn, Usage

_PING = {
    "name": "ping",
    "description": "Sends one word down the line, to check it.",
    "parameters": {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]},
}
_BRIEFING = Briefing("You act through the tools.", [_PING], 'Call the ping tool with the word "hello".')
_WITHOUT_TOOLS = Briefing("You reply in a word.", [], "Say hello.")
_PAUSES = (0.1, 0.2, 0.4, 0.6, 0.8)
_RETRY_SECONDS = 4
_REPLY_SECONDS = 120
_PRICE_TOLERANCE = 1.1


@dataclass
class Preflight:
    error: str | None = None
    """Why the model cannot run, and what to do about it."""
    warnings: list[str] = field(default_factory=list)
    usage: Usage | None = None
    """Of all its attempts."""


async def preflight(
    model: ModelSettings, api_key: str | None, base_url: str, longest_tokens: int, with_tools: bool = True
) -> Preflight:
    """`longest_tokens` estimates the context that the longest planned reference needs."""
    if not model.preflight:
        return Preflight()
    endpoint = Endpoint(model.model_copy(update={"timeout": min(model.timeout, _REPLY_SECONDS)}), api_key)
    try:
        attempts, listed = await asyncio.gather(
            _attempts(endpoint, base_url, _BRIEFING if with_tools else _WITHOUT_TOOLS),
            endpoint.listed_models(base_url),
        )
        last = attempts[-1]
        if listed and isinstance(last, Failure) and last.kind == "outage":
            listed = await endpoint.listed_models(base_url)  # The request may have killed it.
    finally:
        await endpoint.close()
    if isinstance(last, Turn):
        result = _judge_reply(last, with_tools)
        result.error = result.error or _why_underpriced(model, last)
    elif (last.kind in ("timeout", "outage") and listed) or (
        last.kind != "fatal" and any(map(_is_busy, attempts))
    ):
        result = Preflight(warnings=[f"Its tool calls could not be tested. {last.message}"])
    else:
        result = Preflight(f"{base_url}: {last.message.rstrip('.')}. {_advice(last, model, listed)}".strip())
    result.error = result.error or _why_too_small(model, listed, longest_tokens)
    if billed := [attempt.usage for attempt in attempts if attempt.usage]:
        result.usage = Usage(*(sum(getattr(usage, name) for usage in billed) for name in Usage.__slots__))
    return result


async def _attempts(endpoint: Endpoint, base_url: str, briefing: Briefing) -> list[Turn | Failure]:
    history = endpoint.history(briefing, 0)
    attempts: list[Turn | Failure] = []
    give_up = time.monotonic() + _RETRY_SECONDS
    for pause in (0, *_PAUSES):
        await asyncio.sleep(pause)
        attempts.append(last := await endpoint.send(history, history.body([]), base_url))
        if isinstance(last, Turn) or last.kind == "fatal" or (last.kind == "timeout" and last.maybe_billed):
            break
        # One failure never stops a model, however long it took to come.
        left = _RETRY_SECONDS if len(attempts) == 1 else give_up - time.monotonic()
        if (wait := last.retry_after or 0) > left:
            break
        await asyncio.sleep(wait)
    return attempts


def _is_busy(attempt: Turn | Failure) -> bool:
    """The endpoint is there and took the key. The sweep will wait for it."""
    return isinstance(attempt, Failure) and (
        attempt.kind in ("rate_limit", "filtered") or attempt.retry_after is not None
    )


def _judge_reply(reply: Turn, with_tools: bool) -> Preflight:
    result = Preflight()
    if reply.unparsed and not reply.calls and reply.finish == "stop":
        result.error = (
            "The server left a tool call in the reply's text, so its tool parser is missing or wrong. "
            "With vLLM, set --enable-auto-tool-choice and the --tool-call-parser of the model's family. "
            "If the model itself writes broken calls, set its preflight to false."
        )
    elif reply.finish == "length":
        result.warnings.append("Its test reply was cut off. Raise the reply's token limit in params.")
    elif with_tools and not reply.calls:
        result.warnings.append("It was asked to call a tool and did not, so it may score nothing.")
    if reply.usage is None:
        result.warnings.append("Its server reports no token counts, so its tokens and cost will be unknown.")
    return result


def _why_underpriced(model: ModelSettings, reply: Turn) -> str | None:
    """A router's price varies by provider and by week, and one that is too low would defeat the budget."""
    if not (reply.cost_usd and reply.usage and (price := price_of(model))):
        return None
    if reply.cost_usd <= (expected := price.cost(reply.usage)) * _PRICE_TOLERANCE:
        return None
    return (
        f"Its test request was charged ${reply.cost_usd:.6f}, but its price gives ${expected:.6f}, so its cost "
        "and the budget would be wrong. Set the model's price.input, .cached and .output to its provider's."
    )


def _advice(failure: Failure, model: ModelSettings, listed: list[Json]) -> str:
    served = [str(entry.get("id"))[:100] for entry in listed]
    if 0 < len(served) <= 10 and model.id not in served:
        return f"The server lists: {', '.join(map(ascii, served))}."
    return {
        "outage": "Check that the server is running, and that base_url is right.",
        "timeout": "The server may be overloaded or stuck.",
        "request": "Check the model's base_url (most end in /v1) and params.",
    }.get(failure.kind, "")


def _why_too_small(model: ModelSettings, listed: list[Json], longest_tokens: int) -> str | None:
    entry = next((entry for entry in listed if entry.get("id") == model.id), {})
    sizes = [
        model.context,
        *map(entry.get, ("max_model_len", "context_length", "context_window", "max_context_length")),
        object_in(entry.get("meta")).get("n_ctx"),
    ]
    context = next((size for size in sizes if isinstance(size, int) and size > 0), None)
    # Servers refuse a request unless its input and its whole reply limit fit.
    reply = model.reply_limit or 0
    if context is None or longest_tokens + reply <= context:
        return None
    needs = f"about {longest_tokens:,}" + (f", and params reserve {reply:,} for the reply" if reply else "")
    return (
        f"Its context holds {context:,} tokens, but the longest task needs {needs}. Give the server a longer "
        "context (vLLM: --max-model-len). To run it all the same, set the model's preflight to false."
    )
