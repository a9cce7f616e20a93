"""The metrics in W&B's shapes. They hold scores and counts, and no text from a world or a model."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import wandb

from ebench.metrics import Results
from ebench.metrics.merge import with_user
from ebench.metrics.results import Row

# W&B cuts a longer table without an error.
TABLE_ROWS = 10_000
_EPISODES = """
SELECT suite, mode, domain, family, task_id, trial, passed, state_ok, trajectory_ok, stop, diagnosis, near_miss,
    turns, tool_calls, input_tokens, output_tokens, cost_usd, seconds
FROM episodes WHERE model = $model ORDER BY episode
"""


def flat_scores(groups: Sequence[Row]) -> dict[str, Any]:
    """Every number of `summary.json`, named like `core/base/all/avg` and `core/base/all/pass_hat_3`."""
    return {
        f"{_suite_of(group)}/{group['mode']}/{group['domain']}/{name}": number
        for group in groups
        for name, number in _numbers(group)
    }


def _numbers(group: Row) -> Iterator[tuple[str, Any]]:
    """A null is sent too, or W&B would keep the number that an earlier launch sent."""
    for name, value in group.items():
        if isinstance(value, dict):
            yield from ((f"{name}_{k}", rate) for k, rate in value.items())
        elif name.endswith(("_interval", "_bounds", "_range")):
            yield from zip((f"{name}_low", f"{name}_high"), value or (None, None), strict=True)
        elif not isinstance(value, str | list) and name not in ("user", "variant", "variant_of"):
            yield name, value


def _suite_of(group: Row) -> str:
    """Two users' scores must not share a name."""
    return str(group["suite"]) + with_user(group["user"] or "")


def pareto_charts(groups: Sequence[Row]) -> dict[str, Any]:
    """Unpriced models are left out, never drawn at $0. With no prices at all, the axis is tool calls."""
    charts = {}
    ranked = (group for group in groups if group["domain"] == "all" and group["rank"])
    for (suite, mode), board in groupby(ranked, lambda group: (_suite_of(group), group["mode"])):
        models = list(board)
        priced = [group for group in models if group["cost_usd_per_task"] is not None]
        axis = "cost_usd_per_task" if priced else "calls_per_task"
        columns: list[Any] = ["label", axis, "avg", "on_front"]
        table = wandb.Table(columns, [[group[name] for name in columns] for group in priced or models])
        charts[f"pareto/{suite}/{mode}"] = wandb.plot.scatter(table, axis, "avg", f"{suite}, {mode} mode")
    return charts


def episode_tables(results: Results, model: str) -> dict[str, Any]:
    episodes = results.sql(_EPISODES, model=model)
    columns: list[Any] = episodes.columns
    rows = [list(row) for row in episodes.fetchall()]
    return {
        f"episodes_{start // TABLE_ROWS + 1}" if start else "episodes": wandb.Table(
            columns, rows[start : start + TABLE_ROWS]
        )
        for start in range(0, len(rows), TABLE_ROWS)
    }
