"""The cards at the top of the page: which model, at what price."""

from dataclasses import dataclass

from ebench.metrics.results import Row
from ebench.report.board import Board
from ebench.report.numbers import counted, dollars, percent, span

# A small run separates nothing, which is no reason to recommend its cheapest model.
_CLOSE_ENOUGH = 0.1


@dataclass
class Card:
    title: str
    label: str
    colour: str
    link: str
    figures: dict[str, str]
    reason: str


def cards(board: Board) -> list[Card]:
    return [_card(board, pick) for pick in board.rows("FROM picks ORDER BY place")]


def _card(board: Board, pick: Row) -> Card:
    group, top = board.by_model[pick["model"]], board.by_model[pick["top_model"]]
    score, name = ("pass_hat_k", "Pass^") if pick["pick"] == "reliable" else ("avg", "Avg@")
    figures = {f"{name}{board.k}": "≥ " * (not group["complete"]) + percent(group[score])}
    if group["cost_usd_per_task"] is not None:
        per = "success" if pick["pick"] == "thrifty" else "task"
        figures[f"per {per}"] = dollars(group[f"cost_usd_per_{per}"])
    match pick["pick"]:
        case "top":
            rivals = sum(other is not top and other["rank_range"][0] == 1 for other in board.contenders)
            title, reason = "Highest score", f"95% interval: {span(group['avg_interval'])}%."
            if rivals:
                reason += f" {rivals} other{'s' * (rivals > 1)} could rank first."
        case "reliable":
            title, reason = "Most reliable", f"Passes all {board.k} tries of a task most often."
        case "value":
            title, reason = "Best value", "No model that is known to be cheaper comes close to its score."
            if group is not top:
                gap = f"it may be up to {-100 * pick['low']:.0f} points behind"
                reason = f"The cheapest that the data cannot separate from {top['label']}: {gap}."
                if pick["low"] < -_CLOSE_ENOUGH:
                    title, reason = "Cheapest contender", f"{reason} More tasks would tell."
        case _:
            title, reason = "Cheapest success", "Fits work where a failure is caught and costs little."
    if pick["left_out"] and pick["pick"] != "top":
        reason += (
            f" Not compared: {counted(pick['left_out'], 'model')} with too few finished tasks in common."
        )
    return Card(title, group["label"], board.colour(group), board.link(model=group["model"]), figures, reason)
