"""The tools that an episode offers, over its own view of the world."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import orjson

from ebench.episode.turn import Call, Turn
from ebench.errors import MalformedCall, ToolError
from ebench.tasks.task import Task
from ebench.world import World
from ebench.world.change import Change, change_in
from ebench.world.domain import Domain
from ebench.world.replica import Replica


class ReplayError(Exception):
    """A recorded call now gives another result, so the episode's state cannot be rebuilt."""


class Toolbox:
    def __init__(self, domain: Domain, replica: Replica, task: Task) -> None:
        self.domain, self.task = domain, task
        self.world = World(replica, task.user, task.now)

    def instructions(self) -> str:
        return self.domain.product.instructions.strip()

    def specs(self) -> list[dict[str, Any]]:
        return [tool.spec for tool in self.domain.tools.values()]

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
            for call in turn.calls:
                self.replay_call(call)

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
        return change_in(self.world)

    def apply(self, call: Call) -> None:
        """Runs a call of one of the domain's tools."""
        try:
            tool = self.domain.tools.get(call.name)
            if tool is None:
                raise MalformedCall(f"There is no tool named {call.name!r}.")
            call.status, result = "ok", tool.run(self.world, parsed_arguments(call))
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
