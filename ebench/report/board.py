"""One suite, mode and domain: the part of the results that the page shows at one time."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import cycle
from urllib.parse import urlencode

from ebench.metrics import Results
from ebench.metrics.results import Row

PALETTE = [
    *("#2563eb", "#ea580c", "#059669", "#c026d3", "#ca8a04", "#0891b2"),
    *("#dc2626", "#7c3aed", "#65a30d", "#db2777", "#92400e", "#1e3a8a"),
]
BASELINE_COLOUR = "#8a94a3"


@dataclass
class Board:
    suite: str
    mode: str
    domain: str
    fetch: Callable[[str], dict[tuple[str, str, str], list[Row]]]
    colours: dict[str, str]
    results: Results

    def rows(self, query: str) -> list[Row]:
        """This board's rows of a query that has `suite`, `mode` and `domain` columns."""
        return self.fetch(query).get((self.suite, self.mode, self.domain), [])

    @cached_property
    def groups(self) -> list[Row]:
        return self.rows("FROM leaderboard ORDER BY position")

    @cached_property
    def by_model(self) -> dict[str, Row]:
        return {group["model"]: group for group in self.groups}

    @cached_property
    def contenders(self) -> list[Row]:
        return [group for group in self.groups if group["rank"]]

    @property
    def k(self) -> int:
        return int(self.groups[0]["k"])

    def colour(self, group: Row) -> str:
        return self.colours[group["model"]] if group["ranked"] else BASELINE_COLOUR

    def link(self, **filters: str) -> str:
        """To the episodes behind a number."""
        return "#" + urlencode({"suite": self.suite, "mode": self.mode, "domain": self.domain} | filters)


def boards_of(results: Results) -> list[Board]:
    @cache
    def fetch(query: str) -> dict[tuple[str, str, str], list[Row]]:
        found = defaultdict(list)
        for row in results.rows(query):
            found[row["suite"], row["mode"], row["domain"]].append(row)
        return found

    models = results.sql("SELECT model FROM models ORDER BY scripted, model").fetchall()
    colours = dict(zip((model for (model,) in models), cycle(PALETTE)))
    places = results.rows("""
        SELECT suite, mode, domain FROM (SELECT DISTINCT suite, mode, domain FROM leaderboard)
        ORDER BY suite NOT LIKE 'core%', suite, mode, domain != 'all', domain
    """)
    return [Board(**place, fetch=fetch, colours=colours, results=results) for place in places]
