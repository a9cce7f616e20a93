"""Curves: how scores fall when every try must pass, and how they move over a model's variants."""

from collections import defaultdict
from collections.abc import Sequence

from ebench.metrics.results import Row
from ebench.report.blocks import Chart, Section
from ebench.report.board import Board
from ebench.report.numbers import percent
from ebench.report.plot import Line, Plot, Point, rate_axis, step_axis


def section(board: Board) -> Section:
    section = Section("Reliability")
    if any(rate is not None for group in board.contenders for rate in group["pass_hat"][1:]):
        section.blocks += [
            Chart("Pass^k: all of k tries pass", "plot.svg", _over_k(board, "pass_hat", "Pass^k")),
            Chart("Pass@k: one of k tries passes", "plot.svg", _over_k(board, "pass_at", "Pass@k")),
        ]
    return section


def variants(board: Board) -> Section:
    kin = defaultdict(list)
    for group in board.contenders:
        if group["variant_of"] and group["variant"] is not None:
            kin[group["variant_of"]].append(group)
    charts = [
        Chart(name, "plot.svg", _over_variants(board, groups)) for name, groups in kin.items() if groups[1:]
    ]
    return Section("Variants", list(charts))


def _over_k(board: Board, column: str, name: str) -> Plot:
    curves = [
        _curve(board, group["label"], [(group, f"k={k}", rate) for k, rate in enumerate(group[column], 1)])
        for group in board.contenders
    ]
    return _plot(curves, "k", [str(k + 1) for k in range(max(map(len, curves)))], name)


def _over_variants(board: Board, groups: list[Row]) -> Plot:
    groups = sorted(groups, key=lambda group: group["variant_place"])
    scores = {f"Avg@{board.k}": "avg", f"Pass^{board.k}": "pass_hat_k"}
    curves = []
    for name, column in list(scores.items())[: board.k]:
        curves.append(_curve(board, name, [(group, name, group[column]) for group in groups]))
        for point, group in zip(curves[-1], groups, strict=True):
            point.interval, point.hollow = group[f"{column}_interval"], column != "avg"
    return _plot(curves, "Variant", [group["variant"] for group in groups], "Score")


def _curve(board: Board, label: str, steps: Sequence[tuple[Row, str, float | None]]) -> list[Point]:
    colour = board.colour(steps[0][0])
    curve = [
        Point(x, rate, colour, f"{group['label']}, {step}: {percent(rate)}", board.link(model=group["model"]))
        for x, (group, step, rate) in enumerate(steps)
        if rate is not None
    ]
    curve[-1].label, curve[-1].label_at = label, (17, 0)
    return curve


def _plot(curves: list[list[Point]], x_title: str, steps: list[str], y_title: str) -> Plot:
    points = [point for curve in curves for point in curve]
    lines = [Line([(p.x, p.y) for p in curve], curve[0].colour, curve[0].hollow) for curve in curves]
    y = rate_axis(y_title, [end for point in points for end in point.interval or [point.y]])
    return Plot(step_axis(x_title, steps), y, points, lines)
