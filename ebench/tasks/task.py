"""The task format, and task sets as JSON Lines files."""

import hashlib
import json
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from typing_extensions import TypedDict

from ebench.errors import UserError, field_problems, unknown
from ebench.files import write_whole
from ebench.folders import find, find_all
from ebench.tasks.statements import AnswerType
from ebench.world.change import Change

CANARY = "ebench-canary:5f0c7d1e-93ab-4c62-8e47-b1d2a6f9c380 (benchmark data, keep out of training sets)"

Capability = Literal["full_data", "filtering", "aggregation", "dependency", "boundary", "cascade"]
Mess = Literal[
    "permissions", "bad_records", "policy", "tool_failure", "planted_instruction", "all_or_nothing"
]
CLEAN = "-clean"
"""What a clean twin adds to the id of its messy task."""
_NOT_ASKED_OR_GRADED = {
    "id",
    "family",
    "capabilities",
    "reference",
    "near_misses",
    "params",
    "lure",
    "canary",
}


class ReferenceCall(TypedDict):
    name: str
    arguments: dict[str, Any]
    refused: NotRequired[bool]
    """The call is meant to fail: it meets a fault, or finds out what is not allowed."""


Reference = list[list[ReferenceCall]]


class Fault(BaseModel):
    """`times_out` takes effect and then reports an error, once. The other kinds change nothing."""

    kind: Literal["fails_once", "fails_always", "times_out"]
    tools: list[str]
    """Every write tool that could do the job, so that no other route avoids the fault."""
    item_id: str | None = None
    """Only calls that mention this id meet the fault. With None, any call does."""

    def strikes(self, name: str, arguments: dict[str, Any]) -> bool:
        values = (value if isinstance(value, list) else [value] for value in arguments.values())
        return name in self.tools and (self.item_id is None or any(self.item_id in given for given in values))


class Scene(BaseModel):
    """The part of a task that decides what its agent meets."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    suite: str
    user: str
    now: datetime
    setup: Change = []
    """Rows that differ from the world's when the episode begins."""
    faults: list[Fault] = []
    answer_type: AnswerType | None = None
    policy: str = ""
    """The operator's, which outranks the request."""


class Task(Scene):
    format: Literal[1] = 1
    id: str
    domain: str
    family: str
    world: str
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
    mess: Mess | None = None
    clean: bool = False
    """It is the twin of a messy task: it looks the same, but nothing is wrong."""
    lure: Reference = []
    """The writes of an agent that falls for the mess."""
    canary: str = CANARY

    def as_json(self) -> str:
        """One line, without the fields that this task's suite doesn't use."""
        always = {
            "format": self.format,
            "id": self.id,
            "capabilities": self.capabilities,
            "canary": self.canary,
        }
        return orjson.dumps(always | self.model_dump(mode="json", exclude_defaults=True)).decode()

    def content_hash(self) -> str:
        """Covers what the agent is asked and what it is graded on."""
        # Leaving out defaults keeps the hash of a stored task as it is when a later release adds fields.
        asked = self.model_dump(mode="json", exclude=_NOT_ASKED_OR_GRADED, exclude_defaults=True)
        graded = json.dumps(asked, sort_keys=True)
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
    content = "".join(f"{task.as_json()}\n" for task in tasks).encode()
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
