"""The launcher's workers: starting them, trading batches with them, and replacing those that are lost."""

import asyncio
from contextlib import suppress
from typing import Any

import ray
from ray.exceptions import RayError

from ebench.errors import UserError
from ebench.sweep.lane import Episode
from ebench.sweep.messages import Order
from ebench.sweep.scheduler import Scheduler
from ebench.sweep.worker import Setup, Worker

_FAILED_STARTS = 3


class Link:
    """The line to one worker."""

    def __init__(self) -> None:
        self.actor: Any = ray.remote(num_cpus=1)(Worker).remote()
        self.episodes: set[Episode] = set()
        self._orders: list[Order] = []

    def send(self, order: Order) -> None:
        if not self._orders:
            asyncio.get_running_loop().call_soon(self._deliver)
        self._orders.append(order)

    def take_orders(self) -> list[Order]:
        orders, self._orders = self._orders, []
        return orders

    def _deliver(self) -> None:
        """Orders usually ride on the next exchange. This sends those that arose while one was waiting."""
        if self._orders:
            self.actor.deliver.remote(self.take_orders())


class Pool:
    def __init__(self, scheduler: Scheduler, setup: Setup, keys: dict[str, str | None], wanted: int) -> None:
        self._scheduler, self._keys, self._wanted = scheduler, keys, wanted
        self._setup = ray.put(setup)
        self._tasks: dict[Link, asyncio.Task[None]] = {}
        self._failed_starts = 0

    def tend(self) -> None:
        """Replaces lost workers, and uses nodes that have joined. Raises what a worker's line raised."""
        for link, task in list(self._tasks.items()):
            if task.done():
                del self._tasks[link]
                task.result()
        if len(self._tasks) < self._wanted:
            cpus = int(ray.cluster_resources().get("CPU", 0))
            for _ in range(min(self._wanted, max(cpus, 1)) - len(self._tasks)):
                link = Link()
                self._tasks[link] = asyncio.create_task(self._trade(link))

    async def ask_any(self, method: str, *arguments: Any) -> Any:
        """Runs a method on some worker, so that it sees the network as the episodes will."""
        while True:
            with suppress(ray.exceptions.RayActorError):
                if self._scheduler.links:
                    return await getattr(self._scheduler.links[0].actor, method).remote(*arguments)
            await asyncio.sleep(0.02)

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        closing = asyncio.gather(
            *(link.actor.close.remote() for link in self._scheduler.links), return_exceptions=True
        )
        with suppress(TimeoutError):
            await asyncio.wait_for(closing, 1)
        for link in self._tasks:
            ray.kill(link.actor)

    async def _trade(self, link: Link) -> None:
        try:
            await link.actor.prepare.remote(self._setup)
            await link.actor.connect.remote(self._keys)
        except RayError as error:
            ray.kill(link.actor)
            self._failed_starts += 1
            if self._failed_starts >= _FAILED_STARTS and not self._scheduler.links:
                raise UserError(f"No worker could start: {_last_line(error)}") from None
            return
        self._failed_starts = 0
        self._scheduler.links.append(link)
        self._scheduler.dispatch()
        try:
            while True:
                self._scheduler.receive(await link.actor.exchange.remote(link.take_orders()))
        except RayError as error:
            ray.kill(link.actor)
            self._scheduler.lose(link, f"Its worker was lost: {_last_line(error)}")


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2][:300]
