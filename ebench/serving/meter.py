"""One server's GPU time. Each busy moment is shared equally among the requests then in flight."""

import time
from collections.abc import Callable, Hashable

from ebench.episode.turn import Usage
from ebench.serving.record import ServingRecord


class Meter:
    def __init__(self, record: ServingRecord, gpus: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._record, self._gpus, self._clock = record, gpus, clock
        self._loading, self._read_at = True, clock()
        self._each = 0.0
        """The GPU-seconds of a request that had been in flight from the first."""
        self._began: dict[Hashable, float] = {}

    def advance(self) -> None:
        now = self._clock()
        used, self._read_at = (now - self._read_at) * self._gpus, now
        if self._began:
            self._record.busy_gpu_seconds += used
            self._each += used / len(self._began)
        elif self._loading:
            self._record.loading_gpu_seconds += used
        else:
            self._record.idle_gpu_seconds += used

    def loaded(self) -> None:
        self.advance()
        self._loading = False

    def begin(self, request: Hashable) -> None:
        self.advance()
        self._began[request] = self._each

    def end(self, request: Hashable, usage: Usage | None) -> float:
        """The request's GPU-seconds."""
        self.advance()
        if usage:
            self._record.input_tokens += usage.input_tokens
            self._record.cached_tokens += usage.cached_tokens
            self._record.output_tokens += usage.output_tokens
        return self._each - self._began.pop(request)
