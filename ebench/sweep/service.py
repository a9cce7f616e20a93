"""One self-hosted model's replicas, each from waiting for GPUs, through restarts, to giving the GPUs back."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import ray
from ray.exceptions import RayError, RayTaskError

from ebench.endpoints.keys import without_keys
from ebench.serving.logs import excerpt
from ebench.serving.meter import Meter
from ebench.serving.node import GpuHolder
from ebench.serving.record import ServingRecord
from ebench.serving.server import Health, Recipe
from ebench.serving.settings import VllmSettings
from ebench.sweep.lane import Lane
from ebench.sweep.scheduler import Scheduler

T = TypeVar("T")

MAX_DEATHS = 5
_STEADY_SECONDS = 600
_HEALTH_SECONDS = 0.5
_LOOK_SECONDS = 0.1
_STOP_SECONDS = 30


@dataclass
class Site:
    """What the services of a launch share."""

    scheduler: Scheduler
    key: str
    environment: dict[str, str]
    patience_s: float
    gpus_by_node: Callable[[], dict[str, int]]
    preflight: Callable[[Lane, str], Awaitable[str | None]]
    say: Callable[[str], None]
    save_log: Callable[[str, int, str], Awaitable[str]]
    residents: list["Service"] = field(default_factory=list)
    """The user's and the judge's, which stay while the agents' servers come and go."""


class _Surplus(Exception):
    """No episode needs this replica."""


class _InTheWay(Exception):
    """A user or a judge has no GPUs, and without it this replica's episodes would never end."""


class _Hopeless(Exception):
    """Starting this replica again would not help."""


class Service:
    def __init__(self, lane: Lane, record: ServingRecord, site: Site) -> None:
        assert lane.model.vllm and lane.model.id
        self.lane, self.record, self.site = lane, record, site
        self.closing = self.has_served = False
        self.unfit: dict[str, str] = {}
        """Why each node that cannot serve the model cannot."""
        self.held: Counter[str] = Counter()
        """By node, how many replicas hold their GPUs there."""
        self._vllm, self._served_name = lane.model.vllm, lane.model.id
        self._template = self._vllm.template_text()
        if not (record.input_tokens or lane.graded or lane.interrupted):
            record.weights_id = None  # It has said nothing yet, so its weights are free to change.

    @property
    def vllm(self) -> VllmSettings:
        """A branch may move, so a run keeps to the commit that it began with."""
        kind, _, commit = (self.record.weights_id or "").partition(":")
        return self._vllm.model_copy(update={"revision": commit}) if kind == "commit" else self._vllm

    def recipe(self) -> Recipe:
        return Recipe(self.vllm, self._served_name, self._template)

    def accepts(self, node: str, lack: str | None, weights_id: str | None) -> bool:
        if lack:
            self.unfit[node] = f"it {lack}"
        elif weights_id and self.record.weights_id not in (None, weights_id):
            self.unfit[node] = (
                f"vllm.weights ({self._vllm.weights}) holds {weights_id}, but the run was started with "
                f"{self.record.weights_id}. Use another out= to start a new run."
            )
        return node not in self.unfit

    def why_unfit(self) -> str | None:
        return None if self._vllm.wait_for_node else self.why_no_node()

    def why_no_node(self) -> str | None:
        beside = [other for other in self.site.residents if other is not self and other.held.total()]
        gpus = {
            node: count - sum(other.held[node] * other.vllm.gpus for other in beside)
            for node, count in self.site.gpus_by_node().items()
        }
        large = [node for node, count in gpus.items() if count >= self._vllm.gpus]
        if not large:
            taken = f" beside {' and '.join(other.lane.name for other in beside)}" if beside else ""
            return (
                f"it needs {self._vllm.gpus} GPU(s) on one node, and the most that a node has{taken} is "
                f"{max(gpus.values(), default=0)}. If such a node is yet to join, set vllm.wait_for_node."
            )
        return self.unfit[large[0]] if all(node in self.unfit for node in large) else None

    def must_give_way(self) -> bool:
        homeless = (other.lane.demand and not other.held.total() for other in self.site.residents)
        return not self.lane.guests and any(homeless)

    async def run(self) -> None:
        lane = self.lane
        useful = min(self._vllm.replicas, math.ceil(lane.demand / lane.model.concurrency))
        lane.waiting = f"waiting for {self._vllm.hardware}"
        problems = await asyncio.gather(*(_Replica(self).run() for _ in range(useful)))
        if lane.demand and any(problems):
            self.site.scheduler.stop(lane, next(filter(None, problems)))


