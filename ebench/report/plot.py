"""Lays out a plot of rates against a cost, a count or a list of names. `analysis/charts/plot.svg` draws it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from math import ceil, dist, floor, hypot, log10

Box = tuple[float, float, float, float]

WIDTH, HEIGHT = 560, 390
LEFT, RIGHT, TOP, BOTTOM = 52, 548, 14, 344
_LETTER_WIDTH, _LINE_HEIGHT, _LONGEST_LABEL = 6.5, 13, 30
_OFFSETS = list(product((9, -9, 26, -26), range(-65, 66, 5)))


@dataclass
class Axis:
    title: str
    place: Callable[[float], float]
    ticks: dict[float, str]


@dataclass
class Point:
    x: float
    y: float
    colour: str
    tip: str
    link: str
    label: str = ""
    interval: Sequence[float] | None = None
    hollow: bool = False
    label_at: tuple[float, float] = (9, 0)
    """Where the label would best start, in pixels from the point. To the left, where it would end."""


@dataclass
class Line:
    points: Sequence[tuple[float, float]]
    colour: str
    dashed: bool = False


@dataclass
class Label:
    text: str
    box: Box
    anchor: tuple[float, float]
    colour: str
    strong: bool
    far: bool


@dataclass
class Plot:
    x: Axis
    y: Axis
    points: list[Point]
    lines: list[Line] = field(default_factory=list)
    frame = WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM

    def labels(self) -> list[Label]:
        """Each goes to the nearest free place. One with no such place is left to its point's tooltip."""
        centres = [(self.x.place(point.x), self.y.place(point.y)) for point in self.points]
        taken: list[Box] = [(x - 5, y - 5, x + 5, y + 5) for x, y in centres]
        labels = []
        for point, (x, y) in zip(self.points, centres, strict=True):
            if not (text := shortened(point.label, _LONGEST_LABEL)):
                continue
            width = len(text) * _LETTER_WIDTH
            for dx, dy in sorted(_OFFSETS, key=partial(dist, point.label_at)):
                left, top = x + dx - width * (dx < 0), y + dy - _LINE_HEIGHT / 2
                box = (left, top, left + width, top + _LINE_HEIGHT)
                inside = left > LEFT and box[2] < WIDTH and top > 0 and box[3] < BOTTOM
                if inside and not any(_overlap(box, other) for other in taken):
                    taken.append(box)
                    labels.append(
                        Label(text, box, (x, y), point.colour, not point.hollow, hypot(dx, dy) > 16)
                    )
                    break
        return labels


def curves_plot(
    curves: Sequence[tuple[str, list[Point]]], x_title: str, steps: Sequence[str], y_title: str
) -> Plot:
    """Each curve is named at its end. A point's x is its place among the steps."""
    for label, curve in curves:
        curve[-1].label, curve[-1].label_at = label, (17, 0)
    points = [point for _, curve in curves for point in curve]
    lines = [Line([(p.x, p.y) for p in curve], curve[0].colour, curve[0].hollow) for _, curve in curves]
    y = rate_axis(y_title, [end for point in points for end in point.interval or [point.y]])
    return Plot(_step_axis(x_title, steps), y, points, lines)


def _overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def shortened(text: str, length: int) -> str:
    """Names of checkpoints differ at their ends, so the middle goes."""
    half = length // 2
    return text if len(text) <= length else f"{text[: half - 1]}…{text[-half:]}"


def rate_axis(title: str, rates: Sequence[float]) -> Axis:
    low = min(8, floor(min(rates) * 10))
    high = max(low + 2, ceil(max(rates) * 10))
    ticks = {tenth / 10: f"{10 * tenth}%" for tenth in range(low, high + 1)}
    return Axis(title, lambda rate: BOTTOM + (TOP - BOTTOM) * (10 * rate - low) / (high - low), ticks)


def amount_axis(title: str, amounts: Sequence[float], unit: str = "") -> Axis:
    """Logarithmic if the amounts differ tenfold and none is zero."""
    least, most = min(amounts), max(amounts)
    if least <= 0 or most < 10 * least:
        step = next(
            step for step in _round_numbers(most / 10 or 1, most * 10 or 10) if step * 6 >= most * 1.1
        )
        end = step * (floor(most * 1.05 / step) + 1)
        ticks = [n * step for n in range(round(end / step) + 1)]
        return Axis(title, _spread(lambda x: x, -end / 40, end * 1.04), _written(ticks, unit))
    low, high = least / 1.6, most * 2.5
    ticks = _round_numbers(low, high)
    ticks = ticks if len(ticks) <= 10 else [tick for tick in ticks if f"{tick:e}"[0] == "1"]
    return Axis(f"{title} (log scale)", _spread(log10, low, high), _written(ticks, unit))


def _step_axis(title: str, names: Sequence[str]) -> Axis:
    """Evenly spaced, from 0, with room at the right for the names of the curves."""
    last, every = max(1, len(names) - 1), ceil(len(names) / 7)
    ticks = {float(n): shortened(name, 12) for n, name in enumerate(names) if n % every == 0}
    return Axis(title, _spread(lambda x: x, -0.07 * last, 1.45 * last), ticks)


def _spread(scale: Callable[[float], float], low: float, high: float) -> Callable[[float], float]:
    return lambda x: LEFT + (RIGHT - LEFT) * (scale(x) - scale(low)) / (scale(high) - scale(low))


def _round_numbers(low: float, high: float) -> list[float]:
    powers = range(floor(log10(low)), ceil(log10(high)) + 1)
    return [
        number for power in powers for digit in (1, 2, 5) if low <= (number := digit * 10.0**power) <= high
    ]


def _written(ticks: Sequence[float], unit: str) -> dict[float, str]:
    return {tick: unit + f"{tick:,.9f}".rstrip("0").rstrip(".") for tick in ticks}
