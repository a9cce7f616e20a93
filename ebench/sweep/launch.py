"""One launch of a sweep, from a checked plan to rows on disk."""

import asyncio
import math
import signal
import time

from ebench.endpoints.access import api_key
from ebench.endpoints.pricing import price_of
from ebench.errors import UserError
from ebench.store.writer import RunWriter
from ebench.sweep.backlog import Backlog, Share
from ebench.sweep.budget import Account, Budget, Forecast
from ebench.sweep.cluster import Cluster
from ebench.sweep.lane import Lane
from ebench.sweep.plan import Plan
from ebench.sweep.progress import Display
from ebench.sweep.quote import Quote
from ebench.sweep.saver import Saver
from ebench.sweep.scheduler import Scheduler
from ebench.sweep.shipment import Shipment
from ebench.sweep.worker import Setup

_TICK_SECONDS = 0.05
_GRACE_SECONDS = 2.0
_SLOTS_PER_WORKER = 32
_SCRIPTED_EPISODES_PER_WORKER = 300
# More than one launcher can feed.
_MOST_WORKERS = 64


class Launch:
    def __init__(self, plan: Plan, backlog: Backlog, quote: Quote, writer: RunWriter) -> None:
        self._plan, self._backlog, self._quote, self._writer = plan, backlog, quote, writer
        self._models = plan.models | plan.supporting
        self.lanes = [self._lane(name) for name in self._models]
        for lane in self.lanes:
            lane.guests = self.lanes if lane.name in plan.supporting else ()
        self.halted: str | None = None
        """Why the whole launch stopped early, if it did."""
        self._scheduler = Scheduler(
            plan, self.lanes, Budget(plan.settings.cap_usd, backlog.spent_usd), writer
        )
        self._display = Display(self.lanes)
        self._deadline = math.inf
        self._saver = Saver(writer, backlog, self._scheduler.unrecorded_usd, self.halt)
        self._signal: signal.Signals | None = None
        # A slow disk holds back requests, so that a kill can only ever lose the last moments.
        self._scheduler.may_buy = self._saver.is_keeping_up

    def run(self, cluster: Cluster) -> None:
        if not any(lane.remaining for lane in self.lanes):
            return self._saver.save_plan()
        self._catch_signals()
        try:
            environment = cluster.environment
            self._catch_signals()
            with self._display:
                asyncio.run(self._run(environment, is_local=cluster.address is None))
        except SystemExit:  # While Ray starts, its own handler has SIGTERM.
            self.halt("Stopped by SIGTERM.")
        signal.signal(signal.SIGINT, signal.default_int_handler)
        return None

    @property
    def was_signalled(self) -> bool:
        return self._signal is not None

    def _catch_signals(self) -> None:
        """SIGTERM stays caught for the rest of the process, so that one sent twice cannot cost the summary."""

        def note(number: int, _: object) -> None:
            self._signal = signal.Signals(number)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, note)

    def halt(self, reason: str) -> None:
        self.halted = self.halted or reason
        self._deadline = min(self._deadline, time.monotonic() + _GRACE_SECONDS)
        for lane in self.lanes:
            self._scheduler.stop(lane, reason)

    async def _run(self, environment: dict[str, str], *, is_local: bool) -> None:
        # Only now may Ray be imported.
        from ebench.sweep.hosting import Hosting
        from ebench.sweep.pool import Pool

        plan, scheduler = self._plan, self._scheduler
        shipments = [
            Shipment.of(ground.domain, ground.world_folder, ground.replica.hash)
            for ground in plan.grounds.values()
        ]
        modes = {cell.mode: plan.toolboxes[cell.mode] for cell in plan.cells}
        setup = Setup(
            shipments, self._models, modes, plan.settings.max_turns, plan.settings.seed, environment
        )
        keys = {name: api_key(model) for name, model in self._models.items() if not model.scripted}
        self._hosting = Hosting(
            scheduler,
            self._writer,
            environment,
            plan.settings.patience_s,
            self._preflight,
            self._display.say,
        )
        keys |= {name: self._hosting.key for name, model in self._models.items() if model.vllm}
        wanted = plan.settings.actors or min(self._workers_wanted(), _MOST_WORKERS)
        self._pool = Pool(
            scheduler, setup, keys, wanted=wanted, silence_s=plan.settings.silence_s, say=self._display.say
        )
        if is_local:
            self._pool.fit_to_cpus()
        else:
            self._pool.addresses = {name: url for name in keys if (url := self._models[name].base_url)}
        ended = asyncio.Event()
        saving = asyncio.create_task(self._saver.keep_saving(ended))
        opening = [asyncio.create_task(self._open(lane)) for lane in self.lanes if lane.demand]
        try:
            while any(lane.remaining for lane in self.lanes) and time.monotonic() < self._deadline:
                await asyncio.sleep(_TICK_SECONDS)
                for task in (saving, *opening):
                    if task.done():
                        task.result()
                if self._signal:
                    self.halt(f"Stopped by {self._signal.name}.")
                if not self.halted:
                    self._pool.tend()
                scheduler.dispatch()
                self._display.refresh()
        except UserError as error:
            if not scheduler.has_begun:
                raise
            self.halt(str(error))
        finally:
            for task in opening:
                task.cancel()
            scheduler.abandon()
            ended.set()
            await asyncio.gather(saving, self._pool.close(), self._hosting.close())

    async def _open(self, lane: Lane) -> None:
        """A model's episodes start once its endpoint has passed the preflight."""
        if lane.model.scripted:
            return self._saver.save_plan()
        if lane.model.vllm:
            reason = await self._hosting.why_unfit(lane)
            return self._turn_away(lane, reason) if reason else await self._hosting.serve(lane)
        assert lane.model.base_url is not None
        if lane.account and self._scheduler.budget.is_spent(lane.account.request_usd(0)):
            return self._scheduler.stop(lane, self._scheduler.budget.spent_message())
        if error := await self._preflight(lane, lane.model.base_url):
            return self._scheduler.stop(lane, error)
        return lane.serve_at([lane.model.base_url])

    async def _preflight(self, lane: Lane, base_url: str) -> str | None:
        """Returns why the model cannot run there."""
        is_agent = self._plan.models.get(lane.name) == lane.model
        longest = self._quote.estimator.longest_tokens if is_agent else 0
        tried = await self._pool.ask_any("preflight", lane.name, base_url, longest, is_agent)
        for warning in tried.warnings:
            self._display.say(f"Warning: {lane.name}: {warning}")
        if lane.account and tried.usage:
            cost = lane.account.price.cost(tried.usage)
            self._scheduler.budget.settle(0, cost)
            self._backlog.manifest.preflight_usd += cost
        if not tried.error or self._saver.has_saved_plan:
            self._saver.save_plan()
        return tried.error and str(tried.error)

    def _turn_away(self, lane: Lane, reason: str) -> None:
        """Only its nodes can tell that a cluster cannot serve a model. One that nobody asked for is skipped."""
        self._scheduler.stop(lane, reason)
        manifest = self._backlog.manifest
        if (
            "model" in self._plan.settings.named
            or lane.guests
            or lane.name in self._backlog.earlier
            or len(manifest.models) == 1
        ):
            return self._display.say(f"{lane.name} cannot run: {reason}")
        self._display.say(f'Skipped: Model "{lane.name}" cannot run here: {reason}')
        del manifest.models[lane.name]
        manifest.plan, lane.planned = [cell for cell in manifest.plan if cell.model != lane.name], 0
        return self._saver.save_plan() if self._saver.has_saved_plan else None

    def _lane(self, name: str) -> Lane:
        model, share, begun = self._models[name], self._backlog.shares.get(name, Share()), self._backlog.turns
        account, forecast, quote = None, None, self._quote
        if (name in quote.per_episode or name in quote.supporting) and (price := price_of(model)):
            account = Account(price)
        if share.pending and (name in quote.per_episode or quote.supporting):
            started = share.graded + sum(key in begun for key in share.pending)
            # Earlier launches' costs are the agent's alone, which is too little if a user or a judge is paid.
            forecast = Forecast(
                quote.most_per_episode(name), () if quote.supporting else share.costs, started
            )
        lane = Lane(name, model, share, begun, account, forecast)
        lane.crowd += bool(self._plan.supporting)
        return lane

    def _workers_wanted(self) -> int:
        return math.ceil(
            sum(
                lane.remaining / _SCRIPTED_EPISODES_PER_WORKER
                if lane.model.scripted
                else min(lane.remaining, lane.model.concurrency) / _SLOTS_PER_WORKER
                for lane in self.lanes
            )
        )
