"""`ebench report`."""

from pathlib import Path
from typing import Annotated

import typer

from ebench.errors import UserError
from ebench.files import refuse_url


def report(
    runs: Annotated[
        list[Path], typer.Argument(help="One run folder, or several to merge.", show_default=False)
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            help="A folder, or an .html file. By default the run's folder, or report/ for several runs.",
            show_default=False,
        ),
    ] = None,
    public: Annotated[
        bool,
        typer.Option("--public", help="Leave out transcripts, requests, expected rows, hosts and paths."),
    ] = False,
) -> None:
    """Write report.html and summary.json, and print the scores."""
    from ebench.metrics import open_runs
    from ebench.report import report_on
    from ebench.store.folder import RunFolder

    results = open_runs(*runs, public=public)
    own = results.runs[0].folder.path if len(results.runs) == 1 else None
    out = (out or (own or Path("report")) / ("public" if public else "")).expanduser()
    refuse_url(out)
    if out.suffix.lower() in (".html", ".htm"):
        return report_on(results, out, None)
    if RunFolder(out).exists() and (public or own is None or not out.samefile(own)):
        raise UserError(f"{out} is a run folder with a report of its own. Choose another --out.")
    return report_on(results, out / "report.html", out / "summary.json")
