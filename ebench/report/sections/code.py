"""What the code tool changed."""

from ebench.metrics.results import Row
from ebench.report.blocks import (
    PageCell,
    PageColumn,
    PageTable,
    Section,
    interval_column,
    model_column,
    number_column,
    text_column,
)
from ebench.report.board import Board
from ebench.report.numbers import dollars, percent, points

_CODE_USE = """
SELECT *, [low, high] AS difference_interval, unnest(['base', 'code']) AS mode FROM code_use
ORDER BY max(code_avg) FILTER (used_code = 'any') OVER (PARTITION BY model, suite, domain) DESC, model,
    list_position(['all', 'some', 'none'], used_code)
"""


def section(board: Board) -> Section:
    if not (rows := board.rows(_CODE_USE)):
        return Section("Code")

    def link(row: Row, mode: str) -> str:
        return board.link(model=row["model"], mode=mode)

    def gain(row: Row) -> PageCell:
        style = "ahead" if row["low"] > 0 else "behind" if row["high"] < 0 else "quiet"
        return PageCell(points(row["difference"]), row["difference"], style=style)

    columns = [
        number_column("Tasks", "task_count"),
        number_column("Base", "base_avg", percent, lambda row: link(row, "base")),
        number_column("Code", "code_avg", percent, lambda row: link(row, "code")),
        PageColumn("Gain", gain, tip="Code less base, in points"),
        interval_column("difference", written=lambda ends: " to ".join(map(points, ends))),
        number_column("Base $ per task", "base_cost_usd_per_task", dollars),
        number_column("Code $ per task", "code_cost_usd_per_task", dollars),
        number_column("Base calls", "base_calls_per_task"),
        number_column("Code calls", "code_calls_per_task"),
    ]
    overall = PageTable(
        "Base against code",
        [model_column(board), *columns],
        [row for row in rows if row["used_code"] == "any"],
        "Avg@k on the tasks that a model completed in both modes.",
    )
    split = PageTable(
        "Split by the trials that used code",
        [model_column(board), text_column("Trials with code", "used_code"), *columns],
        [row for row in rows if row["used_code"] != "any"],
        "The model chose when to use code, so these rows describe its choice as much as the tool's effect.",
        folded=True,
    )
    return Section("Code", [overall, split])
