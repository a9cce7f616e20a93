"""What a section of the page is made of. `analysis/page/blocks.html` draws each kind."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ebench.metrics.results import Row
from ebench.report.board import Board
from ebench.report.numbers import UNKNOWN, amount, percent, span


@dataclass(slots=True)
class PageCell:
    text: str
    value: float | None = None
    """What the CSV holds in place of the rounded text."""
    ends: Sequence[float] | None = field(default=None, kw_only=True)
    """Of a range. The CSV gives each its own column."""
    link: str | None = None
    style: str = ""
    tip: str | None = None
    colour: str | None = None
    mark: float | None = None
    """Draws the range as a bar, with a mark at this rate."""


@dataclass
class PageColumn:
    title: str
    cell: Callable[[Row], PageCell]
    style: str = "number"
    tip: str | None = None


@dataclass
class PageTable:
    title: str
    columns: Sequence[PageColumn]
    rows: Sequence[Row]
    note: str = ""
    folded: bool = False

    def cells(self) -> Iterable[list[PageCell]]:
        return ([column.cell(row) for column in self.columns] for row in self.rows)


@dataclass
class Chart:
    title: str
    template: str
    """A file in `analysis/charts/`."""
    data: Any
    note: str = ""
    wide: bool = False


@dataclass
class Section:
    title: str
    blocks: list[PageTable | Chart] = field(default_factory=list)
    lead: str = ""


def text_column(title: str, name: str, link: Callable[[Row], str] | None = None) -> PageColumn:
    return PageColumn(
        title, lambda row: PageCell(str(row[name] or ""), link=link(row) if link else None), "text"
    )


def number_column(
    title: str,
    name: str,
    written: Callable[[Any], str] = amount,
    link: Callable[[Row], str] | None = None,
    tip: str | None = None,
) -> PageColumn:
    return PageColumn(
        title, lambda row: PageCell(written(row[name]), row[name], link(row) if link else None), tip=tip
    )


def interval_column(
    name: str, title: str = "95% interval", written: Callable[[Sequence[float]], str] = span
) -> PageColumn:
    """For the score with this name."""

    def cell(row: Row) -> PageCell:
        ends = row[f"{name}_interval"]
        return PageCell(UNKNOWN) if row[name] is None else PageCell(written(ends), ends=ends, style="quiet")

    return PageColumn(title, cell)


def model_column(board: Board) -> PageColumn:
    def cell(row: Row) -> PageCell:
        group = board.by_model[row["model"]]
        return PageCell(group["label"], link=board.link(model=row["model"]), colour=board.colour(group))

    return PageColumn("Model", cell, "text")


def episodes_of(board: Board, **filters: str) -> Callable[[Row], str]:
    """Links a row to its model's episodes."""
    return lambda row: board.link(model=row["model"], **filters)


def rate_cell(rate: float | None, bounds: Sequence[float], link: str) -> PageCell:
    """An incomplete score is shown as its two bounds."""
    lower, upper = bounds
    if rate is None or lower == upper:
        return PageCell(percent(rate), rate, link)
    return PageCell(
        f"{percent(lower)} to {percent(upper)}",
        ends=bounds,
        link=link,
        style="partial",
        tip="Incomplete: bounds",
    )
