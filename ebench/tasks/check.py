"""Proves a domain's world and its frozen tasks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ebench.errors import UserError
from ebench.grading import same_change
from ebench.tasks.build import proof_of
from ebench.tasks.conversation import NEXT_MESSAGE
from ebench.tasks.family import AnyFamily, Unfit
from ebench.tasks.leaks import leak_in
from ebench.tasks.replay import broken_by_writes, replayed, replayed_requests
from ebench.tasks.requests import first_failure, graded_requests
from ebench.tasks.stage import Stage
from ebench.tasks.task import CLEAN, MORE_TO_COME, WRITTEN_IN, Reference, Scene, Task
from ebench.tasks.wording import params_from_json, render
from ebench.world import World
from ebench.world.domain import Domain
from ebench.world.invariants import broken, schema_invariants
from ebench.world.replica import Replica


def world_problems(domain: Domain, replica: Replica) -> list[str]:
    return broken(World(replica), [*schema_invariants(domain.schema), *domain.invariants])


def tool_problems(domain: Domain) -> list[str]:
    bare = (tool for tool in domain.tools.values() if not (tool.spec and tool.function.__doc__))
    return [f"the tool {tool.name} has no docstring to tell an agent what it does" for tool in bare]


def task_problems(
    domain: Domain, replica: Replica, families: Mapping[str, AnyFamily], tasks: Sequence[Task]
) -> Iterator[str]:
    requests = Counter(task.request for task in tasks if task.suite == "core")
    twins = {task.id: _as_asked(task) for task in tasks if task.clean}
    for task in tasks:
        try:
            if task.mess and not task.clean and twins.get(task.id + CLEAN) != _as_asked(task):
                raise Unfit("it has no clean twin with the same request, policy and tools")
            world = check_reference(domain, replica, task)
            if task.lure and _passes(Stage(domain, replica, task), task, task.lure):
                raise Unfit("an agent that falls for its mess passes")
            written = WRITTEN_IN in task.params
            if not written and (leak := leak_in(task.request, domain.schema, task.expected, task.user)):
                raise Unfit(leak)
            if requests[task.request] > 1:
                raise Unfit("another task has the same request")
            if task.family in families and not written:
                _prove_again(domain, replica, families[task.family], task)
            elif task.near_misses:
                raise Unfit(f"its family {task.family} does not exist")
            elif problems := broken_by_writes(domain, world):
                raise Unfit(f"after the reference, {problems[0]}")
        except Unfit as problem:
            yield f"{task.id}: {problem}"


def check_runnable(domain: Domain, replica: Replica, task: Task) -> None:
    """The quick check before an episode: the task was made for this world, and its reference passes."""
    try:
        check_reference(domain, replica, task, writes_only=True)
    except Unfit as problem:
        raise UserError(f"Task {task.id} cannot run: {problem}.") from None


def check_reference(domain: Domain, replica: Replica, task: Task, *, writes_only: bool = False) -> World:
    """Raises Unfit unless the reference passes on this world. Returns the state that it leaves."""
    if task.world != replica.hash:
        raise Unfit(f"it was made for the world {task.world}, and this {domain.name} world is {replica.hash}")
    for row in [*task.setup, *task.expected]:
        table = domain.schema.graded.get(row["table"])
        if (
            table is None
            or row["key"].keys() != set(table.key)
            or row.get("after", {}).keys() - table.columns
        ):
            raise Unfit(f"it has a row with a table, key or column that the schema lacks: {row['table']}")
    stage = Stage(domain, replica, task)
    if task.requests:
        changes = replayed_requests(stage, task, writes_only=writes_only)
        passes = first_failure(graded_requests(domain.schema, task, changes)) is None
    else:
        passes = _passes(stage, task, task.reference, writes_only=writes_only)
    if not passes:
        raise Unfit("its reference does not leave the expected change")
    return stage.world


def _passes(stage: Stage, task: Task, calls: Reference, *, writes_only: bool = False) -> bool:
    change = replayed(stage, calls, writes_only=writes_only)
    return same_change(stage.domain.schema, task.expected, change, task.open_fields)


def _as_asked(task: Task) -> tuple[object, ...]:
    return task.request, task.policy, task.services, task.user, task.now


def _prove_again(domain: Domain, replica: Replica, family: AnyFamily, task: Task) -> None:
    params = params_from_json(task.params)
    opening = task.request.removesuffix(f" {MORE_TO_COME}")
    try:
        wordings = [one for one in family.wordings if render(one.split(NEXT_MESSAGE)[0], params) == opening]
    except KeyError:
        wordings = []
    if not wordings:
        raise Unfit("its request is not one of its family's wordings; build the tasks again")
    proof = proof_of(domain, replica, family, task.user, params, clean=task.clean)
    # A conversation's wordings may open alike.
    proofs = [proof.task(task.id, wording) for wording in wordings]
    proven = next((one for one in proofs if one.requests == task.requests), proofs[0])
    compared = ("expected", "requests", "profile", "open_fields", "near_misses", "capabilities", "mess")
    for name in (*compared, *Scene.model_fields):
        if getattr(proven, name) != getattr(task, name):
            raise Unfit(f"its family now gives other {name}; build the tasks again")
