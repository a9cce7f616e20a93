"""Typed values from a column of text, as databases and spreadsheets spell them. Nothing ambiguous is guessed."""

import math
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo
from functools import lru_cache, partial
from typing import Any, Literal

_TRUTHS = dict.fromkeys(["true", "t", "yes", "y", "1"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0"], False
)
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_CLOCK = re.compile(
    r",?[ T]+(\d{1,2})(:\d\d(?::\d\d(?:\.\d+)?)?) ?(am|pm)? ?(z|utc|[+-]\d\d(?::?\d\d)?)?$", re.I
)

Reading = Callable[[str], Any]


@dataclass(frozen=True)
class Spelling:
    """What the user has said of their files. With None, a column's own values must settle it."""

    dates: Literal["dmy", "mdy"] | None = None
    decimal: Literal["point", "comma"] | None = None
    timezone: tzinfo | None = None
    """The product's, into which times that carry a zone are converted."""


class BadCell(Exception):
    def __init__(self, text: str, problem: str) -> None:
        self.text, self.problem = text, problem


def values_of(kind: type, texts: Collection[str], spelling: Spelling) -> dict[str, Any]:
    """One reading must fit the whole column."""
    readings: dict[str, Reading]
    if kind is bool:
        readings, wanted = {"": lambda text: _TRUTHS[text.lower()]}, "true or false"
    elif kind in (int, float):
        obvious = all(map(str.isdecimal, texts))
        marks = [spelling.decimal] if spelling.decimal else ["point"] if obvious else ["point", "comma"]
        readings = {f"--decimal {mark}": partial(_number, kind, mark) for mark in marks}
        wanted = "a whole number of up to 18 digits" if kind is int else "a number"
    else:
        obvious = all(text[:4].isdecimal() for text in texts)
        orders = [spelling.dates] if spelling.dates else ["dmy"] if obvious else ["dmy", "mdy"]
        readings = {f"--dates {order}": partial(_moment, kind, order, spelling.timezone) for order in orders}
        wanted = "a date such as 2026-03-31" if kind is date else "a time such as 2026-03-31 14:05"
    fits = {option: _as_far_as_fits(reading, texts) for option, reading in readings.items()}
    best, *others = sorted(fits.values(), key=len, reverse=True)
    for text in texts:
        if text not in best:
            raise BadCell(text, f"is not {wanted}" + (", spelled as the rows above are" if best else ""))
    for other in (other for other in others if len(other) == len(best)):
        if text := next((text for text in texts if other[text] != best[text]), ""):
            raise BadCell(text, f"could be {best[text]} or {other[text]}. Add {' or '.join(readings)}")
    return best


def _as_far_as_fits(reading: Reading, texts: Collection[str]) -> dict[str, Any]:
    values = {}
    with suppress(ValueError, KeyError, OverflowError):
        for text in texts:
            values[text] = reading(text)
    return values


def _number(kind: type, mark: str, text: str) -> int | float:
    if kind is int and len(text) <= 18 and text.isdecimal():
        return int(text)
    text = text.replace("\u2212", "-")
    if mark == "comma":
        text = text.translate(str.maketrans(".,", ",."))
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}([,'\s]\d{3})+(\.\d*)?", text):
        text = re.sub(r"[,'\s]", "", text)
    if kind is int and (whole := re.fullmatch(r"([+-]?\d{1,19})(\.0*)?", text)):
        if (number := int(whole[1])).bit_length() <= 63:
            return number
    elif kind is float and _PLAIN_NUMBER.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    raise ValueError


def _moment(kind: type, order: str, zone: tzinfo | None, text: str) -> date:
    found = _CLOCK.search(text)
    day = _day(order, text[: found.start()] if found else text)
    moment = datetime.combine(day, _clock(*found.groups("")) if found else time())
    # Exports write a plain date as midnight in any zone.
    if moment.tzinfo and (kind is datetime or moment.time() != time()):
        if zone is None:
            advice = "Add your product's, such as --timezone Europe/Berlin or --timezone UTC"
            raise BadCell(text, f"has a time zone, and a world's times are local. {advice}")
        moment = moment.astimezone(zone).replace(tzinfo=None)
    if kind is datetime:
        return moment
    if moment.time() != time():
        raise ValueError
    return moment.date()


def _clock(hours: str, rest: str, half: str, offset: str) -> time:
    hour = int(hours)
    if half:
        if hour > 12:
            raise ValueError
        hour = hour % 12 + 12 * (half.lower() == "pm")
    return time.fromisoformat(f"{hour:02}{rest}{'Z' if offset.isalpha() else offset}")


@lru_cache(maxsize=100_000)
def _day(order: str, text: str) -> date:
    if re.fullmatch(r"\d{4}-\d\d-\d\d|\d{8}", text):
        return date.fromisoformat(text)
    words = re.sub(r"(?<=\d)(st|nd|rd|th)\b|[-/.,]", " ", text).strip()
    numeric = "%d %m %Y" if order == "dmy" else "%m %d %Y"
    for pattern in (numeric, "%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"):
        with suppress(ValueError):
            return datetime.strptime(words, pattern).date()
    raise ValueError
