"""Writes `report.html`."""

from pathlib import Path
from typing import Any

import orjson
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ebench.files import write_whole
from ebench.metrics import Results
from ebench.metrics.results import ANALYSIS
from ebench.report import provenance
from ebench.report.answer import cards
from ebench.report.attachments import EPISODES_PER_PIECE, Attachments, remove_pieces
from ebench.report.board import boards_of
from ebench.report.caveats import caveats
from ebench.report.numbers import counted, percent
from ebench.report.plot import shortened
from ebench.report.sections import SECTIONS

_TOTALS = """
FROM (SELECT count(*) FILTER (NOT scripted) AS model_count, count(*) FILTER (scripted) AS scripted_count FROM models),
    (SELECT count(*) AS graded, max(recorded_at) AS latest FROM episodes)
"""


def write_page(results: Results, path: Path) -> None:
    folder = path.with_name(f"{path.stem}_files")
    attachments = None if results.public else Attachments(results, folder)
    data = _browser_data(results)
    if attachments:
        data["pieces"] = {
            "folder": folder.name,
            "receipts": attachments.receipt_pieces,
            "size": EPISODES_PER_PIECE,
        }
    boards = boards_of(results)
    page = (
        _templates()
        .get_template("page/report.html")
        .render(
            results=results,
            totals=results.rows(_TOTALS)[0],
            boards=[(board, [s for make in SECTIONS if (s := make(board)).blocks]) for board in boards],
            setup=provenance.section(results),
            # JSON has "<" only inside strings, where an escape means the same and cannot end the script.
            data=Markup(orjson.dumps(data).decode().replace("<", "\\u003c")),
            inline_pieces=map(Markup, attachments.take_if_small() if attachments else []),
        )
    )
    write_whole(path, page.encode())
    # Also under a public page, which must not be published with an earlier page's transcripts beside it.
    remove_pieces(folder, keep=attachments.pieces if attachments else ())


def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(ANALYSIS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"counted": counted, "percent": percent, "shortened": shortened}
    templates.globals |= {"cards": cards, "caveats": caveats, "asset": _asset}
    return templates


def _asset(name: str) -> Markup:
    return Markup((ANALYSIS / "page" / name).read_text("utf-8"))


def _browser_data(results: Results) -> dict[str, Any]:
    """Columns rather than rows, and each repeated text once, so that a large run's page stays small."""
    tasks = results.rows(_asset("tasks.sql"))
    episodes = results.sql(_asset("episodes.sql")).to_arrow_table().combine_chunks()
    columns = {}
    for name, column in zip(episodes.column_names, episodes.columns, strict=True):
        coded = column.dictionary_encode(null_encoding="encode").combine_chunks()
        columns[name] = {"values": coded.dictionary.to_pylist(), "codes": coded.indices.to_pylist()}
    labels = dict(results.sql("SELECT model, label FROM models ORDER BY label").fetchall())
    return {"tasks": tasks, "episodes": columns, "labels": labels}
