"""How well the judge's scores agree with ratings in a CSV file."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import StatisticsError, correlation, fmean
from typing import NamedTuple

from ebench.errors import UserError
from ebench.metrics.results import Results, Row

_SCORES = ("helpfulness", "coherence")
_NARROWING = ("model", "trial", "mode", "user")
_JUDGED = f"SELECT episode, task_id, {', '.join([*_NARROWING, *_SCORES])} FROM episodes WHERE helpfulness IS NOT NULL"


class Agreement(NamedTuple):
    name: str
    rho: float | None
    episodes: int


def agreement_with(results: Results, path: Path) -> list[Agreement]:
    """Several ratings of one episode are averaged."""
    by_task: dict[str, list[Row]] = defaultdict(list)
    for episode in results.rows(_JUDGED):
        by_task[episode["task_id"].casefold()].append(episode)
    if not by_task:
        raise UserError("The run has no judged episode. Judge it with `ebench judge`.")
    rated: dict[str, dict[tuple[int, int], list[float]]] = {name: defaultdict(list) for name in _SCORES}
    for place, row in _ratings(path):
        given = {name: row[name].casefold() for name in _NARROWING if row.get(name)}
        candidates = by_task[row.get("task_id", "").casefold()]
        found = [one for one in candidates if all(str(one[name]).casefold() == given[name] for name in given)]
        if len(found) != 1:
            advice = f" Tell them apart with the columns {', '.join(_NARROWING)}." if found else ""
            raise UserError(f"{place} matches {len(found) or 'no'} judged episodes.{advice}")
        for name in filter(row.get, _SCORES):
            if not re.fullmatch(r"\d+([.,]\d+)?", row[name]):
                raise UserError(f'{place}: {name} is "{row[name]:.40}", which is not a number.')
            rated[name][found[0]["episode"], found[0][name]].append(float(row[name].replace(",", ".")))
    if not any(rated.values()):
        raise UserError(f"{path} holds no rating of {' or '.join(_SCORES)}.")
    return [
        Agreement(name, spearman([judged for _, judged in own], list(map(fmean, own.values()))), len(own))
        for name, own in rated.items()
        if own
    ]


def spearman(one: Sequence[float], other: Sequence[float]) -> float | None:
    try:
        return correlation(_ranks(one), _ranks(other))
    except StatisticsError:
        return None


def _ranks(values: Sequence[float]) -> list[float]:
    """Ties share the mean of their places."""
    places = defaultdict(list)
    for place, value in enumerate(sorted(values)):
        places[value].append(place)
    ranks = {value: fmean(own) for value, own in places.items()}
    return [ranks[value] for value in values]


def _ratings(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None
    for start, line in enumerate(lines):
        for separator in ",;\t":
            header = [
                re.sub(r"[ -]", "_", name.strip().lower())
                for name in next(csv.reader([line], delimiter=separator), [])
            ]
            if "task_id" in header and len(header) > 1:
                rows = csv.reader(lines[start + 1 :], delimiter=separator)
                for cells in (cells for cells in rows if "".join(cells).strip()):
                    row = dict(zip(header, map(str.strip, cells), strict=False))
                    yield f"{path}, line {start + 1 + rows.line_num}", row
                return
    raise UserError(f"{path} has no header with task_id, and {' or '.join(_SCORES)}.")
