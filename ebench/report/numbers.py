"""How numbers are written, in the terminal and on the page."""

from collections.abc import Sequence
from math import floor, log10

UNKNOWN = "-"


def percent(rate: float | None) -> str:
    """Never 100% for a model that failed once, nor 0% for one that passed once."""
    if rate is None:
        return UNKNOWN
    return f"{min(max(rate, 0.001), 0.999) if 0 < rate < 1 else rate:.1%}"


def span(ends: Sequence[float | None]) -> str:
    return UNKNOWN if None in ends else "-".join(percent(end).rstrip("%") for end in ends)


def dollars(amount: float | None) -> str:
    """Three significant digits, and at least cents."""
    if amount is None:
        return UNKNOWN
    return f"${amount:,.{max(2, 2 - floor(log10(amount))) if amount > 0 else 2}f}"
