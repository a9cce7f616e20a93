"""Token counts, under the names that either API and each provider gives them."""

from typing import Any

from ebench.endpoints.decoding import object_in
from ebench.episode.turn import Usage


def usage_in(reply: Any) -> Usage | None:
    usage = object_in(object_in(reply).get("usage"))
    inputs = object_in(usage.get("prompt_tokens_details") or usage.get("input_tokens_details"))
    outputs = object_in(usage.get("completion_tokens_details") or usage.get("output_tokens_details"))
    prompt = _count(usage.get("prompt_tokens"), usage.get("input_tokens"))
    completion = _count(usage.get("completion_tokens"), usage.get("output_tokens"))
    total = _count(usage.get("total_tokens"))
    # No prompt is empty: a server that doesn't count sends zeros.
    if not prompt or not (completion or total):
        return None
    cached = _count(
        inputs.get("cached_tokens"),
        *map(usage.get, ("prompt_cache_hit_tokens", "cached_tokens", "cache_read_input_tokens")),
    )
    written = _count(
        inputs.get("cache_write_tokens"),
        inputs.get("cache_creation_input_tokens"),
        usage.get("cache_creation_input_tokens"),
    )
    if cached + written > prompt:  # Counted apart from the prompt, as Anthropic does.
        prompt += cached + written
    output = max(completion, total - prompt)
    left_out = output - completion if completion else 0
    reasoning = _count(outputs.get("reasoning_tokens"), usage.get("reasoning_tokens"), left_out)
    return Usage(prompt, cached, written, output, min(reasoning, output))


def charge_in(reply: Any) -> float | None:
    """What OpenRouter says that the request cost, in USD. Another gateway's `cost` could be in any unit."""
    usage = object_in(object_in(reply).get("usage"))
    cost = usage.get("cost")
    return cost if "is_byok" in usage and isinstance(cost, int | float) else None


def _count(*candidates: Any) -> int:
    return next((int(count) for count in candidates if isinstance(count, int | float) and 0 < count < 1e9), 0)
