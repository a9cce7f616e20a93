"""The leaderboard in the terminal. It fits 80 columns."""

import re
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ebench.metrics.results import Row
from ebench.report.caveats import caveats, is_suspicious
from ebench.report.numbers import UNKNOWN, counted, dollars, percent, span


def plain(text: str, style: str = "") -> Text:
    """Text from users, models and servers must not act as markup or drive the terminal."""
    return Text(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text), style)


def print_scores(groups: Sequence[Row]) -> None:
    console = Console(highlight=False)
    overall = [group for group in groups if group["domain"] == "all"]
    for (suite, user, mode), rows in groupby(overall, itemgetter("suite", "user", "mode")):
        board = list(rows)
        tasks = max(group["task_count"] for group in board)
        played = f", user {user}" if user else ""
        console.print(plain(f"\n{suite} suite{played}, {mode} mode: {counted(tasks, 'task')}", "bold"))
        console.print(_table(board))
        if any(group["on_front"] for group in board):
            console.print(
                plain("* On the Pareto front: no other model is as cheap and scores higher.", "dim")
            )
        for caveat in caveats(board):
            console.print(plain(f"! {caveat}", "yellow"))


def _table(board: Sequence[Row]) -> Table:
    k = board[0]["k"]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    table.add_column("Model", overflow="fold")
    titles = (f"Avg@{k}", "95% CI", f"Pass@{k}", f"Pass^{k}", "$/task", "Limits", "Unparsed")
    for title in titles:
        table.add_column(title, justify="right", no_wrap=True)
    for group in board:
        table.add_row(
            plain(group["label"]),
            _score(group, "avg"),
            span(group["avg_interval"], "-") if group["graded"] else UNKNOWN,
            _score(group, "pass_at_k"),
            _score(group, "pass_hat_k"),
            "*" * group["on_front"] + dollars(group["cost_usd_per_task"]),
            _marked(group["limit_stop_rate"]),
            _marked(group["unparsed_rate"]),
        )
    return table


def _score(group: Row, name: str) -> str:
    lower, upper = group[f"{name}_bounds"]
    if group[name] is None or lower == upper:
        return percent(group[name])
    return f"{percent(lower)}\nto {percent(upper)}"


def _marked(rate: float | None) -> Text:
    return Text(f"!{percent(rate)}", "yellow") if is_suspicious(rate) else Text(percent(rate))
