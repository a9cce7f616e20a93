"""Orders in which any prefix is a fair sample."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random

from ebench.store.manifest import Cell
from ebench.store.tables import EpisodeKey
from ebench.tasks.task import CLEAN, Task


def spread_over_families(tasks: Iterable[Task], seed: int) -> list[Task]:
    """One task of every family, then a second of every family, and so on."""

    def luck(name: str) -> float:
        return Random(f"{seed}/{name}").random()

    # A messy task and its clean twin share a place, so that a sample holds both.
    families: dict[str, dict[str, list[Task]]] = {}
    for task in sorted(tasks, key=lambda task: (luck(task.id.removesuffix(CLEAN)), luck(task.id))):
        families.setdefault(task.family, {}).setdefault(task.id.removesuffix(CLEAN), []).append(task)
    places = {
        (place, luck(f"{place}/{family}")): twins
        for family, members in families.items()
        for place, twins in enumerate(members.values())
    }
    return [task for place in sorted(places) for task in places[place]]


def episode_order(cells: Sequence[Cell]) -> list[EpisodeKey]:
    """Every task once before any twice, with the cells advancing in step. A cell's tasks are already spread."""

    def places(trials: Mapping[str, int]) -> dict[str, float]:
        return {task: (index + 0.5) / len(trials) for index, task in enumerate(trials)}

    keyed = [
        (key.trial, place[key.task_id], key)
        for cell in cells
        for place in [places(cell.trials)]
        for key in cell.episodes()
    ]
    return [key for *_, key in sorted(keyed)]
