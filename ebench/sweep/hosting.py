"""A launch's self-hosted models: which nodes can serve them, and the record of what their servers did.

Every replica asks Ray for its GPUs at once, and gives them back when it has no more to do. Ray starts whichever
waiting replica fits, so the waves need no plan. Only a user or a judge, which every wave needs, goes first.
"""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from urllib.parse import quote

import ray
from ray.exceptions import RayError

from ebench.errors import UserError
from ebench.serving.node import inspect
from ebench.serving.record import FILE, Serving, ServingRecord
from ebench.store.writer import RunWriter
from ebench.sweep.lane import Lane
from ebench.sweep.scheduler import Scheduler
from ebench.sweep.service import Service, Site

_SURVEY_SECONDS = 60
_SAVE_SECONDS = 2
_NODES_SECONDS = 1


class Hosting:
    def __init__(
        self,
        scheduler: Scheduler,
        writer: RunWriter,
        environment: dict[str, str],
        patience_s: float,
        preflight: Callable[[Lane, str], Awaitable[str | None]],
        say: Callable[[str], None],
    ) -> None:
        self.key = secrets.token_urlsafe(32)
        self._scheduler, self._writer, self._environment = scheduler, writer, environment
        self._serving = Serving.of(writer.folder.path)
        self._saved, self._closed = self._serving.model_dump_json(indent=1), asyncio.Event()
        self._gpus: dict[str, int] = {}
        self._gpus_read_at = -float(_NODES_SECONDS)
        site = Site(
            scheduler, self.key, environment, patience_s, self._gpus_by_node, preflight, say, self._save_log
        )
        self._services = {
            lane.name: Service(lane, self._serving.models.setdefault(lane.name, ServingRecord()), site)
            for lane in scheduler.lanes
            if lane.model.vllm and lane.demand
        }
        site.residents = [service for service in self._services.values() if service.lane.guests]
        self._running: list[asyncio.Task[None]] = []
        if self._services:
            self._surveyed = asyncio.create_task(self._survey())
            self._running.append(asyncio.create_task(self._keep_saving()))

    async def why_unfit(self, lane: Lane) -> str | None:
        """Why no node can serve it, told before anything loads."""
        await asyncio.shield(self._surveyed)
        return self._services[lane.name].why_unfit()

    async def serve(self, lane: Lane) -> None:
        """Until its last episode has ended. Cancelling this does not cut a server's shutdown short."""
        self._running.append(task := asyncio.create_task(self._services[lane.name].run()))
        await asyncio.shield(task)

    async def close(self) -> None:
        if self._services:
            self._surveyed.cancel()
            for service in self._services.values():
                service.closing = True
            self._closed.set()
            await asyncio.gather(*self._running, return_exceptions=True)
            await self._save()

    def _gpus_by_node(self) -> dict[str, int]:
        if (now := time.monotonic()) > self._gpus_read_at + _NODES_SECONDS:
            alive = (node for node in ray.nodes() if node["Alive"])  # type: ignore[no-untyped-call]
            self._gpus = {node["NodeID"]: int(node["Resources"].get("GPU", 0)) for node in alive}
            self._gpus_read_at = now
        return self._gpus

    async def _survey(self) -> None:
        await asyncio.gather(*(self._ask(node, gpus) for node, gpus in self._gpus_by_node().items()))

    async def _ask(self, node: str, gpus: int) -> None:
        """A node that does not answer is asked again by the replica that lands on it."""
        wanted = {name: service.vllm for name, service in self._services.items() if service.vllm.gpus <= gpus}
        if wanted:
            task = ray.remote(inspect).options(num_cpus=0, label_selector={"ray.io/node-id": node})
            with suppress(RayError, TimeoutError):
                found = await asyncio.wait_for(task.remote(wanted, self._environment), _SURVEY_SECONDS)
                for name, findings in found.items():
                    self._services[name].accepts(node, *findings)

    async def _keep_saving(self) -> None:
        while not self._closed.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closed.wait(), _SAVE_SECONDS)
            await self._save()

    async def _save(self) -> None:
        text = self._serving.model_dump_json(indent=1)
        if text != self._saved and any(record.starts for record in self._serving.models.values()):
            await self._write(FILE, text)
            self._saved = text

    async def _save_log(self, model: str, start: int, log: str) -> str:
        name = f"vllm/{quote(model, safe='')[-150:]}.{start}.log"
        await self._write(name, log + "\n")
        return f"{self._writer.folder}/{name}"

    async def _write(self, name: str, text: str) -> None:
        # A disk that fails halts the launch when it next writes turns, and the servers must still be stopped.
        with suppress(OSError, UserError):
            await asyncio.to_thread(self._writer.save, name, text.encode())
