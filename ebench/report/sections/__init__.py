"""The page's sections, in order. Each is a function of a board; one with no blocks is left out."""

from collections.abc import Callable

from ebench.report.blocks import Section
from ebench.report.board import Board
from ebench.report.sections import (
    capabilities,
    code,
    conversations,
    effort,
    failures,
    ladder,
    leaderboard,
    pareto,
    reliability,
)

SECTIONS: list[Callable[[Board], Section]] = [
    pareto.section,
    leaderboard.section,
    ladder.section,
    reliability.section,
    reliability.variants,
    conversations.section,
    capabilities.section,
    failures.section,
    code.section,
    effort.section,
]
