"""What each model spent."""

from ebench.report.blocks import PageTable, Section, episodes_of, model_column, number_column
from ebench.report.board import Board
from ebench.report.numbers import amount, dollars, percent

_PER_TASK = [
    ("Turns", "turns_per_task", amount),
    ("Calls", "calls_per_task", amount),
    ("Calls per turn", "calls_per_turn", amount),
    ("Input tokens", "input_tokens_per_task", amount),
    ("Cached", "cache_share", percent),
    ("Output tokens", "output_tokens_per_task", amount),
    ("Reasoning tokens", "reasoning_tokens_per_task", amount),
    ("Seconds, median", "seconds_median", amount),
    ("Seconds, 95th", "seconds_p95", amount),
    ("Cost", "cost_usd_per_task", dollars),
    ("Cost of all", "cost_usd", dollars),
]
_PER_SUCCESS = [
    ("Turns", "turns_per_success", amount),
    ("Calls", "calls_per_success", amount),
    ("Tokens", "tokens_per_success", amount),
    ("Seconds", "seconds_per_success", amount),
    ("Cost", "cost_usd_per_success", dollars),
]


def section(board: Board) -> Section:
    graded = [group for group in board.groups if group["graded"]]
    per_task, per_success = (
        [model_column(board), *(number_column(*column, episodes_of(board)) for column in columns)]
        for columns in (_PER_TASK, _PER_SUCCESS)
    )
    tables = [
        PageTable("Per task", per_task, graded, "For one try. A dash is unknown, not zero."),
        PageTable(
            "Per success", per_success, graded, "All that was spent, over the tries that passed.", folded=True
        ),
    ]
    return Section("Effort", list(tables) if graded else [])
