"""Scores by kind of mess, domain, capability and family."""

from functools import partial

from ebench.metrics.results import Row
from ebench.report.blocks import (
    Chart,
    PageCell,
    PageColumn,
    PageTable,
    Section,
    interval_column,
    model_column,
    rate_cell,
    text_column,
)
from ebench.report.board import Board
from ebench.report.numbers import counted, span

_SLICES = """
SELECT *, 'all' AS domain FROM slice_scores WHERE facet IN ('domain', 'capability', 'mess') AND slice != 'all'
ORDER BY facet DESC, list_position(['messy', 'clean_twins'], slice), slice, avg DESC, model
"""
_FAMILIES = """
SELECT model, suite, mode, slice, avg, avg_bounds, unnest(['all', split_part(slice, '/', 1)]) AS domain
FROM slice_scores WHERE facet = 'family'
ORDER BY tidy(avg(avg) OVER (PARTITION BY suite, mode, slice)), slice
"""


def section(board: Board) -> Section:
    slices = board.rows(_SLICES)
    messes, others = (
        [row for row in slices if (row["facet"] == "mess") == is_mess] for is_mess in (True, False)
    )
    blocks: list[Chart | PageTable] = []
    if messes:
        note = (
            "Messy is all kinds together. A clean twin looks like its messy task, but nothing is wrong in it."
        )
        blocks.append(_heat_map(board, messes, "kind of mess", note))
    if others:
        blocks.append(
            _heat_map(board, others, "domain and capability", "A task can need several capabilities.")
        )
        blocks.append(_with_intervals(board, slices))
    return Section("Capabilities", [*blocks, _families(board)])


def _score(board: Board, row: Row, name: str = "avg") -> PageCell:
    link = board.link(model=row["model"], **{row.get("facet", "family"): row["slice"]})
    return rate_cell(row[name], row[f"{name}_bounds"], link)


def _heat_map(board: Board, slices: list[Row], by: str, note: str) -> Chart:
    columns = list(dict.fromkeys((row["facet"], row["slice"]) for row in slices))
    cells = {}
    for row in slices:
        cell = cells[row["model"], (row["facet"], row["slice"])] = _score(board, row)
        cell.tip = f"{cell.text} on {counted(row['task_count'], 'task')}; 95%: {span(row['avg_interval'])}"
        cell.value = row["avg"]
    rows = [(group["label"], [cells.get((group["model"], key)) for key in columns]) for group in board.groups]
    title = f"Avg@{board.k} by {by}"
    return Chart(title, "heat_map.svg", {"columns": columns, "rows": rows}, note, wide=True)


def _with_intervals(board: Board, slices: list[Row]) -> PageTable:
    columns = [text_column("Tasks", "slice"), model_column(board)]
    for title, name in {"Avg@": "avg", "Pass@": "pass_at_k", "Pass^": "pass_hat_k"}.items():
        columns.append(PageColumn(f"{title}{board.k}", partial(_score, board, name=name)))
        columns.append(interval_column(name, f"{title}{board.k} interval"))
    return PageTable("The same, with Pass@k, Pass^k and intervals", columns, slices, folded=True)


def _families(board: Board) -> PageTable:
    families: dict[str, Row] = {}
    for row in board.rows(_FAMILIES):
        families.setdefault(row["slice"], {"family": row["slice"], "scores": {}})["scores"][row["model"]] = (
            row
        )

    def cell(model: str, family: Row) -> PageCell:
        return _score(board, family["scores"][model]) if model in family["scores"] else PageCell("")

    columns = [
        text_column("Family", "family", lambda row: board.link(family=row["family"])),
        *(PageColumn(group["label"], partial(cell, group["model"])) for group in board.groups),
    ]
    return PageTable(f"Avg@{board.k} by family, hardest first", columns, list(families.values()), folded=True)
