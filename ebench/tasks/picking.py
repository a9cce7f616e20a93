"""How a family chooses among things. Each raises Unfit where there is no one right choice."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from itertools import combinations, islice
from math import comb
from random import Random
from typing import Any, TypeVar

from ebench.tasks.family import Unfit

Item = TypeVar("Item")

_MOST_WAYS = 200
_way_to_take: ContextVar[Callable[[int], int]] = ContextVar("way_to_take")
"""While `with_every_guess` runs: which of a tie's so many outcomes to take."""


def pick(rng: Random, options: Iterable[Item]) -> Item:
    """A random option, whatever order SQL gave them in."""
    if not (ordered := sorted(options, key=repr)):
        raise Unfit("nothing to draw from")
    return rng.choice(ordered)


def several(rng: Random, options: Iterable[Item], fewest: int, most: int = 20) -> list[Item]:
    """All the options in a random order, if there are enough for a task and few enough for a short one."""
    ordered = sorted(options, key=repr)
    if not fewest <= len(ordered) <= most:
        raise Unfit("too few or too many items")
    return rng.sample(ordered, len(ordered))


def only(matches: Iterable[Item]) -> Item:
    """The one thing that a name in the request means."""
    found = list(matches)
    if len(found) != 1:
        raise Unfit("a name matches several things" if found else "a name matches nothing")
    return found[0]


def top(items: Iterable[Item], count: int, key: Callable[[Item], Any], *, lowest: bool = False) -> list[Item]:
    """Up to `count` items with the highest keys, best first. A tie at the cut has no one right answer."""
    ranked = sorted(items, key=key, reverse=not lowest)
    if not 0 < count < len(ranked) or key(ranked[count - 1]) != (cut := key(ranked[count])):
        return ranked[: max(count, 0)]
    if (way_to_take := _way_to_take.get(None)) is None:
        raise Unfit("a tie decides the answer")
    sure = [item for item in ranked[:count] if key(item) != cut]
    tied, places = [item for item in ranked if key(item) == cut], count - len(sure)
    way = way_to_take(comb(len(tied), places))
    return [*sure, *next(islice(combinations(tied, places), way, None))]


def best(items: Iterable[Item], key: Callable[[Item], Any], *, lowest: bool = False) -> Item:
    if not (winners := top(items, 1, key, lowest=lowest)):
        raise Unfit("nothing to choose from")
    return winners[0]


def with_every_guess(search: Callable[[], Item]) -> Iterator[Item]:
    """What a search gives for each way of settling the ties that it meets, as an agent that guesses would."""
    plans: list[list[int]] = [[]]
    for plan in plans:
        result, sizes = _following(plan, search)
        for tie in range(len(plan), len(sizes)):
            if len(plans) + sizes[tie] > _MOST_WAYS:
                raise Unfit("there are too many ties to try every guess")
            plans += [[*plan, *[0] * (tie - len(plan)), way] for way in range(1, sizes[tie])]
        yield result


def _following(plan: list[int], search: Callable[[], Item]) -> tuple[Item, list[int]]:
    """Settles the first ties as planned, and the others the first way. Also gives each tie's number of ways."""
    ways, sizes = iter(plan), []

    def way_to_take(size: int) -> int:
        sizes.append(size)
        return next(ways, 0)

    token = _way_to_take.set(way_to_take)
    try:
        return search(), sizes
    finally:
        _way_to_take.reset(token)
