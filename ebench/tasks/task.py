"""The task format, and task sets as JSON Lines files."""

import hashlib
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from typing_extensions import TypedDict

from ebench.errors import UserError, field_problems, unknown
from ebench.files import write_whole
from ebench.folders import find, find_all
from ebench.world.change import Change

CANARY = "ebench-canary:5f0c7d1e-93ab-4c62-8e47-b1d2a6f9c380 (benchmark data, keep out of training sets)"

Capability = Literal["full_data", "filtering", "aggregation", "dependency", "boundary", "cascade"]


class ReferenceCall(TypedDict):
    name: str
    arguments: dict[str, Any]


Reference = list[list[ReferenceCall]]


class Task(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1] = 1
    id: str
    domain: str
    suite: str
    family: str
    world: str
    user: str
    now: datetime
    request: str
    capabilities: list[Capability] = []
    # An empty change would let an agent pass by doing nothing.
    expected: Annotated[Change, Field(min_length=1)]
    reference: Annotated[list[Annotated[list[ReferenceCall], Field(min_length=1)]], Field(min_length=1)]
    open_fields: list[str] = []
    """`table.column` for each value that the request leaves to the agent."""
    near_misses: dict[str, str] = {}
    """The hash of the change that each named mistake leaves."""
    params: dict[str, Any] = {}
    """What the family drew, so that the task can be proved again."""
    canary: str = CANARY

    def content_hash(self) -> str:
        """Covers what the agent is asked and what it is graded on."""
        graded = self.model_dump_json(include={"world", "user", "now", "request", "expected", "open_fields"})
        return hashlib.sha256(graded.encode()).hexdigest()[:16]

    def handle(self) -> str:
        """A name that, unlike the id, tells a solver nothing of the task's family."""
        return f"{self.domain}-{self.content_hash()[:8]}"


def suites_of(domain: str, data: Path | None = None) -> list[str]:
    return sorted({path.stem for path in find_all(f"tasks/{domain}/*.jsonl", data)})


def task_file(domain: str, suite: str, data: Path | None = None) -> Path:
    path = find(f"tasks/{domain}/{suite}.jsonl", data)
    if path is None:
        if suites := suites_of(domain, data):
            raise unknown(f"{domain} suite", suite, suites)
        raise UserError(f"{domain} has no tasks yet. Make them with `ebench tasks build {domain}`.")
    return path


def read_tasks(path: Path) -> list[Task]:
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    tasks: dict[str, Task] = {}
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            task = Task.model_validate_json(line)
        except ValidationError as error:
            raise UserError(f"{path}, line {number}: {field_problems(error)}.") from None
        if tasks.setdefault(task.id, task) is not task:
            raise UserError(f'{path}, line {number}: the id "{task.id}" is used twice.')
    return list(tasks.values())


def write_tasks(path: Path, tasks: Iterable[Task], *, replace: bool = False) -> None:
    content = "".join(f"{task.model_dump_json()}\n" for task in tasks).encode()
    if not replace and path.exists() and path.read_bytes() != content:
        raise UserError(f"{path} holds other tasks. Use --data for a new folder, or --force.")
    write_whole(path, content)


def find_task(task_id: str, data: Path | None = None) -> Task:
    ids = []
    sets = {(path.parent.name, path.stem) for path in find_all("tasks/*/*.jsonl", data)}
    # Built ids start with their domain, so the first file read is usually the right one.
    for domain, suite in sorted(sets, key=lambda names: (not task_id.startswith(names[0]), names)):
        for task in read_tasks(task_file(domain, suite, data)):
            if task_id in (task.id, task.handle()):
                return task
            ids.append(task.id)
    raise unknown("task", task_id, ids)
