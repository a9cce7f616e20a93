"""Why episodes failed."""

from ebench.metrics.results import Row
from ebench.report.blocks import (
    Chart,
    PageCell,
    PageTable,
    Section,
    episodes_of,
    model_column,
    number_column,
    text_column,
)
from ebench.report.board import Board
from ebench.report.numbers import percent

# Blue is work left undone, and red is a change that nobody asked for.
DIAGNOSES = {
    "nothing done": "#1e3a8a",
    "missing rows": "#60a5fa",
    "wrong rows": "#f59e0b",
    "extra rows": "#dc2626",
    "several kinds": "#9333ea",
    "hit a limit": "#64748b",
    "tried to write": "#be185d",
    "wrong answer": "#0d9488",
    "wrong report": "#65a30d",
    "broke a rubric": "#92400e",
}
_NEAR_MISSES = """
SELECT * REPLACE (unnest(['all', domain]) AS domain, domain || '/' || family AS family)
FROM near_misses ORDER BY failed DESC, family, near_miss
"""
_SUSPECTS = """
SELECT * REPLACE (unnest(['all', domain]) AS domain)
FROM suspects JOIN (SELECT DISTINCT suite, mode FROM plan) USING (suite) ORDER BY task_id
"""


def section(board: Board) -> Section:
    graded = [group for group in board.groups if group["graded"]]
    blocks = [*_breakdown(board, graded), _checks(board, graded), _suspects(board), _near_misses(board)]
    return Section("Failures", [block for block in blocks if isinstance(block, Chart) or block.rows])


def _breakdown(board: Board, graded: list[Row]) -> list[Chart | PageTable]:
    counts = {(row["model"], row["diagnosis"]): row["failed"] for row in board.rows("FROM failures")}
    if not counts:
        return []

    def bar(group: Row) -> list[PageCell]:
        return [
            PageCell(
                f"{diagnosis}: {failed:,} of {group['graded']:,} episodes",
                failed / group["graded"],
                board.link(model=group["model"], outcome=diagnosis),
                colour=colour,
            )
            for diagnosis, colour in DIAGNOSES.items()
            if (failed := counts.get((group["model"], diagnosis)))
        ]

    found = {diagnosis for _, diagnosis in counts}
    data = {
        "legend": {name: colour for name, colour in DIAGNOSES.items() if name in found},
        "rows": [(group["label"], bar(group)) for group in graded],
    }
    return [Chart("Failed episodes, as a share of those graded", "bars.svg", data, wide=True)]


def _checks(board: Board, graded: list[Row]) -> PageTable:
    silent = episodes_of(board, outcome="silent failure")
    columns = [
        model_column(board),
        number_column("Passed", "passed_rate", percent, episodes_of(board, outcome="passed")),
        number_column("Correct state", "state_ok_rate", percent, episodes_of(board)),
        number_column(
            "Valid trajectory", "trajectory_ok_rate", percent, episodes_of(board, outcome="invalid call")
        ),
        number_column("Silent failures", "silent_rate", percent, silent),
        number_column("Failures that were silent", "silent_share_of_failures", percent, silent),
    ]
    note = "A silent failure made only valid calls, ended by itself and left the wrong state. No log would show it."
    return PageTable("The checks apart", columns, graded, note)


def _suspects(board: Board) -> PageTable:
    columns = [
        text_column("Task", "task_id", lambda row: board.link(task=row["task_id"])),
        text_column("Diagnosis", "diagnosis"),
        text_column("Near miss", "near_miss"),
        number_column("Models", "model_count"),
        number_column("Episodes alike", "failed"),
    ]
    note = "No model passed these, and all left the same change. Read them: the task may be what is wrong."
    rows = board.rows(_SUSPECTS)
    return PageTable(f"Suspect tasks ({len(rows)})", columns, rows, note, folded=len(rows) > 10)


def _near_misses(board: Board) -> PageTable:
    def episodes(row: Row) -> str:
        return board.link(family=row["family"], near_miss=row["near_miss"])

    columns = [
        text_column("Mistake", "near_miss", episodes),
        text_column("Family", "family"),
        number_column("Episodes", "failed", link=episodes),
        number_column("Models", "model_count"),
    ]
    note = "These failures left exactly the change that a known mistake leaves."
    rows = board.rows(_NEAR_MISSES)
    return PageTable(f"Named near misses ({len(rows)})", columns, rows, note, folded=len(rows) > 10)
