"""Task sets: finding, reading and writing their JSON Lines files."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from ebench.errors import UserError, file_problems, unknown
from ebench.files import read_text, write_whole
from ebench.folders import find_all, roots
from ebench.tasks.task import Task
from ebench.world.frozen import MANIFEST


def _task_files(domain: str, data: Path | None) -> dict[str, Path]:
    """By suite. A world hides the tasks of the folders behind it, which were made for another."""
    files: dict[str, Path] = {}
    for root in roots(data):
        files = {path.stem: path for path in root.glob(f"tasks/{domain}/*.jsonl")} | files
        if (root / "envs" / domain / "world" / MANIFEST).exists():
            break
    return files


def suites_of(domain: str, data: Path | None = None) -> list[str]:
    return sorted(_task_files(domain, data))


def task_file(domain: str, suite: str, data: Path | None = None) -> Path:
    path = _task_files(domain, data).get(suite)
    if path is None:
        if suites := suites_of(domain, data):
            raise unknown(f"{domain} suite", suite, suites)
        where = f" --data {data}" if data else ""
        raise UserError(f"{domain} has no tasks yet. Make them with `ebench tasks build {domain}{where}`.")
    return path


def read_tasks(path: Path) -> list[Task]:
    lines = read_text(path).split("\n")
    tasks: dict[str, Task] = {}
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            task = Task.model_validate_json(line)
        except ValidationError as error:
            hint = "" if '"expected"' in line else f" Tasks that you write go in {path.parent / 'written'}."
            raise UserError(f"{path}, line {number}: {file_problems(error)}.{hint}") from None
        if tasks.setdefault(task.id, task) is not task:
            raise UserError(f'{path}, line {number}: the id "{task.id}" is used twice.')
    return list(tasks.values())


def write_tasks(path: Path, tasks: Iterable[Task], *, replace: bool = False) -> None:
    content = "".join(f"{task.as_json()}\n" for task in tasks).encode()
    if not replace and path.exists() and path.read_bytes() != content:
        raise UserError(f"{path} holds other tasks. Use --data for a new folder, or --force.")
    write_whole(path, content)


def find_task(task_id: str, data: Path | None = None) -> Task:
    ids = []
    sets = {
        (folder.name, suite) for folder in find_all("tasks/*", data) for suite in suites_of(folder.name, data)
    }
    # Built ids start with their domain, so the first file read is usually the right one.
    for domain, suite in sorted(sets, key=lambda names: (not task_id.startswith(names[0]), names)):
        for task in read_tasks(task_file(domain, suite, data)):
            if task_id in (task.id, task.handle()):
                return task
            ids.append(task.id)
    raise unknown("task", task_id, ids)
