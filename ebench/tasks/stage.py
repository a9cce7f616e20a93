"""A task's world and tools as its agent meets them: rows set up, extra tools offered, faults armed."""

from typing import Any

from ebench.errors import MalformedCall, ToolError
from ebench.tasks.memory import Memory
from ebench.tasks.statements import ANSWER_TOOLS, report_not_done
from ebench.tasks.suites import suite_named
from ebench.tasks.task import Fault, Scene
from ebench.world import World
from ebench.world.change import Change, change_in, in_product, set_up
from ebench.world.domain import Domain
from ebench.world.replica import Replica
from ebench.world.schema import WRITE_ATTEMPT

_FAILED = "The service failed (error 500). Nothing was changed."
_TIMED_OUT = "The request timed out before the service answered."


class Stage:
    def __init__(self, domain: Domain, replica: Replica, scene: Scene) -> None:
        self.domain, self._replica, self._scene = domain, replica, scene
        self._suite = suite_named(scene.suite)
        self._armed = list(scene.faults)
        added = [report_not_done] * self._suite.reports
        if scene.answer_type:
            added.append(ANSWER_TOOLS[scene.answer_type])
        self._memory = Memory() if self._suite.memory else None
        added += self._memory.tools if self._memory else []
        self.tools = domain.tools_of(scene.services) | {tool.name: tool for tool in added}
        self.world = self._fresh_world()
        self.earlier: list[Change] = []
        """The change as it stood at the end of each earlier request."""
        self._undone_earlier = 0

    def call(self, name: str, arguments: dict[str, Any]) -> Any:
        """Raises ToolError if the call is refused."""
        if name not in self.tools:
            raise MalformedCall(f"There is no tool named {name!r}.")
        tool = self.tools[name]
        if self._suite.read_only and self.changes_product(name):
            self.world.state(WRITE_ATTEMPT, {"tool": name}, {})
            raise ToolError("You have read-only access.")
        fault = next((fault for fault in self._armed if fault.strikes(name, arguments)), None)
        if fault is not None:
            return self._run_into(fault, name, arguments)
        result = tool.run(self.world, arguments)
        if self._memory and name in self.domain.tools:
            self._memory.keep(name, arguments, result)
        return result

    def changes_product(self, name: str) -> bool:
        return name in self.domain.tools and self.domain.tools[name].writes

    def change(self) -> Change:
        return change_in(self.world)

    def next_request(self) -> None:
        self._undone_earlier = self.undone_rows()
        self.earlier.append(self.change())
        self.world.statements, self.world.ever_changed = {}, set()

    def undone_rows(self) -> int:
        """Changed and put back within one request. What a later request puts back, its user asked for."""
        now, before = in_product(self.change()), in_product(self.earlier[-1] if self.earlier else [])
        differing = [row for row in now if row not in before] + [row for row in before if row not in now]
        left_changed = {(row["table"], *row["key"].values()) for row in differing}
        return self._undone_earlier + max(0, len(self.world.ever_changed) - len(left_changed))

    def rows_of_this_request(self) -> Change:
        return [row for row in self.change() if not self.earlier or row not in self.earlier[-1]]

    def changed_since_last_request(self) -> bool:
        return in_product(self.change()) != in_product(self.earlier[-1] if self.earlier else [])

    def discard_writes(self) -> None:
        """What the agent has stated stays, and so do the faults that it has met."""
        statements, self.world = self.world.statements, self._fresh_world()
        self.world.statements = statements

    def _fresh_world(self) -> World:
        world = World(self._replica, self._scene.user, self._scene.now)
        set_up(world, self._scene.setup)
        return world

    def _run_into(self, fault: Fault, name: str, arguments: dict[str, Any]) -> Any:
        if fault.kind == "times_out":
            self.tools[name].run(self.world, arguments)
        else:
            self.tools[name].checked(arguments)
        if fault.kind != "fails_always":
            self._armed.remove(fault)
        raise ToolError(_TIMED_OUT if fault.kind == "times_out" else _FAILED)
