"""How numbers are written, in the terminal and on the page."""

from collections.abc import Sequence
from math import floor, log10

UNKNOWN = "-"


def percent(rate: float | None) -> str:
    """Never 100% for a model that failed once, nor 0% for one that passed once."""
    if rate is None:
        return UNKNOWN
    return f"{min(max(rate, 0.001), 0.999) if 0 < rate < 1 else rate:.1%}"


def span(ends: Sequence[float], between: str = " to ") -> str:
    return between.join(percent(end).rstrip("%") for end in ends)


def points(difference: float | None) -> str:
    """A difference between two rates, in percentage points."""
    if difference is None:
        return UNKNOWN
    return f"{100 * difference:+.1f}" if difference else "0.0"


def amount(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return f"{value:,.0f}" if isinstance(value, int) or value >= 100 else f"{value:.1f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def dollars(usd: float | None) -> str:
    """Three significant digits, and at least cents."""
    if usd is None:
        return UNKNOWN
    return f"${usd:,.{max(2, 2 - floor(log10(usd))) if usd > 0 else 2}f}"
