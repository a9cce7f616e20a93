"""How the suites differ. A suite that isn't listed, such as a user's own, works as `core` does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Suite:
    modes: tuple[str, ...] = ("base", "code", "propose")
    read_only: bool = False
    """Write tools are offered but refused, and trying one fails the task."""
    reports: bool = False
    """The agent gets a tool for saying what it left undone, and why."""


_SUITES = {
    "questions": Suite(modes=("base", "code"), read_only=True),
    "messy": Suite(reports=True),
}


def suite_named(name: str) -> Suite:
    return _SUITES.get(name, Suite())
