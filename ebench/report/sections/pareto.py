"""Cost against score."""

from ebench.metrics.results import Row
from ebench.report.blocks import Chart, Section
from ebench.report.board import BASELINE_COLOUR, Board
from ebench.report.numbers import amount, dollars, percent
from ebench.report.plot import Line, Plot, Point, amount_axis, rate_axis


def section(board: Board) -> Section:
    if not board.contenders:
        return Section("Price")
    by_cost = any(group["cost_usd_per_task"] is not None for group in board.contenders)
    lead = "Filled points are on the Pareto front: no model does better for less. Whiskers are 95% intervals."
    if not by_cost:
        lead = f"No model here has a known cost, so tool calls stand in for it. {lead}"
    section = Section("Price", [_chart(board, "avg", "avg", f"Avg@{board.k}", by_cost)], lead)
    if board.k > 1:
        section.blocks.append(_chart(board, "pass_hat", "pass_hat_k", f"Pass^{board.k}", by_cost))
    return section


def _chart(board: Board, score: str, column: str, name: str, by_cost: bool) -> Chart:
    axis, spent = ("cost", "cost_usd_per_task") if by_cost else ("calls", "calls_per_task")
    fronts = {r["model"]: r for r in board.rows("FROM pareto") if (r["score"], r["axis"]) == (score, axis)}
    drawn = [group | fronts[group["model"]] for group in board.contenders if group["model"] in fronts]

    def point(group: Row) -> Point:
        price = dollars(group[spent]) if by_cost else f"{amount(group[spent])} calls"
        bound = "" if group["complete"] else "at least "
        return Point(
            group[spent],
            group[column],
            board.colour(group),
            f"{group['label']}: {bound}{percent(group[column])} at {price} a task",
            board.link(model=group["model"]),
            group["label"] + " (incomplete)" * (not group["complete"]),
            group[f"{column}_interval"],
            hollow=not group["on_front"],
            # Nothing lies above and to the left of the front.
            label_at=(-9, -10) if group["on_front"] else (9, 0),
        )

    points = sorted(map(point, drawn), key=lambda point: point.hollow)
    x = amount_axis(
        "USD per task" if by_cost else "Tool calls per task", [p.x for p in points], "$" * by_cost
    )
    y = rate_axis(name, [end for group in drawn for end in group[f"{column}_interval"]])
    front = Line(sorted((p.x, p.y) for p in points if not p.hollow), BASELINE_COLOUR, dashed=True)
    hopeful = sorted(
        (group for group in drawn if group["chance"] >= 0.01), key=lambda group: -group["chance"]
    )
    chances = "; ".join(f"{group['label']}: {group['chance']:.0%}" for group in hopeful)
    note = f"Chance of being on the front if the task families were drawn again. {chances}."
    if unpriced := [
        f"{g['label']} ({percent(g[column])})" for g in board.contenders if g["model"] not in fronts
    ]:
        note = f"Not drawn, because their cost is unknown: {', '.join(unpriced)}.\n{note}"
    title = f"{name} against {'cost' if by_cost else 'tool calls'}"
    return Chart(title, "plot.svg", Plot(x, y, points, [front]), note)
