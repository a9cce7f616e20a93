"""Explains a failed comparison as missing, unexpected and wrong rows."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TypedDict

from ebench.grading.facts import Fact, NewId, facts_of
from ebench.grading.identity import same_change
from ebench.world.change import Change, RowChange
from ebench.world.schema import Schema


class WrongRow(TypedDict):
    expected: RowChange
    actual: RowChange
    columns: list[str]


@dataclass
class Mismatch:
    missing: Change = field(default_factory=list)
    unexpected: Change = field(default_factory=list)
    wrong: list[WrongRow] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.missing or self.unexpected or self.wrong)


def mismatch(schema: Schema, expected: Change, actual: Change, open_fields: Collection[str] = ()) -> Mismatch:
    """Empty exactly when the changes are the same."""
    found = Mismatch()
    if same_change(schema, expected, actual, open_fields):
        return found
    wanted, made = facts_of(schema, expected, open_fields), facts_of(schema, actual, open_fields)
    pairs = _likeliest_pairs(wanted, made)
    made = [fact.renamed(lambda new: pairs.get(new, NewId(new.table, f"extra {new.value}"))) for fact in made]
    surplus = _left_over(made, actual, wanted)
    for fact, row in _left_over(wanted, expected, made):
        rivals = [
            (len(columns), index, columns)
            for index, (other, _) in enumerate(surplus)
            if (columns := _differing_columns(schema, fact, other))
        ]
        if rivals:
            _, index, columns = min(rivals)
            found.wrong.append(WrongRow(expected=row, actual=surplus.pop(index)[1], columns=columns))
        else:
            found.missing.append(row)
    found.unexpected = [row for _, row in surplus]
    return found


def _left_over(facts: list[Fact], rows: Change, others: list[Fact]) -> list[tuple[Fact, RowChange]]:
    available = Counter(others)
    left = []
    for fact, row in zip(facts, rows, strict=True):
        available[fact] -= 1
        if available[fact] < 0:
            left.append((fact, row))
    return left


def _differing_columns(schema: Schema, one: Fact, other: Fact) -> list[str]:
    """Empty unless the two are versions of one row: the same key, or new rows that are mostly alike."""
    if (one.table, one.op) != (other.table, other.op):
        return []
    table, left, right = schema.graded[one.table], dict(one.fields), dict(other.fields)
    columns = [name for name in table.columns if left.get(name, ...) != right.get(name, ...)]
    if any(name in left and name in columns for name in table.key):
        return []
    keyed = all(name in left for name in table.key)
    return columns if keyed or 2 * len(columns) <= len(left) else []


def _likeliest_pairs(wanted: list[Fact], made: list[Fact]) -> dict[NewId, NewId]:
    """Pairs each new row that was made with the expected one that shares most of its values and children."""
    wanted_traits, made_traits = _traits(wanted), _traits(made)
    scores = sorted(
        (-(traits & other_traits).total(), new, other)
        for new, traits in made_traits.items()
        for other, other_traits in wanted_traits.items()
        if new.table == other.table
    )
    pairs: dict[NewId, NewId] = {}
    for _, new, other in scores:
        if new not in pairs and wanted_traits.pop(other, None) is not None:
            pairs[new] = other
    return pairs


def _traits(facts: list[Fact]) -> dict[NewId, Counter[object]]:
    traits: dict[NewId, Counter[object]] = {}
    for fact in facts:
        anonymous = fact.renamed(lambda new: None)
        for new in fact.new_ids():
            own = anonymous.fields if new.table == fact.table else ()
            traits.setdefault(new, Counter()).update([anonymous, *own])
    return traits