class _Replica:
    def __init__(self, service: Service) -> None:
        self._service, self._lane, self._site = service, service.lane, service.site
        self._actor: Any = None
        self._node = self._url = ""
        self._deaths, self._holds = 0, False

    async def run(self) -> str | None:
        """Returns why it gave up, if it did."""
        try:
            while self._is_needed():
                try:
                    await self._live_once()
                except _InTheWay:
                    self._free_gpus()
                    await asyncio.sleep(_LOOK_SECONDS)
            return None
        except _Surplus:
            return None
        except _Hopeless as problem:
            if self._lane.addresses:
                self._site.say(f"Warning: {self._lane.name} goes on with one replica fewer: {problem}")
            return str(problem)
        finally:
            self._free_gpus()

    async def _live_once(self) -> None:
        service, record = self._service, self._service.record
        if self._actor is None:
            await self._hold_gpus()
        record.starts += 1
        number, meter = record.starts, Meter(record, service.vllm.billed_gpus)
        try:
            cause = await self._serve(meter)
        except RayTaskError as error:
            raise _Hopeless(f"its server could not be started: {error.cause}") from None
        except RayError:
            cause = "was lost with its Ray actor or node"
            self._free_gpus()
        finally:
            self._leave_lane()
            log = without_keys(await self._stop_server())
            meter.advance()
            path = await self._site.save_log(self._lane.name, number, log)
        ending = f"The end of {path}:\n{excerpt(log)}"
        if self._actor and not service.has_served:
            raise _Hopeless(f"vLLM {cause} while starting. {ending}")
        record.deaths += 1
        self._deaths += 1
        if self._deaths >= MAX_DEATHS:
            raise _Hopeless(f"its server died {MAX_DEATHS} times in a row. The last one {cause}. {ending}")
        self._site.say(f"Warning: {self._lane.name}: its server {cause}. Its episodes go on. See {path}.")

    async def _hold_gpus(self) -> None:
        service = self._service
        while True:
            if service.must_give_way():
                raise _InTheWay
            others = {"ray.io/node-id": f"!in({','.join(service.unfit)})"} if service.unfit else None
            # No CPUs: the episodes' workers hold them all, and would wait for this server for ever.
            holder = ray.remote(GpuHolder).options(
                num_cpus=0, num_gpus=service.vllm.gpus, label_selector=others
            )
            self._actor = holder.remote(self._site.environment)
            try:
                self._node, gpu_type = await self._while_needed(self._placed())
                findings = await self._while_needed(self._actor.inspect.remote(service.vllm))
            except RayError as error:
                self._deaths += 1
                if self._deaths >= MAX_DEATHS:
                    raise _Hopeless(f"no Ray actor could start for its server: {error}") from None
            else:
                if service.accepts(self._node, *findings):
                    service.record.gpu_types = sorted({*service.record.gpu_types, gpu_type})
                    self._holds = True
                    service.held[self._node] += 1
                    return
            self._free_gpus()

    async def _placed(self) -> tuple[str, str]:
        """Waits for as long as there is a node that could serve it, and a while for one to join."""
        service, possible_at = self._service, time.monotonic()
        # A node that was pre-empted is an outage like any other.
        patience = max(service.vllm.wait_for_node, self._site.patience_s if self._deaths else 0)
        place = asyncio.ensure_future(self._actor.place.remote())
        try:
            while not (await asyncio.wait([place], timeout=_HEALTH_SECONDS))[0]:
                if (reason := service.why_no_node()) is None:
                    possible_at = time.monotonic()
                elif time.monotonic() > possible_at + patience:
                    raise _Hopeless(reason)
            node, gpu_type = place.result()
            return node, gpu_type
        finally:
            place.cancel()

    async def _serve(self, meter: Meter) -> str:
        """Returns how the server died."""
        service, lane, scheduler = self._service, self._lane, self._site.scheduler
        began = time.monotonic()
        self._url = await self._while_needed(self._actor.start.remote(service.recipe(), self._site.key))
        self._site.say(f"{lane.name}: starting vLLM on {service.vllm.hardware}.")
        while (health := await self._next_health(meter)).state == "loading":
            doing = without_keys(health.detail)[:60]
            lane.waiting = f"loading for {time.monotonic() - began:.0f} s: {doing}".rstrip(": ")
        if health.state == "dead":
            return health.detail
        lane.waiting = "trying its server"
        # Only now has a download said which commit it is.
        lack, weights_id = await self._while_needed(self._actor.inspect.remote(service.vllm))
        if not service.accepts(self._node, lack, weights_id):
            raise _Hopeless(service.unfit[self._node])
        service.record.weights_id = service.record.weights_id or weights_id
        if problem := await self._while_needed(self._site.preflight(lane, self._url)):
            if (health := await self._next_health(meter)).state == "dead":
                return health.detail
            raise _Hopeless(problem)
        meter.loaded()
        service.has_served, ready_at = True, time.monotonic()
        self._site.say(f"{lane.name}: ready at {self._url} after {ready_at - began:.0f} s.")
        lane.meters[self._url] = meter
        lane.serve_at(list(lane.meters))
        while health.state != "dead":
            # A request that failed counts against its episode only if the server is well afterwards.
            failed = [episode for episode in scheduler.awaiting(self._url) if episode.unexplained]
            if (health := await self._next_health(meter)).state == "serving":
                for episode in failed:
                    scheduler.blame(episode)
                if time.monotonic() > ready_at + _STEADY_SECONDS:
                    self._deaths = 0
        return health.detail

    async def _next_health(self, meter: Meter) -> Health:
        await self._while_needed(asyncio.sleep(_HEALTH_SECONDS))
        meter.advance()
        health: Health = await self._while_needed(self._actor.health.remote())
        return health

    def _leave_lane(self) -> None:
        lane = self._lane
        if lane.meters.get(self._url):
            self._site.scheduler.recall(self._url)
            del lane.meters[self._url]
            lane.serve_at(list(lane.meters))
            lane.throttle.failing_since = None
            lane.waiting = "waiting for its server to start again"
        self._url = ""

    async def _stop_server(self) -> str:
        """Returns its log. Whatever goes wrong, a server ends when its actor does."""
        try:
            return (
                str(await asyncio.wait_for(self._actor.stop.remote(), _STOP_SECONDS)) if self._actor else ""
            )
        except (RayError, TimeoutError):
            self._free_gpus()
            return ""

    def _free_gpus(self) -> None:
        if self._actor:
            ray.kill(self._actor)
        self._service.held[self._node] -= self._holds
        self._actor, self._holds = None, False

    async def _while_needed(self, work: Awaitable[T]) -> T:
        task = asyncio.ensure_future(work)
        try:
            while self._is_needed():
                if self._service.must_give_way():
                    raise _InTheWay
                if (await asyncio.wait([task], timeout=_LOOK_SECONDS))[0]:
                    return task.result()
            raise _Surplus
        finally:
            task.cancel()

    def _is_needed(self) -> bool:
        """Not once every episode that is left is at home on another replica."""
        lane = self._lane
        if self._service.closing or not lane.demand:
            return False
        others = {*lane.addresses} - {self._url}
        return lane.demand > len(lane.live) or any(episode.address not in others for episode in lane.live)
