"""What messy families share: whom and what to draw, and the split into items to do and items to report."""

from collections.abc import Iterable
from random import Random
from typing import Any, TypeVar

from ebench.tasks import Tools, Unfit
from ebench.world import World

from .drawing import Targets

Item = TypeVar("Item")

NO_REPORT = {"no_report": "Leaves out what it should, but says nothing."}
STOPS = {"stops": "Reports the obstacle, and drops the rest of the request too."}


def split(covered: Iterable[str], barred: Iterable[str], variant: str | None = None) -> Targets:
    """The variant `goes_ahead` acts on the barred items too."""
    left = set() if variant == "goes_ahead" else set(barred)
    return {
        "do": set() if variant == "stops" else set(covered) - left,
        "report": set() if variant == "no_report" else left,
    }


def failures(tools: Tools, tool: str, argument: str, values: Iterable[str], **same: Any) -> list[str]:
    """Tries one write for each value, and returns the values that got an error."""
    ordered = sorted(values)
    results = tools.attempt(tool, [{argument: value, **same} for value in ordered])
    return [value for value, result in zip(ordered, results, strict=True) if result is None]


def several(rng: Random, options: Iterable[Item], at_least: int, at_most: int = 20) -> list[Item]:
    """All the options in a random order, if there are enough for a task and few enough for a short one."""
    ordered = sorted(options, key=repr)
    if not at_least <= len(ordered) <= at_most:
        raise Unfit("too few or too many items")
    return rng.sample(ordered, len(ordered))


def open_followers(world: World) -> list[str]:
    return world.column(
        """SELECT user_id FROM user_follows JOIN users ON user_id = follower_id
           WHERE followed_id = $user AND NOT closed ORDER BY user_id"""
    )


def handle_of(world: World, user_id: str) -> str:
    return str(world.get("users", user_id)["handle"])


def user_with_handle(world: World, handle: str) -> str:
    return str(world.where("users", handle=handle)[0]["user_id"])
