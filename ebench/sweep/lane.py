"""One model's queue of episodes. Lanes share nothing but the budget, so none holds up another.

A model that plays the user or the judge has a lane too, whose slots the episodes of other lanes ask for.
"""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ebench.endpoints.failure import Failure
from ebench.endpoints.settings import ModelSettings
from ebench.episode.turn import Turn, Usage
from ebench.serving.meter import Meter
from ebench.store.tables import EpisodeKey
from ebench.sweep.backlog import Share
from ebench.sweep.budget import Account, Forecast
from ebench.sweep.throttle import Throttle

if TYPE_CHECKING:
    from ebench.sweep.link import Link

_SCRIPTED_PER_WORKER = 64


@dataclass
class InFlight:
    size: int
    reserved_usd: float
    sent_at: float


@dataclass(eq=False)
class Episode:
    """The launcher's side of an episode that has begun and is not yet graded."""

    key: EpisodeKey
    lane: "Lane"
    turns: list[Turn] = field(default_factory=list)
    attempt: int = 0
    link: "Link | None" = None
    address: str | None = None
    """Where its agent's prefix is cached."""
    sent_to: str = ""
    """The address of its latest request, which may be its user's or its judge's."""
    request: InFlight | None = None
    cost_usd: float | None = None
    gpu_seconds: float | None = None
    charged_usd: float = 0
    """These three are for a reply that has been bought and not yet recorded."""
    failures: int = 0
    strikes: int = 0
    """Both since its last turn. A strike is a failure that may be the episode's own."""
    losses: int = 0
    """Workers that have died under it since its last turn."""
    room: int | None = None
    """If it may be what killed them: the most episodes that its next worker may hold."""
    failed_at: float = 0
    not_before: float = 0
    unexplained: Failure | None = None
    """A self-hosted server's failure, until it is known whether the server died."""
    via: "Lane" = field(init=False)
    """Whose endpoint its latest request is for: its own lane's, or its user's or judge's."""

    def __post_init__(self) -> None:
        self.via = self.lane


class Lane:
    def __init__(
        self,
        name: str,
        model: ModelSettings,
        share: Share,
        begun: dict[EpisodeKey, list[Turn]],
        account: Account | None,
        forecast: Forecast | None,
    ) -> None:
        self.name, self.model, self.account, self.forecast = name, model, account, forecast
        self.throttle = Throttle(model.concurrency)
        self.fresh = deque(key for key in share.pending if key not in begun)
        self.interrupted = deque(Episode(key, self, begun.pop(key)) for key in share.pending if key in begun)
        """They go before fresh episodes, since money has been spent on them."""
        self.suspects: deque[Episode] = deque()
        """Interrupted too, and waiting for room in a ward."""
        self.live: set[Episode] = set()
        self.asking: deque[tuple[Episode, int]] = deque()
        self.addresses: list[str] = []
        self.waiting = "waiting for its endpoint"
        """What to show while it has no address."""
        self.meters: dict[str, Meter] = {}
        """By address, for a self-hosted model."""
        self.guests: Sequence[Lane] = ()
        """For a user or a judge, the lanes whose episodes it may speak in."""
        self.crowd = 1
        """Live episodes for each slot. More than one where they are often away at a user or a judge."""
        self.stopped: str | None = None
        self.planned = share.graded + len(share.pending)
        self.graded, self.passed = share.graded, share.passed
        self.set_aside: Counter[str] = Counter()
        """By cause."""
        self._pinned: Counter[str | None] = Counter()

    @property
    def remaining(self) -> int:
        waiting = len(self.fresh) + len(self.interrupted) + len(self.suspects)
        return len(self.live) + (0 if self.stopped else waiting)

    @property
    def demand(self) -> int:
        """The episodes that may yet need its endpoint."""
        return self.remaining if self.stopped else sum(lane.remaining for lane in {self, *self.guests})

    def serve_at(self, addresses: list[str]) -> None:
        """`concurrency` is for each address."""
        self.addresses = addresses
        self.throttle.resize(self.model.concurrency * max(1, len(addresses)))

    def window(self, workers: int) -> int:
        """How many episodes to keep live. A few more than the slots, so that a free slot never waits for us."""
        if self.model.scripted:
            return _SCRIPTED_PER_WORKER * workers
        slots = int(self.throttle.limit)
        return slots * self.crowd + slots // 8 + 1 if self.addresses else 0

    def address_for(self, episode: Episode) -> str:
        """An episode stays where its prefix is cached. A new one goes to the least loaded address."""
        if episode.lane is not self:
            return self.addresses[episode.attempt % len(self.addresses)]
        if episode.address is None or episode.address not in self.addresses:
            self._unpin(episode)
            episode.address = min(self.addresses, key=self._pinned.__getitem__)
            self._pinned[episode.address] += 1
        return episode.address

    def start_meter(self, episode: Episode) -> None:
        if meter := self.meters.get(episode.sent_to):
            meter.begin(episode)

    def stop_meter(self, episode: Episode, usage: Usage | None) -> None:
        """GPU time is a turn's cost, but is never charged to the budget."""
        if self.model.vllm and (meter := self.meters.get(episode.sent_to)):
            episode.gpu_seconds = meter.end(episode, usage)
            episode.cost_usd = self.model.vllm.cost_of(episode.gpu_seconds)

    def enter(self, episode: Episode) -> None:
        self.live.add(episode)
        if self.forecast:
            billed = (turn for turn in episode.turns if turn.gpu_seconds is None)
            self.forecast.under_way[episode] = sum(turn.cost_usd or 0 for turn in billed)

    def leave(self, episode: Episode) -> None:
        self.live.remove(episode)
        self._unpin(episode)
        if self.forecast:
            del self.forecast.under_way[episode]

    def _unpin(self, episode: Episode) -> None:
        self._pinned[episode.address] -= 1
        episode.address = None
