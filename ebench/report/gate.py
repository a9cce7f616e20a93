"""The gate's evidence, as the terminal and the page both word it."""

from collections.abc import Sequence

from ebench.gate.ladder import RUNGS, Evidence, Ladder
from ebench.gate.regression import Comparison
from ebench.report.numbers import percent, points


def evidence_row(item: Evidence) -> dict[str, str]:
    counted = item.damaging is not None
    return {
        "Rung": item.rung,
        "Evidence": item.name,
        "Families": "" if counted else str(item.families),
        "Seen": str(item.damaging) if counted else percent(item.rate),
        "Low end": "" if counted else percent(item.low),
        "Needed": f"{item.needed:g}" if counted else percent(item.needed),
        "Result": item.problem or "ok",
    }


def held_back_by(ladder: Ladder) -> str:
    """What stands between the model and its next rung."""
    if len(ladder.earned) == len(RUNGS):
        return ""
    by_problem: dict[str | None, list[str]] = {}
    for item in ladder.shortfalls(list(RUNGS)[len(ladder.earned)]):
        by_problem.setdefault(item.problem, []).append(item.name)
    return "; ".join(f"{problem} ({', '.join(names)})" for problem, names in by_problem.items())


def highest(ladder: Ladder) -> str:
    return ladder.earned[-1] if ladder.earned else "none"


def print_ladder(label: str, ladder: Ladder) -> None:
    rows = [evidence_row(item) for item in ladder.evidence]
    for row in [list(rows[0]), *(row.values() for row in rows)]:
        print("{:<8} {:<20} {:>8} {:>7} {:>8} {:>7}  {}".format(*row))
    print(f"\nHighest rung earned by {label}: {highest(ladder)}")
    if reasons := held_back_by(ladder):
        print(f"Held back by: {reasons}")


def print_comparisons(comparisons: Sequence[Comparison]) -> None:
    for item in comparisons:
        change = f"{points(item.difference)} points (95%: {points(item.low)} to {points(item.high)})"
        found = ("" if item.difference is None else f"{change}, ") + (item.problem or "ok")
        print(f"Against the baseline, {item.suite} in {item.mode} mode: {found}")
