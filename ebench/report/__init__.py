"""What people read: the terminal table, `summary.json`, `report.html` and receipts."""

import orjson

from ebench.files import write_whole
from ebench.metrics import open_runs, summary_of
from ebench.report.terminal import print_scores
from ebench.store.folder import RunFolder


def conclude(folder: RunFolder) -> None:
    """Ends a launch, whole or not: writes `summary.json` and prints the table."""
    summary = summary_of(open_runs(folder.path))
    write_whole(folder.path / "summary.json", orjson.dumps(summary, option=orjson.OPT_INDENT_2))
    print_scores(summary["groups"])
