"""Whether two changes are the same but for their generated ids and the order of their rows.

That is graph isomorphism. Each new row is coloured by the rows that mention it, until the colours settle;
new rows that still look alike are then paired by trial.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from ebench.grading.facts import Fact, NewId, facts_of
from ebench.world.change import Change
from ebench.world.schema import Schema

Colours = dict[NewId, str]


def same_change(schema: Schema, one: Change, other: Change, open_fields: Collection[str] = ()) -> bool:
    if len(one) != len(other):
        return False
    left, right = facts_of(schema, one, open_fields), facts_of(schema, other, open_fields)
    return left == right or _can_pair(left, _uncoloured(left), right, _uncoloured(right))


def change_hash(schema: Schema, change: Change, open_fields: Collection[str] = ()) -> str:
    """Equal for changes that are the same. It names near misses; verdicts never rest on it."""
    facts = facts_of(schema, change, open_fields)
    colours = _settled(facts, _uncoloured(facts))
    return _digest(fact.renamed(colours.__getitem__) for fact in facts)


def _can_pair(left: list[Fact], left_colours: Colours, right: list[Fact], right_colours: Colours) -> bool:
    left_colours, right_colours = _settled(left, left_colours), _settled(right, right_colours)
    if _coloured(left, left_colours) != _coloured(right, right_colours):
        return False
    sizes = Counter(left_colours.values())
    if sizes != Counter(right_colours.values()):
        return False
    alike = next((new for new, colour in left_colours.items() if sizes[colour] > 1), None)
    if alike is None:
        return True
    mark = f"{left_colours[alike]}!"
    return any(
        _can_pair(left, left_colours | {alike: mark}, right, right_colours | {candidate: mark})
        for candidate, colour in right_colours.items()
        if colour == left_colours[alike]
    )


def _uncoloured(facts: list[Fact]) -> Colours:
    return {new: new.table for fact in facts for new in fact.new_ids()}


def _coloured(facts: list[Fact], colours: Colours) -> Counter[Fact]:
    return Counter(fact.renamed(lambda new: (colours[new],)) for fact in facts)


def _settled(facts: list[Fact], colours: Colours) -> Colours:
    mentions: dict[NewId, list[Fact]] = {new: [] for new in colours}
    for fact in facts:
        for new in set(fact.new_ids()):
            mentions[new].append(fact)
    while (kinds := len(set(colours.values()))) < len(colours):
        colours = {new: _recoloured(new, mentions[new], colours) for new in colours}
        if len(set(colours.values())) == kinds:
            break
    return colours


def _recoloured(new: NewId, mentions: list[Fact], colours: Colours) -> str:
    return _digest(fact.renamed(lambda other: (colours[other], other == new)) for fact in mentions)


def _digest(items: Iterable[Any]) -> str:
    return hashlib.sha256("\n".join(sorted(map(json.dumps, items))).encode()).hexdigest()[:16]
