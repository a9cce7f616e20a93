"""Runs as DuckDB relations. Each metric is one query in `analysis/metrics/`."""

from ebench.metrics.results import Results, open_runs
from ebench.metrics.summary import summary_of

__all__ = ["Results", "open_runs", "summary_of"]
