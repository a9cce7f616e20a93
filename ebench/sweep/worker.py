"""Runs many episodes at once, on one replica of each world."""

import asyncio
import gc
import os
import traceback
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from tempfile import gettempdir
from typing import TYPE_CHECKING

from ebench.blame import in_domain_code
from ebench.endpoints.settings import ModelSettings
from ebench.episode.agent import Agent, Briefing, Consult, briefing_for
from ebench.episode.judge import Judge
from ebench.episode.loop import run_episode
from ebench.episode.model_user import ModelUser
from ebench.episode.modes import why_unavailable
from ebench.episode.scripted import ScriptedAgent
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Turn
from ebench.errors import UserError
from ebench.store.tables import SCRIPTED
from ebench.sweep.mailbox import Mailbox, ModelAgent
from ebench.sweep.messages import (
    Broke,
    Drop,
    Event,
    Graded,
    Order,
    Permit,
    Played,
    Start,
)
from ebench.sweep.scratch import scratch_folder
from ebench.sweep.shipment import Shipment

if TYPE_CHECKING:
    from ebench.endpoints.client import Endpoint
    from ebench.endpoints.preflight import Preflight


@dataclass
class Setup:
    shipments: list[Shipment]
    models: dict[str, ModelSettings]
    modes: dict[str, type[Toolbox]]
    max_turns: int
    seed: int
    environment: dict[str, str]


class Worker:
    async def prepare(self, setup: Setup) -> None:
        os.environ.update(setup.environment)
        self._setup, self._mailbox = setup, Mailbox()
        for mode in setup.modes:
            if reason := why_unavailable(mode):
                raise UserError(f"{reason}.")
        self._held = ExitStack()
        scratch = self._held.enter_context(scratch_folder(gettempdir()))
        self._worlds = {shipment.name: shipment.unpack(scratch) for shipment in setup.shipments}
        self._endpoints: dict[str, Endpoint] = {}
        # Replicas live as long as the worker, and the collector would walk all their rows again and again.
        gc.set_threshold(20_000, 20, 100)

    async def connect(self, keys: dict[str, str | None]) -> None:
        """Keys come in a small call of their own, which Ray neither stores nor logs."""
        self._keys = keys
        for name, key in keys.items():
            from ebench.endpoints.client import Endpoint

            self._endpoints[name] = Endpoint(self._setup.models[name], key)

    async def unreachable(self, addresses: dict[str, str]) -> dict[str, str]:
        """Why this node cannot connect to a model's address, for each that it cannot."""
        tries = (self._endpoints[name].why_unreachable(url) for name, url in addresses.items())
        problems = zip(addresses, await asyncio.gather(*tries), strict=True)
        return {name: problem for name, problem in problems if problem}

    async def preflight(self, name: str, base_url: str, longest_tokens: int, with_tools: bool) -> "Preflight":
        from ebench.endpoints.preflight import preflight

        return await preflight(
            self._setup.models[name], self._keys[name], base_url, longest_tokens, with_tools
        )

    async def exchange(self, orders: list[Order]) -> list[Event]:
        await self.deliver(orders)
        return await self._mailbox.collect()

    async def deliver(self, orders: list[Order]) -> None:
        mailbox = self._mailbox
        for order in orders:
            match order:
                case Start():
                    mailbox.open(order.attempt, order.key.model, asyncio.create_task(self._run(order)))
                case Permit():
                    mailbox.grant(order.attempt, order.base_url)
                case Drop() if order.attempt in mailbox.episodes:
                    mailbox.episodes[order.attempt].cancel()
                    mailbox.close(order.attempt)

    async def close(self) -> None:
        running = list(self._mailbox.episodes.values())
        await self.deliver([Drop(attempt) for attempt in self._mailbox.episodes])
        await asyncio.gather(*running, return_exceptions=True)
        self._held.close()

    async def _run(self, start: Start) -> None:
        attempt, mailbox = start.attempt, self._mailbox
        last: Event
        try:
            toolbox = self._setup.modes[start.key.mode](*self._worlds[start.key.domain], start.task)
            seed = f"{self._setup.seed}/{start.key.task_id}/{start.key.trial}"
            user, judge = start.key.user, start.roles.get("judge")
            verdict = await run_episode(
                toolbox,
                self._agent(start, toolbox, seed),
                user=None
                if user in ("", SCRIPTED)
                else ModelUser(toolbox, self._consult(attempt, user, seed), seed),
                judge=Judge(start.task, self._consult(attempt, judge, seed)) if judge else None,
                max_turns=self._setup.max_turns,
                recorded=start.turns,
                on_turn=lambda turn: mailbox.post(Played(attempt, turn)),
            )
            last = Graded(attempt, verdict)
        except Exception as error:
            # The last line is the one that the user is shown.
            cause = traceback.format_exc(limit=-6) + (in_domain_code(error) or "").partition("\n")[0]
            last = Broke(attempt, cause.encode(errors="replace").decode())
        mailbox.close(attempt, last)

    def _agent(self, start: Start, toolbox: Toolbox, seed: str) -> Agent:
        model = self._setup.models[start.key.model]
        if model.scripted:
            return ScriptedAgent(model.scripted, toolbox, seed)
        endpoint = self._endpoints[start.key.model]
        history = endpoint.history(briefing_for(toolbox, model.prompt), _number(seed))
        return ModelAgent(endpoint, history, self._mailbox, start.attempt)

    def _consult(self, attempt: int, model: str, seed: str) -> Consult:
        async def consult(
            system: str, question: str, objection: Callable[[Turn], str | None] | None = None
        ) -> Turn:
            endpoint = self._endpoints[model]
            briefing = Briefing(system, [], question, quotes_agent=True)
            history = endpoint.history(briefing, _number(seed))
            return await ModelAgent(endpoint, history, self._mailbox, attempt, model, objection).reply([])

        return consult


def _number(seed: str) -> int:
    return zlib.crc32(seed.encode()) >> 1
