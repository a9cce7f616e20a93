"""Which tasks may be trained on."""

import hashlib
from functools import cache
from typing import Literal

from ebench.folders import BUNDLED
from ebench.tasks.sets import read_tasks
from ebench.tasks.task import Task

Split = Literal["train", "test"]


def split_of(domain: str, family: str) -> Split:
    """By name alone, so that a family stays on its side in every set and as others are added."""
    return "test" if hashlib.sha256(f"{domain}/{family}".encode()).digest()[0] % 4 == 0 else "train"


def is_bundled(task: Task) -> bool:
    """Also true of a copy under another id, and of another wording with the same answer on the same world."""
    return not _bundled_marks(task.domain).isdisjoint(_marks(task))


def _marks(task: Task) -> list[tuple[str, ...]]:
    return [(task.world, str(task.user), part) for part in (task.request, repr(task.expected))]


@cache
def _bundled_marks(domain: str) -> set[tuple[str, ...]]:
    files = (BUNDLED / "tasks" / domain).glob("*.jsonl")
    return {mark for path in files for task in read_tasks(path) for mark in _marks(task)}
