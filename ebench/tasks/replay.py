"""Runs a reference, and checks the state that it leaves."""

from ebench.errors import ToolError
from ebench.tasks.family import Disproved
from ebench.tasks.stage import Stage
from ebench.tasks.task import Reference, Task
from ebench.world import World
from ebench.world.change import Change
from ebench.world.domain import Domain
from ebench.world.invariants import broken
from ebench.world.replica import words_in


def replayed(stage: Stage, reference: Reference, *, writes_only: bool = False) -> Change:
    for turn in reference:
        for call in turn:
            name = call["name"]
            try:
                if not writes_only or name not in stage.tools or stage.tools[name].writes:
                    stage.call(name, call["arguments"])
            except ToolError as refusal:
                if not call.get("refused"):
                    raise Disproved(f"the reference's call of {name} is refused: {refusal}") from None
    return stage.change()


def replayed_requests(stage: Stage, task: Task, *, writes_only: bool = False) -> list[Change]:
    """The change after each request."""
    for reference in task.references():
        replayed(stage, reference, writes_only=writes_only)
        stage.next_request()
    return stage.earlier


def broken_by_writes(domain: Domain, world: World) -> list[str]:
    touched = {name.lower() for name in world.touched}
    return broken(world, (rule for rule in domain.invariants if touched & words_in(rule.violations)))
