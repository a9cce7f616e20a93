"""How many requests an endpoint gets at once, and when it gets none."""

import random

from ebench.endpoints.failure import Failure

_LONGEST_BACKOFF = 30.0
_FAILURES_BEFORE_PROBING = 3


def backoff(failures: int) -> float:
    """Seconds to wait, with jitter so that waiting episodes don't all come back together."""
    return min(_LONGEST_BACKOFF, 0.25 * 2.0 ** min(failures, 16)) * random.uniform(0.5, 1)


class Throttle:
    def __init__(self, ceiling: int) -> None:
        self.ceiling = ceiling
        self.limit = float(ceiling)
        self.in_flight = 0
        self.paused_until = 0.0
        self.answered_at = 0.0
        self.failing_since: float | None = None
        self._streak = 0
        self._failed_probes = 0
        self._cut_at = -1.0
        self._sent_at = 0.0
        self._is_down = False

    def resize(self, ceiling: int) -> None:
        self.limit, self.ceiling = max(1.0, self.limit * ceiling / self.ceiling), ceiling

    def has_room(self, now: float) -> bool:
        # An endpoint that only fails gets one request at a time, so that an outage uses up few retries.
        limit = 1 if self._streak >= _FAILURES_BEFORE_PROBING else int(self.limit)
        # Requests from before an outage may hang until they time out, and must not hide that it is over.
        if self._is_down and now >= self._sent_at + _LONGEST_BACKOFF:
            limit = self.ceiling
        return self.in_flight < limit and now >= self.paused_until

    def sent(self, now: float) -> None:
        self.in_flight, self._sent_at = self.in_flight + 1, now
        self.limit = max(self.limit, self.in_flight)  # A probe may go beyond it, and then keeps its slot.

    def answered(self, now: float) -> None:
        self.answered_at, self.failing_since, self._streak, self._failed_probes = now, None, 0, 0
        self._is_down = False
        self.limit = min(self.ceiling, self.limit + max(1 / self.limit, 0.05))

    def failed(self, failure: Failure, sent_at: float, now: float) -> None:
        if failure.kind in ("filtered", "unusable"):
            return
        if failure.kind not in ("rate_limit", "outage"):
            self.limit = max(1.0, self.limit - 1 if self._streak < _FAILURES_BEFORE_PROBING else self.limit)
        elif sent_at > self._cut_at and self.answered_at >= self._cut_at:
            # One cut for a whole burst of refusals, and none while the endpoint is simply down.
            self.limit, self._cut_at = max(1.0, self.limit * 0.6), now
        if self.failing_since is None:
            self.failing_since = now
        self._streak += 1
        self._is_down = failure.kind == "outage"
        wait = failure.retry_after or 0.0
        if self._streak >= _FAILURES_BEFORE_PROBING and not self.in_flight:
            self._failed_probes += 1
            wait = max(wait, backoff(self._failed_probes))
        self.paused_until = max(self.paused_until, now + wait)
