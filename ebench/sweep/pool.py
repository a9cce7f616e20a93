"""The launcher's workers: starting them, trading batches with them, and replacing those that are lost."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import ray
from ray.exceptions import RayActorError, RayError, RayTaskError

from ebench.errors import UserError
from ebench.sweep.host import installed_code
from ebench.sweep.link import Link
from ebench.sweep.mailbox import HEARTBEAT_SECONDS
from ebench.sweep.scheduler import Scheduler
from ebench.sweep.worker import Setup

_FAILED_STARTS = 5
_NOTICE_SECONDS = 20
_RECHECK_SECONDS = 10


class Pool:
    """Asks Ray for all the workers that it wants. Those that don't fit start when a node joins."""

    def __init__(
        self,
        scheduler: Scheduler,
        setup: Setup,
        keys: dict[str, str | None],
        *,
        wanted: int,
        silence_s: float,
        say: Callable[[str], None],
    ) -> None:
        self.wanted = wanted
        self.addresses: dict[str, str] = {}
        """By model: the endpoints that each worker tries to reach before it gets episodes."""
        self._scheduler, self._keys, self._say = scheduler, keys, say
        self._roster = scheduler.roster
        self._silence_s = silence_s + HEARTBEAT_SECONDS
        self._setup, self._code = ray.put(setup), installed_code()
        self._tasks: dict[Link, asyncio.Task[None]] = {}
        self._failed_starts: Counter[str] = Counter()
        self._refused: list[str] = []
        self._said: set[str] = set()
        self._staffed_at = time.monotonic()

    def fit_to_cpus(self) -> None:
        """For a Ray that no node will join."""
        self.wanted = min(self.wanted, max(1, int(sum(node["Resources"].get("CPU", 0) for node in _nodes()))))

    def tend(self) -> None:
        """Replaces lost workers. Raises what a worker's line raised."""
        for link, task in list(self._tasks.items()):
            if task.done():
                del self._tasks[link]
                task.result()
        wards = self._roster.wards_wanted()
        for is_ward, wanted in ((False, self.wanted), (True, wards)):
            for _ in range(wanted - sum(link.is_ward == is_ward for link in self._tasks)):
                link = Link(self._refused, is_ward=is_ward)
                self._tasks[link] = asyncio.create_task(self._serve(link))
        if not wards:
            for link in [link for link in self._tasks if link.is_ward]:
                self._tasks.pop(link).cancel()
                self._dismiss(link, "")
        if any(link.node for link in self._tasks):
            self._staffed_at = time.monotonic()
        elif time.monotonic() > self._staffed_at + _NOTICE_SECONDS:
            self._say_once("Waiting for a free CPU in the Ray cluster.")

    async def ask_any(self, method: str, model: str, *arguments: Any) -> Any:
        """Runs a method on a worker, so that it sees the model's endpoint as the episodes will."""
        waited = 0.0
        while True:
            if links := self._roster.links_for(model):
                if model not in links[0].unreachable or waited >= self._seconds_for_more_workers():
                    with suppress(RayActorError):
                        return await links[0].call(method, model, *arguments)
                waited += 0.02
            await asyncio.sleep(0.02)

    def _seconds_for_more_workers(self) -> float:
        """One that has its node is sure to come. One that has not may be waiting for a node that never joins."""
        starting = [link for link in self._tasks if not link.is_ward and link not in self._roster.links]
        if any(link.node for link in starting):
            return max(self._silence_s, _RECHECK_SECONDS)
        return _RECHECK_SECONDS if len(self._roster.links) < self.wanted else 0

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        ready = [*self._roster.links, *self._roster.wards]
        with suppress(TimeoutError):
            await asyncio.wait_for(
                asyncio.gather(*(link.call("close") for link in ready), return_exceptions=True), 1
            )
        for link in self._tasks:
            link.kill()  # A later launch on the same Ray needs their CPUs.

    async def _serve(self, link: Link) -> None:
        if not await self._start(link):
            return link.kill()
        self._roster.add(link)
        self._scheduler.dispatch()
        rechecking = asyncio.create_task(self._recheck(link))
        try:
            while True:
                async with asyncio.timeout(self._silence_s):
                    events = await link.call("exchange", link.take_orders())
                self._scheduler.receive(events)
        except RayError as error:
            self._dismiss(link, f"Its worker on {link.node} was lost: {_last_line(error)}")
        except TimeoutError:
            self._dismiss(link, f"Its worker on {link.node} hung or was cut off.")
        finally:
            rechecking.cancel()

    def _dismiss(self, link: Link, cause: str) -> None:
        link.kill()
        self._scheduler.lose(link, cause)

    async def _start(self, link: Link) -> bool:
        try:
            link.node_id, link.node, code = await link.actor.describe.remote()
            if other := [name for name in self._code if code[name] != self._code[name]]:
                differences = (f"{name} is {code[name]} there and {self._code[name]} here" for name in other)
                return self._refuse(link, f"it has other code: {', '.join(differences)}.")
            await link.actor.start.remote()
            await link.call("prepare", self._setup)
            await link.call("connect", self._keys)
            await self._try_endpoints(link, self.addresses)
        except RayError as error:
            self._failed_starts[link.node_id] += 1
            if isinstance(error, RayTaskError) or self._failed_starts[link.node_id] >= _FAILED_STARTS:
                return self._refuse(link, _last_line(error))
            return False
        self._failed_starts[link.node_id] = self._failed_starts[""] = 0
        return True

    def _refuse(self, link: Link, reason: str) -> bool:
        if link.node_id:
            self._refused = list({*self._refused, link.node_id})
            usable = {node["NodeID"] for node in _nodes() if node["Alive"] and node["Resources"].get("CPU")}
            if usable.difference(self._refused) or self._roster.links:
                self._say_once(f"Warning: {link.node} gets no more workers: {reason}")
                return False
        elif self._roster.links:
            return False
        raise UserError(f"No worker can start. On {link.node or 'the last try'}, {reason}")

    async def _try_endpoints(self, link: Link, addresses: dict[str, str]) -> None:
        problems = await link.call("unreachable", addresses) if addresses else {}
        link.unreachable = set(problems)
        for model, problem in problems.items():
            self._say_once(f"Warning: {link.node} cannot reach the endpoint of {model}: {problem}")

    async def _recheck(self, link: Link) -> None:
        with suppress(RayError):
            while link.unreachable:
                await asyncio.sleep(_RECHECK_SECONDS)
                await self._try_endpoints(link, {model: self.addresses[model] for model in link.unreachable})

    def _say_once(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            self._say(line)


def _nodes() -> Any:
    return ray.nodes()  # type: ignore[no-untyped-call,unused-ignore]


def _last_line(error: Exception) -> str:
    cause = error.cause if isinstance(error, RayTaskError) else error
    return str(cause).strip().rpartition("\n")[2][:300]
