"""Curves: how scores fall when every try must pass, and how they move over a model's variants."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from operator import itemgetter

from ebench.metrics.public import without_location
from ebench.metrics.results import Row
from ebench.report.blocks import Chart, Section
from ebench.report.board import Board
from ebench.report.numbers import percent
from ebench.report.plot import Plot, Point, curves_plot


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
        (group["label"], _curve(board, [(group, f"k={k}", rate) for k, rate in enumerate(group[column], 1)]))
        for group in board.contenders
    ]
    return curves_plot(curves, "k", [str(k + 1) for k in range(max(len(curve) for _, curve in curves))], name)


def _over_variants(board: Board, groups: list[Row]) -> Plot:
    groups = _in_order(groups)
    scores = {f"Avg@{board.k}": "avg", f"Pass^{board.k}": "pass_hat_k"}
    curves = []
    for name, column in list(scores.items())[: board.k]:
        curves.append((name, curve := _curve(board, [(group, name, group[column]) for group in groups])))
        for point, group in zip(curve, groups, strict=True):
            point.interval, point.hollow = group[f"{column}_interval"], column != "avg"
    return curves_plot(curves, "Variant", [without_location(group["variant"]) for group in groups], "Score")


def _in_order(groups: list[Row]) -> list[Row]:
    """By number where the names differ in just one, since a checkpoint may be added later. Else as first given."""
    parts = [re.split(r"(\d+(?:\.\d+)?)", group["variant"]) for group in groups]
    differing = [(at, texts) for at, texts in enumerate(zip_longest(*parts)) if len(set(texts)) > 1]
    match differing:
        case [(at, numbers)] if at % 2:
            places = list(map(float, numbers))
        case _:
            places = [group["variant_place"] for group in groups]
    return [group for _, group in sorted(zip(places, groups, strict=True), key=itemgetter(0))]


def _curve(board: Board, steps: Sequence[tuple[Row, str, float | None]]) -> list[Point]:
    colour = board.colour(steps[0][0])
    return [
        Point(x, rate, colour, f"{group['label']}, {step}: {percent(rate)}", board.link(model=group["model"]))
        for x, (group, step, rate) in enumerate(steps)
        if rate is not None
    ]
