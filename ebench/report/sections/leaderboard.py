"""The ranking, and how far it can be trusted."""

from dataclasses import replace
from functools import partial

from ebench.metrics.results import Row
from ebench.report.blocks import (
    PageCell,
    PageColumn,
    PageTable,
    Section,
    episodes_of,
    interval_column,
    model_column,
    number_column,
    rate_cell,
)
from ebench.report.board import Board
from ebench.report.caveats import is_suspicious
from ebench.report.numbers import UNKNOWN, counted, dollars, percent, points, span

_COMMON = """
SELECT *, slice AS domain FROM slice_scores WHERE facet = 'common' AND graded = planned
QUALIFY task_count = max(task_count) OVER (PARTITION BY suite, mode, slice)
ORDER BY ranked DESC, avg DESC, model
"""


def section(board: Board) -> Section:
    return Section("Leaderboard", [_ranking(board), *_on_common_tasks(board), *_differences(board)])


def _ranking(board: Board) -> PageTable:
    k, episodes = board.k, episodes_of(board)

    def score(title: str, name: str, tip: str) -> PageColumn:
        def cell(group: Row) -> PageCell:
            made = rate_cell(group[name], group[f"{name}_bounds"], episodes(group))
            made.tip = made.tip or f"95% interval: {span(group[f'{name}_interval'])}"
            return made

        return PageColumn(title, cell, tip=tip)

    def marked(title: str, name: str, outcome: str, tip: str) -> PageColumn:
        def cell(group: Row) -> PageCell:
            link, rate = board.link(model=group["model"], outcome=outcome), group[name]
            return PageCell(percent(rate), rate, link, "warning" if is_suspicious(rate) else "quiet")

        return PageColumn(title, cell, tip=tip)

    def interval(group: Row) -> PageCell:
        return replace(interval_column("avg").cell(group), mark=group["avg"], colour=board.colour(group))

    def cost(group: Row) -> PageCell:
        usd = group["cost_usd_per_task"]
        return PageCell(dollars(usd), usd, episodes(group), "front" * group["on_front"])

    over_tries = [
        score(f"Pass@{k}", "pass_at_k", f"At least one of {k} tries passes"),
        score(f"Pass^{k}", "pass_hat_k", f"All of {k} tries pass"),
    ]
    columns = [
        number_column("Rank", "rank"),
        model_column(board),
        score(f"Avg@{k}", "avg", "The share of tries that pass. It is also Pass@1."),
        PageColumn("95% interval", interval),
        PageColumn("Could rank", _rank_range, tip="The ranks that paired differences cannot rule out"),
        *(over_tries if k > 1 else []),
        PageColumn("$ per task", cost),
        number_column("$ per success", "cost_usd_per_success", dollars, episodes),
        marked("Limit stops", "limit_stop_rate", "stopped at a limit", "Episodes cut off by turns or tokens"),
        marked(
            "Unparsed", "unparsed_rate", "unparsed call", "Episodes with a call that the server left as text"
        ),
        PageColumn(
            "Graded", lambda group: PageCell(f"{group['graded']:,} of {group['planned']:,}", style="quiet")
        ),
    ]
    note = "A green cost is on the Pareto front. Click any score to see the episodes behind it."
    return PageTable("Scores", columns, board.groups, note)


def _rank_range(group: Row) -> PageCell:
    ends = group["rank_range"]
    return PageCell(" to ".join(map(str, dict.fromkeys(ends or [UNKNOWN]))), ends=ends)


def _on_common_tasks(board: Board) -> list[PageTable]:
    rows = board.rows(_COMMON)
    if not rows or all(group["task_count"] == rows[0]["task_count"] for group in board.contenders):
        return []
    episodes = episodes_of(board, tasks="completed by all")
    columns = [
        model_column(board),
        number_column(f"Avg@{board.k}", "avg", percent, episodes),
        interval_column("avg"),
        number_column(f"Pass@{board.k}", "pass_at_k", percent, episodes),
        number_column(f"Pass^{board.k}", "pass_hat_k", percent, episodes),
    ]
    return [PageTable(f"On the {counted(rows[0]['task_count'], 'task')} that all completed", columns, rows)]


def _differences(board: Board) -> list[PageTable]:
    pairs = {(row["model"], row["other"]): row for row in board.rows("FROM differences")}
    if len(board.contenders) < 2:
        return []

    def cell(other: Row, group: Row) -> PageCell:
        if (pair := pairs.get((group["model"], other["model"]))) is None:
            return PageCell("")
        side = "ahead" if pair["difference"] > 0 else "behind"
        return PageCell(
            points(pair["difference"]),
            pair["difference"],
            style=side if pair["separated"] else "quiet",
            tip=f"{points(pair['low'])} to {points(pair['high'])} on {counted(pair['task_count'], 'task')}",
        )

    others = [PageColumn(other["label"], partial(cell, other)) for other in board.contenders]
    note = (
        "The row's Avg@k less the column's, in points, on the tasks that both completed. "
        "Grey: the 95% interval includes zero, so the data cannot separate the two."
    )
    return [
        PageTable("Paired differences", [model_column(board), *others], board.contenders, note, folded=True)
    ]
