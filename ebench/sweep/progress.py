"""Live bars on a terminal, and a plain line now and then anywhere else."""

import time
from collections.abc import Sequence
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from ebench.sweep.lane import Lane

_SECONDS_BETWEEN_LINES = 10


class Display:
    def __init__(self, lanes: Sequence[Lane]) -> None:
        self._lanes = lanes
        self._console = Console(markup=False, highlight=False, soft_wrap=True)
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=24),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.fields[status]}", markup=False),
            console=self._console,
            auto_refresh=False,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._rows = [
            self._bars.add_task(lane.name, total=lane.planned, completed=lane.graded, status="")
            for lane in lanes
        ]
        self._shown_at = time.monotonic()

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._console.is_terminal:
            self._bars.stop()

    def say(self, line: str) -> None:
        self._console.print(line)

    def refresh(self) -> None:
        now = time.monotonic()
        if now - self._shown_at < (0.25 if self._console.is_terminal else _SECONDS_BETWEEN_LINES):
            return
        self._shown_at = now
        if self._console.is_terminal:
            for row, lane in zip(self._rows, self._lanes, strict=True):
                self._bars.update(row, completed=lane.graded, status=_status(lane, now))
            self._bars.refresh()
        else:
            busy = [lane for lane in self._lanes if lane.remaining or lane.asking]
            self.say(
                "; ".join(f"{lane.name} {lane.graded}/{lane.planned} {_status(lane, now)}" for lane in busy)
            )


def _status(lane: Lane, now: float) -> str:
    parts = [f"{lane.passed / lane.graded:.0%} passed"] if lane.graded else []
    if lane.forecast:
        parts.append(f"${lane.forecast.spent_usd:,.2f}")
    if lane.set_aside:
        parts.append(f"{lane.set_aside.total()} set aside")
    if lane.stopped:
        parts.append("stopped")
    elif (lane.remaining or lane.asking) and not lane.model.scripted:
        throttle = lane.throttle
        if not lane.addresses:
            parts.append(lane.waiting)
        elif throttle.paused_until > now:
            parts.append(f"endpoint failing, next try in {throttle.paused_until - now:.0f} s")
        else:
            parts.append(f"{throttle.in_flight}/{throttle.limit:.0f} in flight")
    return ", ".join(parts)
