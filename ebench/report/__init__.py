"""What people read: the terminal table, `summary.json`, `report.html` and receipts."""

from pathlib import Path

import orjson
from rich.console import Console

from ebench.files import write_whole
from ebench.metrics import Results, open_runs, summary_of
from ebench.report.page import write_page
from ebench.report.terminal import plain, print_scores
from ebench.store.bucket import PAGE, SUMMARY
from ebench.store.folder import RunFolder


def conclude(folder: RunFolder, *, page: bool = True) -> None:
    """Ends a launch, whole or not. One that must stop within seconds leaves out the page."""
    report_on(open_runs(folder.path), folder.path / PAGE if page else None, folder.path / SUMMARY)


def report_on(results: Results, page: Path | None, summary_file: Path | None) -> None:
    """The page comes last, since it takes longest and may be interrupted."""
    summary = summary_of(results)
    if summary_file:
        write_whole(summary_file, orjson.dumps(summary, option=orjson.OPT_INDENT_2))
    print_scores(summary["groups"])
    if page:
        write_page(results, page)
        Console(soft_wrap=True).print(plain(f"\nReport: {page}"))
