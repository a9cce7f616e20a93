"""Tasks that a user wrote as a request and reference calls. Running the calls gives the expected change."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import to_jsonable_python

from ebench.blame import blamed_on
from ebench.errors import ToolError, unknown
from ebench.own.entries import Entry, Location, read_entries
from ebench.tasks.proof import unwritten_prose
from ebench.tasks.replay import broken_by_writes
from ebench.tasks.stage import Stage
from ebench.tasks.task import WRITTEN_IN, Capability, ReferenceCall, Scene, Task
from ebench.world import Time
from ebench.world.domain import Domain
from ebench.world.replica import Replica

Name = Annotated[str, Field(pattern=r"^[\w-]+$", max_length=100)]
_EARLIER_RESULT = re.compile(r"\$(\d{1,6})\.([A-Za-z_]\w*)")
_ENGINE_SUITES = ("questions", "messy", "dialogues", "threads")


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)


class WrittenCall(_Strict):
    name: str
    arguments: dict[str, Any] | None = None


class Written(_Strict):
    id: Name
    user: str
    request: Annotated[str, Field(min_length=1)]
    reference: Annotated[list[WrittenCall], Field(min_length=1)]
    suite: Name = "core"
    family: Name | None = None
    now: Time | None = None
    capabilities: list[Capability] = []
    open_fields: list[str] = []


def written_tasks(domain: Domain, replica: Replica, root: Path) -> Iterator[Task]:
    """Those of one folder only: their calls name rows of its world, so they mean nothing in a fresh set."""
    seen: dict[tuple[str, str], Entry] = {}
    for path in sorted((root / "tasks" / domain.name / "written").glob("[!.]*")):
        for entry in (
            read_entries(path) if path.suffix.lower() in (".yaml", ".yml", ".json", ".jsonl") else []
        ):
            task = _derived(domain, replica, entry)
            for name, value in (("id", task.id), ("request", task.request)):
                if (first := seen.setdefault((name, value), entry)) is not entry:
                    raise entry.error([name], f"the task at {first.path}, line {first.line} has the same one")
            yield task


def unbuilt(domain: Domain, replica: Replica, root: Path, built: Iterable[Task]) -> list[str]:
    hashes = {(task.id, task.content_hash()) for task in built}
    return [
        f"{task.id}: it is new or changed in {task.params[WRITTEN_IN]}; build the tasks again"
        for task in written_tasks(domain, replica, root)
        if (task.id, task.content_hash()) not in hashes
    ]


def _derived(domain: Domain, replica: Replica, entry: Entry) -> Task:
    written = _validated(entry)
    if written.suite in _ENGINE_SUITES:
        raise entry.error(["suite"], f"{written.suite} tasks come from families. Use core or a new name")
    columns = [f"{table.name}.{name}" for table in domain.schema.order for name in table.columns]
    for name in written.open_fields:
        if name not in columns:
            raise entry.error(["open_fields"], str(unknown("column", name, columns)))
    users = {str(key): key for key in replica.rows(domain.product.users).by_key}
    if written.user not in users:
        raise entry.error(["user"], f"{domain.product.users} has no row {written.user}")
    scene = Scene(suite=written.suite, user=users[written.user], now=written.now or replica.now)
    stage = Stage(domain, replica, scene)
    results: list[Any] = []
    calls = [
        _run(stage, entry, ("reference", index), call, results)
        for index, call in enumerate(written.reference)
    ]
    if not (expected := stage.change()):
        raise entry.error(["reference"], "these calls change nothing, so doing nothing would pass")
    if problems := broken_by_writes(domain, stage.world):
        raise entry.error(["reference"], f"after these calls, {problems[0]}")
    return Task(
        **dict(scene),
        id=f"{domain.name}-{written.id}",
        domain=domain.name,
        family=written.family or written.id,
        world=replica.hash,
        request=written.request,
        capabilities=written.capabilities,
        expected=expected,
        reference=[list(turn) for _, turn in groupby(calls, lambda call: call["name"])],
        open_fields=sorted({*written.open_fields, *unwritten_prose(domain, expected)}),
        params={WRITTEN_IN: entry.path.name},
    )


def _validated(entry: Entry) -> Written:
    try:
        return Written.model_validate(entry.value)
    except ValidationError as error:
        # A misspelt field also makes one missing, and is the better one to point at.
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    kind = WrittenCall if len(problem["loc"]) > 1 else Written
    messages = {
        "extra_forbidden": f"there is no such field. Choose from: {', '.join(kind.model_fields)}",
        "model_type": f"expected the fields {', '.join(kind.model_fields)}",
        "string_pattern_mismatch": "use only letters, digits, - and _",
        "missing": "it is missing",
    }
    raise entry.error(problem["loc"], messages.get(problem["type"], problem["msg"]))


def _run(stage: Stage, entry: Entry, at: Location, call: WrittenCall, results: list[Any]) -> ReferenceCall:
    def resolved(value: Any, name: str) -> Any:
        if isinstance(value, list):
            return [resolved(item, name) for item in value]
        if not (isinstance(value, str) and (found := _EARLIER_RESULT.fullmatch(value))):
            return value
        result = results[int(found[1]) - 1] if 0 < int(found[1]) <= len(results) else None
        if not isinstance(result, dict) or found[2] not in result:
            raise entry.error((*at, "arguments", name), f"no earlier call {found[1]} returned a {found[2]}")
        return result[found[2]]

    if (tool := stage.tools.get(call.name)) is None:
        raise entry.error((*at, "name"), str(unknown("tool", call.name, stage.tools)))
    given = {name: resolved(value, name) for name, value in (call.arguments or {}).items()}
    try:
        typed = {name: value for name, value in tool.checked(given).items() if given.get(name) is not None}
        arguments = to_jsonable_python(typed)
        result = stage.call(call.name, arguments)
    except ToolError as refusal:
        raise entry.error((*at, "arguments"), f"call {len(results) + 1} is refused: {refusal}") from None
    with blamed_on(tool.function):
        results.append(orjson.loads(orjson.dumps(result)))
    return ReferenceCall(name=call.name, arguments=arguments)
