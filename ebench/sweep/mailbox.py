"""A worker's side of the trade with the launcher: events go out in batches, and each request waits for a permit."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ebench.endpoints.failure import Failure
from ebench.episode.turn import Turn
from ebench.sweep.messages import Answered, Asks, Event, Failed

if TYPE_CHECKING:
    from ebench.endpoints.client import Endpoint
    from ebench.endpoints.history import History

# A Ray call costs about as much as a turn, so events wait this long for company while their model is busy.
_BATCH_SECONDS = 0.02
HEARTBEAT_SECONDS = 2


class Mailbox:
    def __init__(self) -> None:
        self.episodes: dict[int, asyncio.Task[None]] = {}
        self._permits: dict[int, asyncio.Future[str]] = {}
        self._models: dict[int, str] = {}
        self._busy: defaultdict[str, set[int]] = defaultdict(set)
        """By model, the attempts that are not waiting for the launcher."""
        self._events: list[Event] = []
        self._some, self._urgent = asyncio.Event(), asyncio.Event()

    def open(self, attempt: int, model: str, episode: asyncio.Task[None]) -> None:
        self.episodes[attempt], self._models[attempt] = episode, model
        self._busy[model].add(attempt)

    def grant(self, attempt: int, base_url: str) -> None:
        if permit := self._permits.pop(attempt, None):
            self._busy[self._models[attempt]].add(attempt)
            permit.set_result(base_url)

    def close(self, attempt: int, last: Event | None = None) -> None:
        if attempt in self.episodes:
            self._rest(attempt)
            self._permits.pop(attempt, None)
            del self.episodes[attempt], self._models[attempt]
        if last:
            self.post(last)

    def post(self, event: Event) -> None:
        self._events.append(event)
        self._some.set()

    async def permit(self, attempt: int, size: int, model: str | None) -> str:
        """Waits for the launcher's leave to send a request, and returns where to send it."""
        self._permits[attempt] = asyncio.get_running_loop().create_future()
        self.post(Asks(attempt, size, model))
        self._rest(attempt)
        return await self._permits[attempt]

    def _rest(self, attempt: int) -> None:
        """A model never waits for another's events, or a slow endpoint would hold up a quick one."""
        busy = self._busy[self._models[attempt]]
        busy.discard(attempt)
        if not busy:
            self._urgent.set()

    async def collect(self) -> list[Event]:
        """Gives an empty batch now and then, which tells the launcher that the worker is alive."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._some.wait(), HEARTBEAT_SECONDS)
            await asyncio.wait_for(self._urgent.wait(), _BATCH_SECONDS)
        self._some.clear()
        self._urgent.clear()
        events, self._events = self._events, []
        return events


@dataclass
class ModelAgent:
    """Tries for as long as the launcher permits: when to wait and when to give up is decided there."""

    endpoint: "Endpoint"
    history: "History"
    mailbox: Mailbox
    attempt: int
    model: str | None = None
    """Its name, if it is not the episode's agent."""
    objection: Callable[[Turn], str | None] | None = None

    async def reply(self, turns: Sequence[Turn]) -> Turn:
        while True:
            body = self.history.body(turns)
            base_url = await self.mailbox.permit(self.attempt, len(body), self.model)
            reply = await self.endpoint.send(self.history, body, base_url)
            if self.objection and isinstance(reply, Turn) and (problem := self.objection(reply)):
                reply = Failure("unusable", problem, usage=reply.usage, maybe_billed=reply.usage is None)
            if not isinstance(reply, Failure):
                self.mailbox.post(Answered(self.attempt, reply.usage))
                return reply
            self.mailbox.post(Failed(self.attempt, reply))
