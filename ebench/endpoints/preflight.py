"""Tries an endpoint before its episodes, so that a set-up fault never shows up as a score."""

from dataclasses import dataclass, field

from ebench.endpoints.client import Endpoint
from ebench.endpoints.failure import Failure
from ebench.endpoints.settings import ModelSettings
from ebench.episode.agent import Briefing
from ebench.episode.turn import Usage


@dataclass
class Preflight:
    error: str | None = None
    """Why the model cannot run, and what to do about it."""
    warnings: list[str] = field(default_factory=list)
    usage: Usage | None = None


async def preflight(
    model: ModelSettings, api_key: str | None, base_url: str, longest_tokens: int
) -> Preflight:
    """`longest_tokens` estimates the context that the longest planned reference needs."""
    ping = {
        "name": "ping",
        "description": "Checks the line.",
        "parameters": {"type": "object", "properties": {}},
    }
    endpoint = Endpoint(model, api_key)
    conversation = endpoint.conversation(Briefing("Use the tools.", [ping], "Call ping."), 0)
    reply = await endpoint.send(conversation, conversation.body([]), base_url)
    await endpoint.close()
    if isinstance(reply, Failure):
        return Preflight(error=f"{base_url}: {reply.message}")
    return Preflight(usage=reply.usage)
