"""Prices every turn from one table, whatever the prices were when the turn was recorded."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import duckdb
import pyarrow as pa

from ebench.endpoints.pricing import Price, price_of
from ebench.endpoints.settings import ModelSettings
from ebench.episode.turn import Usage
from ebench.metrics.merge import Run

_REPLIES = f"""
SELECT episode, model, {", ".join(f"coalesce(t.{field.name}, 0)" for field in fields(Usage))}
FROM stored_turns t JOIN graded_episodes USING (model, suite, mode, domain, task_id, trial)
WHERE speaker = 'agent' AND finish != 'context' AND t.input_tokens IS NOT NULL AND list_contains($priced, model)
"""
_COSTS = pa.schema({"episode": pa.int64(), "cost_usd": pa.float64()})


def recorded_as_gpu_time(settings: dict[str, Any]) -> bool:
    return settings.get("vllm") is not None


def prices_of(runs: Sequence[Run]) -> dict[str, Price]:
    """Where several runs price one model, the last of them counts."""
    latest: dict[tuple[str, Any], Price | None] = {}
    sources = {}
    for run in runs:
        for stored, name in run.models.items():
            settings = run.manifest.models[stored].settings
            if not settings.get("scripted") and not recorded_as_gpu_time(settings):
                source = sources[name] = stored, settings.get("id")
                latest[source] = price_of(ModelSettings(**settings)) or latest.get(source)
    return {name: price for name, source in sources.items() if (price := latest[source])}


def turn_costs(database: duckdb.DuckDBPyConnection, prices: dict[str, Price]) -> pa.Table:
    """One row for each reply that has both usage and a price. A price can depend on the turn's length."""
    batches = []
    if prices:
        for batch in database.sql(_REPLIES, params={"priced": list(prices)}).to_arrow_reader(100_000):
            episodes, models, *tokens = batch.columns
            usages = map(Usage, *(column.to_pylist() for column in tokens))
            costs = [prices[m].cost(usage) for m, usage in zip(models.to_pylist(), usages, strict=True)]
            batches.append(pa.record_batch([episodes, costs], schema=_COSTS))
    return pa.Table.from_batches(batches, _COSTS)
