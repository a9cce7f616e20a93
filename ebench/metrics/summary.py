"""The content of `summary.json`."""

from typing import Any

from ebench.metrics.merge import with_user
from ebench.metrics.results import Results

_GROUPS = "FROM leaderboard ORDER BY suite, mode, domain != 'all', domain, position"


def summary_of(results: Results) -> dict[str, Any]:
    groups = results.rows(_GROUPS)
    for group in groups:
        group["suite"] = group["suite"].replace(with_user(group["user"] or ""), "", 1)
        for name in ("pass_at", "pass_hat"):
            group[name] = {str(k): rate for k, rate in enumerate(group[name], start=1)}
    runs = [{"name": run.name, "id": run.manifest.id} for run in results.runs]
    return {"format": 1, "runs": runs, "groups": groups}
