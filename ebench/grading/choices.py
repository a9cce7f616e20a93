"""Parts of a change that may be done in several right ways, each chosen apart from the others."""

from collections import Counter
from collections.abc import Collection, Sequence

from typing_extensions import TypedDict

from ebench.grading.facts import Fact, facts_of
from ebench.world.change import Change
from ebench.world.schema import Schema


class Choice(TypedDict):
    replaces: list[int]
    """Positions in the expected change."""
    options: list[Change]
    """Each may stand in place of those rows."""


def closest(
    schema: Schema, expected: Change, choices: Sequence[Choice], actual: Change, open_fields: Collection[str]
) -> Change:
    """The right change that is most like the actual one. No two choices share a row, so each is settled alone."""
    if not choices:
        return expected
    replaced = {position for choice in choices for position in choice["replaces"]}
    fixed = [row for position, row in enumerate(expected) if position not in replaced]
    chosen = [[expected[position] for position in choice["replaces"]] for choice in choices]

    def facts(change: Change) -> Counter[Fact]:
        return Counter(fact.renamed(lambda new: None) for fact in facts_of(schema, change, open_fields))

    def whole(parts: list[Change]) -> Change:
        return [*fixed, *(row for part in parts for row in part)]

    made = facts(actual)
    for index, choice in enumerate(choices):
        rivals = [
            [*chosen[:index], rows, *chosen[index + 1 :]] for rows in (chosen[index], *choice["options"])
        ]
        wanted = [facts(whole(rival)) for rival in rivals]
        distances = [(one - made).total() + (made - one).total() for one in wanted]
        chosen = rivals[distances.index(min(distances))]
    return whole(chosen)
