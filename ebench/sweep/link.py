"""The launcher's line to one worker."""

import asyncio
from typing import TYPE_CHECKING, Any

import ray

from ebench.sweep import host
from ebench.sweep.messages import Order

if TYPE_CHECKING:
    from ebench.sweep.lane import Episode

ray.cloudpickle.register_pickle_by_value(host)  # type: ignore[attr-defined,no-untyped-call,unused-ignore]
_Actor: Any = ray.remote(host.Host)


class Link:
    def __init__(self, avoided_nodes: list[str], *, is_ward: bool) -> None:
        self.is_ward = is_ward
        """A ward runs only episodes that may have killed a worker. It must not wait for a free CPU."""
        self.actor = _Actor.options(
            num_cpus=0 if is_ward else 1,
            scheduling_strategy="SPREAD",
            label_selector={"ray.io/node-id": f"!in({','.join(avoided_nodes)})"} if avoided_nodes else None,
        ).remote()
        self.node_id, self.node = "", ""
        self.episodes: set[Episode] = set()
        self.unreachable: set[str] = set()
        """The models whose endpoints it cannot connect to."""
        self._orders: list[Order] = []
        self._deliveries: set[asyncio.Future[None]] = set()

    def call(self, method: str, *arguments: Any) -> asyncio.Future[Any]:
        """Runs a method of the worker."""
        return asyncio.wrap_future(self.actor.call.remote(method, *arguments).future())

    def send(self, order: Order) -> None:
        if not self._orders:
            asyncio.get_running_loop().call_soon(self._deliver)
        self._orders.append(order)

    def take_orders(self) -> list[Order]:
        orders, self._orders = self._orders, []
        return orders

    def hang_up(self) -> None:
        """A delivery that ended after the event loop had closed would print an error."""
        for delivery in self._deliveries:
            delivery.cancel()

    def kill(self) -> None:
        self.hang_up()
        ray.kill(self.actor)

    def _deliver(self) -> None:
        """Orders usually ride on the next exchange. This sends those that arose while one was waiting."""
        if self._orders:
            self._deliveries.add(delivery := self.call("deliver", self.take_orders()))
            delivery.add_done_callback(self._delivered)

    def _delivered(self, delivery: asyncio.Future[None]) -> None:
        self._deliveries.remove(delivery)
        # An episode whose order went missing would wait for ever.
        if not delivery.cancelled() and delivery.exception():
            self.kill()
