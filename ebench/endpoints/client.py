"""Sends one request to an endpoint. Retries, limits and budgets belong to the sweep."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

import httpx2

from ebench.endpoints.decoding import Json, decoded, object_in, objects_in, string_in
from ebench.endpoints.errors import ServerError, failure_from
from ebench.endpoints.failure import Failure
from ebench.endpoints.history import History
from ebench.endpoints.keys import without_keys
from ebench.endpoints.settings import ModelSettings
from ebench.endpoints.streams import joined_chat, joined_response
from ebench.endpoints.transport import MAX_REPLY_BYTES, Transport, failure_of_connection, is_stream
from ebench.endpoints.usage import charge_in, usage_in
from ebench.episode.agent import Briefing
from ebench.episode.turn import Call, Turn, Usage

_LISTING_SECONDS = 10


class Endpoint:
    """One model's connections, shared by all of a process's episodes."""

    def __init__(self, model: ModelSettings, api_key: str | None) -> None:
        self._model, self._key = model, api_key
        self._transport = Transport(api_key, use_proxies=model.vllm is None)

    def history(self, briefing: Briefing, seed: int) -> History:
        """`seed` differs between the trials of a task."""
        return History(self._model, briefing, seed)

    async def send(self, history: History, body: bytes, base_url: str) -> Turn | Failure:
        """One attempt, with the history's latest body. Whatever the server does, this does not raise."""
        started, reply = time.monotonic(), None
        try:
            reply = await self._fetch(history, body, base_url)
            outcome = self._read(history, reply)
        except ServerError as error:
            reply = reply or error.body
            outcome = self._explain(history, error)
        except TimeoutError:
            outcome = Failure("timeout", f"No reply in {self._model.timeout:g} seconds.", maybe_billed=True)
        except Exception as error:
            outcome = failure_of_connection(error)
        outcome.usage = usage_in(reply) or outcome.usage
        if isinstance(outcome, Failure):
            outcome.message = self._shown(outcome.message, 800)
            outcome.maybe_billed &= outcome.usage is None
        else:
            outcome.seconds = time.monotonic() - started
            # llama.cpp's Responses API says "completed" of a reply that it cut off.
            if outcome.usage and outcome.usage.output_tokens == self._model.reply_limit and not outcome.calls:
                outcome.finish = "length"
        return outcome

    async def listed_models(self, base_url: str) -> list[Json]:
        """Empty if the server does not say."""
        with suppress(Exception):
            async with (
                asyncio.timeout(_LISTING_SECONDS),
                self._transport.request(base_url, "models") as response,
            ):
                listing = decoded(await response.aread())
                return objects_in(object_in(listing).get("data", listing))
        return []

    async def why_unreachable(self, base_url: str) -> str | None:
        """Any answer will do, even a refusal."""
        try:
            async with asyncio.timeout(_LISTING_SECONDS), self._transport.request(base_url, "models"):
                return None
        except Exception as error:
            failure = failure_of_connection(error)
            return self._shown(failure.message, 200) if failure.kind == "outage" else None

    async def close(self) -> None:
        await self._transport.close()

    async def _fetch(self, history: History, body: bytes, base_url: str) -> Any:
        async with (
            asyncio.timeout(self._model.timeout) as deadline,
            self._transport.request(base_url, history.api.PATH, body) as response,
        ):
            if is_stream(response):
                join = joined_chat if self._model.api == "chat" else joined_response
                return await join(self._events(response, deadline))
            reply = decoded(await response.aread())
            if reply is None and response.text.lstrip().startswith("<"):
                raise ServerError(200, response.text)
            return reply

    async def _events(self, response: httpx2.Response, deadline: asyncio.Timeout) -> AsyncIterator[str]:
        loop = asyncio.get_running_loop()
        async for event in httpx2.EventSource(response, MAX_REPLY_BYTES):
            if event.data:
                deadline.reschedule(loop.time() + self._model.timeout)
                yield event.data

    def _read(self, history: History, reply: Any) -> Turn | Failure:
        if reply is None:
            return Failure("request", "The reply was cut short, or is not JSON.", maybe_billed=True)
        if not isinstance(reply, dict) or reply.get("error"):
            raise ServerError(200, reply)
        outcome: Turn | Failure = history.api.turn_in(reply)
        if isinstance(outcome, Failure):
            outcome.maybe_billed = True
        else:
            history.make_ids_unique(outcome)
            outcome.served_model = string_in(reply.get("model")) or None
            outcome.cost_usd = charge_in(reply)  # For the preflight. A sweep prices the tokens itself.
        return outcome

    def _explain(self, history: History, error: ServerError) -> Turn | Failure:
        if error.is_bad_call and history.briefing.tools:
            # Asking again would give this server's models tries that others don't get.
            history.make_ids_unique(turn := Turn(calls=[Call("", "", "{}")], unparsed=True))
            return turn
        if not error.is_overflow:
            failure, advice = failure_from(error, self._model)
            # A stream that breaks off has already made tokens.
            failure.maybe_billed |= (
                error.status == 200 and self._model.stream and failure.kind != "rate_limit"
            )
        elif history.has_begun:
            return Turn(finish="context", usage=Usage())
        elif history.briefing.quotes_agent:
            failure = Failure("request", str(error))
            advice = "This conversation is too long for its user or judge. Give that model a longer context."
        else:
            failure = Failure("fatal", str(error))
            advice = (
                "Not even the first request fits, so the set-up is wrong. "
                "Give the server a longer context, or lower the reply's token limit in params."
            )
        failure.message = f"{self._shown(failure.message, 400).rstrip('.')}. {advice}"
        return failure

    def _shown(self, text: str, width: int) -> str:
        """One short line, with no key and nothing that a terminal would obey."""
        text = without_keys(text[:10_000], self._key)[:width]
        return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
