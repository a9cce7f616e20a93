"""Keeps a run's API spend under its cap, and shares it fairly when it cannot pay for the whole grid."""

import math
from collections import deque
from collections.abc import Collection, Sequence

from ebench.endpoints.pricing import Price
from ebench.episode.turn import Usage
from ebench.sweep.estimate import BYTES_PER_TOKEN

_FIRST_OUTPUT_TOKENS = 1000
_MARGIN = 1.5


class Account:
    """One paid model's price, and what its requests have been costing."""

    def __init__(self, price: Price) -> None:
        self.price = price
        self.replies = 0
        self._recent: deque[tuple[int, float]] = deque(maxlen=50)

    def saw(self, size: int, cost: float) -> None:
        self._recent.append((size, cost))

    def request_usd(self, size: int) -> float:
        """The likely cost of a request of so many bytes."""
        if not self._recent:
            return self.price.cost(
                Usage(input_tokens=size // BYTES_PER_TOKEN, output_tokens=_FIRST_OUTPUT_TOKENS)
            )
        sizes, costs = map(sum, zip(*self._recent, strict=True))
        return float(costs * max(1 / len(self._recent), size / sizes))


class Forecast:
    """What one agent's episodes cost the budget, their user and judge included."""

    def __init__(self, prior_usd: float, costs: Sequence[float], started: int) -> None:
        self.started = started
        """How far down the common order of episodes the model is."""
        self.under_way: dict[object, float] = {}
        """What each unfinished episode has cost so far."""
        self._prior = prior_usd
        self._finished, self._finished_usd = len(costs), sum(costs)

    @property
    def spent_usd(self) -> float:
        return self._finished_usd + sum(self.under_way.values())

    def finished(self, episode: object) -> None:
        self._finished += 1
        self._finished_usd += self.under_way[episode]

    def episode_usd(self) -> float:
        """Errs high until episodes have finished: too many starts would leave some paid for and never graded."""
        known = (self._finished_usd + self._prior) / (self._finished + 1)
        # Short episodes finish first, so count the others too, as half done.
        episodes = self._finished + len(self.under_way) / 2
        return max(known, self.spent_usd / episodes if episodes else 0)

    def usd_to_reach(self, place: int) -> float:
        """To finish what is under way, and to bring the model to this place in the order."""
        each = self.episode_usd()
        to_finish = sum(max(each - spent, each / 5) for spent in self.under_way.values())
        # Forecasts run low while the long episodes are still under way.
        return _MARGIN * (to_finish + each * max(0, place - self.started))


class Budget:
    def __init__(self, cap_usd: float | None, spent_usd: float) -> None:
        self.cap_usd = math.inf if cap_usd is None else cap_usd
        self.spent_usd = spent_usd
        self._reserved_usd = 0.0

    def is_spent(self, likely_usd: float) -> bool:
        return self.spent_usd + likely_usd > self.cap_usd

    def spent_message(self) -> str:
        return (
            f"${self.spent_usd:,.2f} of the ${self.cap_usd:,.2f} budget is spent. Raise budget_usd to go on."
        )

    def reserve(self, account: Account, likely_usd: float, in_flight: int) -> bool:
        """Requests in flight hold more than their likely cost, so that together they cannot pass the cap."""
        # A forecast needs evidence: the number in flight may only triple with each round of replies.
        unproven = self.cap_usd < math.inf and in_flight > 2 * account.replies
        if unproven or self.is_spent(likely_usd + self._reserved_usd * _MARGIN):
            return False
        self._reserved_usd += likely_usd
        return True

    def settle(self, reserved_usd: float, charged_usd: float) -> None:
        self._reserved_usd = round(self._reserved_usd - reserved_usd, 12)
        self.spent_usd += charged_usd

    def admits(self, own: Forecast, active: Collection[Forecast], ready: Collection[Forecast]) -> bool:
        """A model starts an episode only if the money left can bring every other model as far.

        `ready` leaves out those that wait for an endpoint, perhaps for the very GPUs that this model holds.
        """
        if self.cap_usd == math.inf:
            return True
        if not self.is_spent(sum(other.usd_to_reach(own.started + 1) for other in active)):
            return True
        # What remains goes, one episode at a time, to the model that is furthest behind.
        idle = not any(other.under_way for other in active)
        return idle and all(own.started <= other.started for other in ready)
