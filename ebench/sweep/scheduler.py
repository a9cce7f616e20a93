"""Decides which episodes start and which requests go out, and records what comes back."""

import math
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ebench.endpoints.failure import Failure
from ebench.episode.turn import Usage
from ebench.store.tables import episode_row, error_row, turn_row
from ebench.store.writer import RunWriter
from ebench.sweep.budget import Budget
from ebench.sweep.lane import Episode, InFlight, Lane
from ebench.sweep.messages import Answered, Asks, Broke, Drop, Event, Failed, Graded, Permit, Played, Start
from ebench.sweep.plan import Plan
from ebench.sweep.roster import Roster
from ebench.sweep.throttle import backoff

if TYPE_CHECKING:
    from ebench.sweep.link import Link

STRIKES = 5


class Scheduler:
    def __init__(self, plan: Plan, lanes: Sequence[Lane], budget: Budget, writer: RunWriter) -> None:
        self.lanes, self.budget = lanes, budget
        self.roster = Roster(lanes)
        self.may_buy: Callable[[], bool] = lambda: True
        self._plan, self._writer = plan, writer
        self._named = {lane.name: lane for lane in lanes}
        self._attempts: dict[int, Episode] = {}
        self._started = 0

    @property
    def has_begun(self) -> bool:
        return self._started > 0

    def unrecorded_usd(self) -> float:
        """What is in flight, or bought and in no row yet."""
        return sum(
            episode.charged_usd + (episode.request.reserved_usd if episode.request else 0)
            for episode in self._attempts.values()
        )

    def dispatch(self) -> None:
        now = time.monotonic()
        for lane in self.lanes:
            if not lane.stopped:
                self._permit_requests(lane, now)
                self._start_episodes(lane, now)

    def receive(self, events: Sequence[Event]) -> None:
        for event in events:
            if episode := self._attempts.get(event.attempt):
                self._apply(episode, event)
        self.dispatch()

    def lose(self, link: "Link", cause: str) -> None:
        """A worker is gone. Its episodes go on elsewhere. Only one that died alone can be set aside."""
        self.roster.lose(link)
        alone = len(link.episodes) == 1
        for episode in list(link.episodes):
            guilty = alone and episode.losses >= STRIKES
            self._interrupt(episode, "worker_lost", cause, strikes=STRIKES * guilty)

    def blame(self, episode: Episode) -> None:
        """Its self-hosted server is well, so its failed request counts as at any endpoint."""
        failure, episode.unexplained = episode.unexplained, None
        if failure and episode.link:
            self._failed(episode, failure)

    def awaiting(self, address: str) -> list[Episode]:
        """The episodes with a request there, or with a failure there that is not yet explained."""
        live = self._attempts.values()
        return [one for one in live if one.sent_to == address and (one.request or one.unexplained)]

    def recall(self, address: str) -> None:
        """A self-hosted server is gone. The episodes that awaited it go on from their last turn, with no strike."""
        for episode in self.awaiting(address):
            self._interrupt(episode, "server_lost", "Its vLLM server ended.", strikes=0)

    def stop(self, lane: Lane, reason: str) -> None:
        """Nothing more is sent. Replies in flight are still recorded, since they will be billed."""
        lane.stopped = lane.stopped or reason
        while lane.asking:
            if (episode := lane.asking.pop()[0]).link:
                self._release(episode)

    def abandon(self) -> None:
        """Gives up on what is still live, and counts the requests that may yet be billed."""
        for episode in list(self._attempts.values()):
            if episode.request or episode.charged_usd:
                self._settle(episode, None, billed=True)
                self._record_error(episode, "abandoned", "The launch stopped before the reply was recorded.")
            self._release(episode)

    def _start_episodes(self, lane: Lane, now: float) -> None:
        workers = len(self.roster.links)
        while workers and len(lane.live) < lane.window(workers) and self.may_buy():
            link = self.roster.ward_for(lane.suspects[0]) if lane.suspects else None
            if link:
                episode = lane.suspects.popleft()
            elif lane.interrupted and lane.interrupted[0].not_before <= now:
                episode = lane.interrupted.popleft()
            elif lane.fresh and self._affords_another(lane):
                cast = [self._named[name] for name in self._plan.roles(lane.fresh[0]).values()]
                if any(other.stopped for other in cast):
                    lane.fresh.popleft()  # It could not finish, so it is left for the next launch.
                    continue
                if not all(other.addresses for other in cast):
                    return
                episode = Episode(lane.fresh.popleft(), lane)
                if lane.forecast:
                    lane.forecast.started += 1
            else:
                return
            link = link or self.roster.least_busy(lane.name)
            self._started += 1
            episode.attempt, episode.link = self._started, link
            self._attempts[episode.attempt] = episode
            lane.enter(episode)
            link.episodes.add(episode)
            key = episode.key
            link.send(
                Start(episode.attempt, key, self._plan.task(key), list(episode.turns), self._plan.roles(key))
            )

    def _affords_another(self, lane: Lane) -> bool:
        if lane.forecast is None:
            return True
        active = {other.forecast: other for other in self.lanes if other.forecast and other.remaining}
        ready = [forecast for forecast, other in active.items() if other.window(len(self.roster.links))]
        return self.budget.admits(lane.forecast, active, ready)

    def _permit_requests(self, lane: Lane, now: float) -> None:
        backing_off = []
        while lane.asking and lane.addresses and lane.throttle.has_room(now) and self.may_buy():
            episode, size = lane.asking.popleft()
            if episode.link is None:
                continue
            if episode.not_before > now:
                backing_off.append((episode, size))
                continue
            likely = lane.account.request_usd(size) if lane.account else 0
            if lane.account and not self.budget.reserve(lane.account, likely, lane.throttle.in_flight):
                lane.asking.appendleft((episode, size))
                if self.budget.is_spent(likely) and not lane.throttle.in_flight:
                    lane.asking.extend(backing_off)
                    self.stop(lane, self.budget.spent_message())
                    return
                break
            episode.request = InFlight(size, likely, now)
            lane.throttle.sent(now)
            episode.sent_to = lane.address_for(episode)
            episode.link.send(Permit(episode.attempt, episode.sent_to))
            lane.start_meter(episode)
        lane.asking.extend(backing_off)

    def _apply(self, episode: Episode, event: Event) -> None:
        lane, via = episode.lane, episode.via
        match event:
            case Asks(size=size, model=model):
                episode.via = self._named[model] if model else lane
                if lane.stopped or episode.via.stopped:
                    self._release(episode)
                else:
                    episode.via.asking.append((episode, size))
            case Answered(usage=usage):
                self._settle(episode, usage, billed=True)
                via.throttle.answered(time.monotonic())
                if via.account:
                    via.account.replies += 1
            case Failed(failure=failure) if via.model.vllm:
                self._settle(episode, failure.usage, billed=False)
                episode.unexplained, episode.not_before = failure, math.inf
            case Failed(failure=failure) if failure.kind == "outage" and self.roster.is_misplaced(episode):
                self._settle(episode, failure.usage, billed=failure.maybe_billed)
                self._interrupt(episode, failure.kind, failure.message, strikes=0)
            case Failed(failure=failure):
                self._failed(episode, failure)
            case Played(turn=turn):
                turn.cost_usd, turn.gpu_seconds = episode.cost_usd, episode.gpu_seconds
                self._writer.add(
                    "turns", turn_row(episode.key, len(episode.turns), turn, episode.charged_usd)
                )
                episode.turns.append(turn)
                episode.cost_usd = episode.gpu_seconds = None
                episode.charged_usd = episode.failures = episode.strikes = episode.losses = 0
            case Graded(verdict=verdict):
                task = self._plan.task(episode.key)
                self._writer.add("episodes", episode_row(episode.key, task, episode.turns, verdict))
                lane.graded += 1
                lane.passed += verdict.passed
                if lane.forecast:
                    lane.forecast.finished(episode)
                self._release(episode, drop=False)
            case Broke(cause=cause):
                self._interrupt(episode, "crash", cause, strikes=1)

    def _settle(self, episode: Episode, usage: Usage | None, *, billed: bool) -> None:
        """Ends the request in flight, if any. Unknown usage costs null, and the budget counts the estimate."""
        request, episode.request = episode.request, None
        if request is None:
            return
        episode.via.throttle.in_flight -= 1
        episode.via.stop_meter(episode, usage)
        if account := episode.via.account:
            episode.cost_usd = account.price.cost(usage) if usage else None
            episode.charged_usd = (
                request.reserved_usd * billed if episode.cost_usd is None else episode.cost_usd
            )
            if own := episode.lane.forecast:
                # Its user's and its judge's too, since starting an episode commits the budget to all three.
                own.under_way[episode] += episode.charged_usd
            if episode.cost_usd:
                account.saw(request.size, episode.cost_usd)
            self.budget.settle(request.reserved_usd, episode.charged_usd)

    def _failed(self, episode: Episode, failure: Failure) -> None:
        lane, throttle, now = episode.via, episode.via.throttle, time.monotonic()
        sent_at = episode.request.sent_at if episode.request else now
        self._settle(episode, failure.usage, billed=failure.maybe_billed)
        throttle.failed(failure, sent_at, now)
        # While nobody gets an answer, or the endpoint only wants fewer requests, no one episode is to blame.
        blameless = failure.kind in ("rate_limit", "fatal") or (
            failure.kind == "outage" and throttle.answered_at <= episode.failed_at
        )
        if self._count_failure(episode, failure.kind, failure.message, strikes=int(not blameless)):
            self._release(episode)
        patience = self._plan.settings.patience_s
        if failure.kind == "fatal":
            self.stop(lane, failure.message)
        elif (
            throttle.failing_since is not None
            and max(now, throttle.paused_until) - throttle.failing_since > patience
        ):
            self.stop(
                lane, f"its endpoint gives no answer within {patience:g} s. The last error: {failure.message}"
            )

    def _interrupt(self, episode: Episode, kind: str, cause: str, *, strikes: int) -> None:
        room = None if self.roster.is_misplaced(episode) else episode.room
        self._settle(episode, None, billed=True)
        self._release(episode, drop=kind != "worker_lost")
        if not self._count_failure(episode, kind, cause, strikes=strikes):
            # A new object, so that what the old one asked for is not granted to it.
            again = Episode(episode.key, episode.lane, episode.turns, failures=episode.failures)
            again.strikes, again.not_before = episode.strikes, episode.not_before
            again.losses, again.room = episode.losses, room
            (episode.lane.suspects if room else episode.lane.interrupted).append(again)

    def _count_failure(self, episode: Episode, kind: str, cause: str, *, strikes: int) -> bool:
        """True if the episode is now set aside for the next launch."""
        episode.strikes += strikes
        episode.failures += 1
        episode.failed_at = time.monotonic()
        episode.not_before = episode.failed_at + backoff(min(episode.failures, STRIKES) - 1)
        if set_aside := episode.strikes >= STRIKES:
            episode.lane.set_aside[cause.strip().rpartition("\n")[2]] += 1
        self._record_error(episode, kind, cause, set_aside)
        return set_aside

    def _record_error(self, episode: Episode, kind: str, cause: str, set_aside: bool = False) -> None:
        charged, episode.charged_usd = episode.charged_usd, 0
        row = error_row(
            episode.key, len(episode.turns), kind, cause, charged_usd=charged, set_aside=set_aside
        )
        self._writer.add("errors", row)

    def _release(self, episode: Episode, *, drop: bool = True) -> None:
        link, episode.link = episode.link, None
        assert link is not None
        del self._attempts[episode.attempt]
        link.episodes.remove(episode)
        episode.lane.leave(episode)
        if drop:
            link.send(Drop(episode.attempt))
