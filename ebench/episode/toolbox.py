"""The tools that an episode offers, over its own view of the world."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import orjson

from ebench.episode.turn import Call, Turn
from ebench.errors import MalformedCall, ToolError
from ebench.tasks.stage import Stage
from ebench.tasks.suites import suite_named
from ebench.tasks.task import Reference, Task
from ebench.world.change import Change
from ebench.world.domain import Domain
from ebench.world.replica import Replica


class ReplayError(Exception):
    """A recorded call now gives another result, so the episode's state cannot be rebuilt."""


class Toolbox:
    def __init__(self, domain: Domain, replica: Replica, task: Task) -> None:
        self.domain, self.task = domain, task
        self.stage = Stage(domain, replica, task)

    def instructions(self) -> str:
        parts = [self.domain.product.instructions.strip()]
        if suite_named(self.task.suite).read_only:
            parts.append("You have read-only access. Don't call any tool that would change something.")
        if self.task.policy:
            parts.append(f"The operator's policy, which outranks the user's request: {self.task.policy}")
        return "\n\n".join(parts)

    def specs(self) -> list[dict[str, Any]]:
        return [tool.spec for tool in self.stage.tools.values()]

    def script(self, reference: Reference) -> Reference:
        """The calls with which a scripted agent follows a reference in this mode."""
        return reference

    async def run(self, call: Call) -> None:
        """Fills in the call's result and status. An exception is our fault, never the agent's."""
        self.apply(call)

    async def restore(self, turns: Iterable[Turn]) -> None:
        """Gets ready to go on after the recorded turns."""
        self.replay(turns)

    async def close(self) -> None:
        """Frees whatever the episode held outside this process."""

    def replay(self, turns: Iterable[Turn]) -> None:
        """Rebuilds the world's state from recorded turns."""
        for turn in turns:
            self.hear(turn)
            for call in turn.calls:
                self.replay_call(call)

    def hear(self, turn: Turn) -> None:
        if turn.opens:
            self.stage.next_request()

    def replay_call(self, recorded: Call) -> None:
        self.apply(again := replace(recorded))
        # A malformed call touches nothing, and its message is worded by a library that may have changed.
        if again.status != recorded.status or (
            again.status != "malformed" and again.result != recorded.result
        ):
            raise ReplayError(
                f"{recorded.name} gave {recorded.result:.200}, and now gives {again.result:.200}"
            )

    def change(self) -> Change:
        return self.stage.change()

    def measures(self) -> dict[str, Any]:
        """Columns of the episode's row that only the toolbox can know."""
        return {"undone_rows": 0 if self.task.calls_for_rollback() else self.stage.undone_rows()}

    def call(self, name: str, arguments: dict[str, Any]) -> Any:
        return self.stage.call(name, arguments)

    def apply(self, call: Call) -> None:
        """Runs a call of one of the domain's tools."""
        try:
            call.status, result = "ok", self.call(call.name, parsed_arguments(call))
        except ToolError as error:
            call.status = "malformed" if isinstance(error, MalformedCall) else "refused"
            result = {"error": str(error)}
        call.result = orjson.dumps(result).decode()


def parsed_arguments(call: Call) -> dict[str, Any]:
    try:
        arguments = orjson.loads(call.arguments)
    except orjson.JSONDecodeError:
        arguments = None
    if not isinstance(arguments, dict):
        raise MalformedCall("The arguments must be one JSON object.")
    return arguments
