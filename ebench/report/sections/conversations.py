"""Conversations: how each request went, success against the number of services, and the diagnostics."""

from collections import defaultdict

from ebench.metrics.results import Row
from ebench.report.blocks import (
    Chart,
    PageCell,
    PageColumn,
    PageTable,
    Section,
    model_column,
    number_column,
    rate_cell,
)
from ebench.report.board import Board
from ebench.report.numbers import amount, counted, dollars, percent
from ebench.report.plot import Point, curves_plot

_KINDS = {"task": "Tasks", "question": "Questions", "clarify": "Needs a question", "chat": "Small talk"}
_DIAGNOSTICS = {
    f"{what.title()} {score}": f"{what}_{score.lower()}"
    for what in ("tool", "parameter")
    for score in ("precision", "recall", "F1")
} | {"Output match": "output_match", "T1 pass": "t1_pass_rate"}


def section(board: Board) -> Section:
    scores = {row["model"]: row for row in board.rows("FROM conversation_scores")}
    if not (rows := [scores[group["model"]] for group in board.groups if group["model"] in scores]):
        return Section("Conversations")
    user = board.groups[0]["user"]
    lead = "The user was scripted." if user == "scripted" else f"The user was played by {user}."
    diagnostics = PageTable(
        "Calls against the reference",
        [model_column(board), *(number_column(title, name, percent) for title, name in _DIAGNOSTICS.items())],
        rows,
        "T1-Bench's measures. They never decide a pass: another route can be right, and T1 pass ignores extra writes.",
        folded=True,
    )
    blocks = [_requests(board, rows), *_services(board), *_supporting(board, rows), diagnostics]
    return Section("Conversations", blocks, lead)


def _requests(board: Board, rows: list[Row]) -> PageTable:
    rates = {(row["model"], row["part"]): row["rate"] for row in board.rows("FROM request_scores")}
    parts = {part for _, part in rates}
    titles = {kind: title for kind, title in _KINDS.items() if kind in parts}
    titles |= {place: f"Request {place}" for place in sorted(filter(str.isdecimal, parts), key=int)}
    columns = [
        number_column("Whole conversation", "conversation_rate", percent),
        number_column("Per request", "request_rate", percent),
        *(number_column(title, part, percent) for part, title in titles.items()),
        number_column(
            "Fewest turns", "fewest_turns_rate", percent, tip="Passed in no more turns than the reference"
        ),
        number_column("Progress", "progress", percent, tip="The share of a request's rows that are right"),
        number_column("Broke a rubric", "broken_rubric_rate", percent),
    ]
    wide = [row | {part: rates.get((row["model"], part)) for part in titles} for row in rows]
    return PageTable("Requests passed", [model_column(board), *columns], wide, "Over the graded episodes.")


def _services(board: Board) -> list[Chart | PageTable]:
    by_model: dict[str, dict[int, Row]] = defaultdict(dict)
    for row in board.rows("FROM service_scores ORDER BY service_count"):
        by_model[row["model"]][row["service_count"]] = row
    counts = sorted({count for own in by_model.values() for count in own})
    if len(counts) < 2:
        return []

    def column(count: int) -> PageColumn:
        def cell(group: Row) -> PageCell:
            if (row := by_model[group["model"]].get(count)) is None:
                return PageCell("")
            made = rate_cell(row["rate"], (row["rate"], row["upper_bound"]), board.link(model=row["model"]))
            made.tip = made.tip or counted(row["task_count"], "task")
            return made

        return PageColumn(str(count), cell)

    title = f"Avg@{board.k} by the number of services"
    curves = [
        (group["label"], _curve(board, group, own, counts))
        for group in board.contenders
        if (own := by_model[group["model"]])
    ]
    table = PageTable(
        f"{title}, as a table", [model_column(board), *map(column, counts)], board.groups, folded=True
    )
    if not curves:
        return [table]
    return [
        Chart(title, "plot.svg", curves_plot(curves, "Services", list(map(str, counts)), f"Avg@{board.k}")),
        table,
    ]


def _curve(board: Board, group: Row, rows: dict[int, Row], counts: list[int]) -> list[Point]:
    colour, link = board.colour(group), board.link(model=group["model"])
    return [
        Point(counts.index(n), row["rate"], colour, f"{group['label']}, {n}: {percent(row['rate'])}", link)
        for n, row in rows.items()
    ]


def _supporting(board: Board, rows: list[Row]) -> list[PageTable]:
    columns = []
    if any(row["user_fault_rate"] is not None for row in rows):
        columns += [
            number_column("User faults", "user_fault_rate", percent, tip="Of the simulator's messages"),
            *(
                number_column(kind.title(), f"{kind}_rate", percent)
                for kind in ("leaked", "dropped", "invented")
            ),
            number_column("User $ per task", "user_cost_usd_per_task", dollars),
        ]
    if any(row["judge_fault_rate"] is not None for row in rows):
        columns += [
            *(
                number_column(f"{name.title()}, 1 to 5", name, amount)
                for name in ("helpfulness", "coherence")
            ),
            number_column("Judge faults", "judge_fault_rate", percent, tip="Replies with no usable verdict"),
            number_column("Judge $ per task", "judge_cost_usd_per_task", dollars),
        ]
    note = "Their faults never count against the agent, and their cost, as it was recorded, is not in the agent's."
    return (
        [PageTable("Simulated user and judge", [model_column(board), *columns], rows, note)]
        if columns
        else []
    )
