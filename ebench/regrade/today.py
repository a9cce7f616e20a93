"""What a stored run's domains, tasks and prices have become."""

from pathlib import Path

from ebench.config.compose import load_settings, options_in
from ebench.endpoints.settings import ModelSettings
from ebench.errors import UserError
from ebench.store.manifest import Manifest
from ebench.tasks.sets import read_tasks, suites_of, task_file
from ebench.tasks.task import Scene, Task
from ebench.world.domain import Domain, load_domain
from ebench.world.frozen import load_world, world_folder
from ebench.world.replica import Replica


def data_of(manifest: Manifest) -> Path | None:
    """The data folder that the run used, if it is still there."""
    used = manifest.settings.get("data")
    return Path(used) if used and Path(used).is_dir() else None


def worlds_of(manifest: Manifest, data: Path | None) -> dict[str, tuple[Domain, Replica]]:
    worlds = {}
    for name, record in manifest.domains.items():
        domain = load_domain(name, data)
        replica = load_world(domain, world_folder(domain, data))
        if replica.hash != record.world:
            raise UserError(
                f"The run used the {name} world {record.world}, and the one found here is {replica.hash}. "
                "Give the folder that holds the run's world with --data."
            )
        worlds[name] = domain, replica
    return worlds


def corrected(tasks: list[Task], data: Path | None) -> list[Task]:
    """Today's version of each task, if it asks the same thing. A changed request needs new episodes."""
    sets = {(task.domain, task.suite) for task in tasks if task.suite in suites_of(task.domain, data)}
    today = {_asked(task): task for names in sets for task in read_tasks(task_file(*names, data))}
    return [today.get(_asked(task), task) for task in tasks]


def _asked(task: Task) -> tuple[str, str]:
    # A judge's verdicts are recorded, so they too belong to the rubrics that it was given.
    later = [request.messages for request in task.requests], task.judged_rubrics()
    return task.model_dump_json(include={"id", "domain", "world", "request", *Scene.model_fields}), str(later)


def repriced(name: str, stored: ModelSettings) -> ModelSettings:
    """With the price that the model's file gives today, if it is still the same model."""
    file = stored.variant_of or name
    if stored.scripted or stored.vllm or file not in options_in("model"):
        return stored
    today = load_settings([f"model={file}"]).model.values()
    same = next((model for model in today if model.id == stored.id and model.price.input is not None), stored)
    return stored.model_copy(update={"price": same.price})
