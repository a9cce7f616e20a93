"""Code mode: the domain's tools, and `exec_code`, which runs Python that can call them."""

import re
from collections.abc import Iterable
from typing import Any

import orjson

from ebench.episode.toolbox import Toolbox, parsed_arguments
from ebench.episode.turn import EXEC_CODE, Call, Turn
from ebench.errors import MalformedCall
from ebench.sandbox.limits import Limits
from ebench.sandbox.sandbox import Function, Refused, Sandbox
from ebench.sandbox.zygote import shared_zygote
from ebench.tasks.task import Reference, ReferenceCall, Task
from ebench.world.domain import Domain
from ebench.world.replica import Replica

_DESCRIPTION = (
    "Run Python 3 code. Every other tool is a function there, already defined, with the same name and keyword "
    "arguments. It returns the tool's result as dicts and lists, or raises ToolError. "
    "You get back what the code prints and the value of its last expression. Variables last between calls. "
    "Writes made before an exception stand. The standard library is there, but no other packages, files or "
    "network. Limits per call: {0.cpu_seconds:g} s of CPU, {0.memory_mb} MB, {0.calls:,} tool calls, "
    "{0.shown_characters:,} characters of output."
)
_RESET = "The code was killed, and all variables and imports are gone. Writes that it had made stand."
_RESTARTED = (
    "Python was restarted before this code ran, so earlier variables and imports are gone. Writes stand."
)


class _Diverged(Exception):
    """A cell that was run again made other calls than it had."""


class CodeToolbox(Toolbox):
    def __init__(self, domain: Domain, replica: Replica, task: Task, limits: Limits | None = None) -> None:
        super().__init__(domain, replica, task)
        self._limits = limits or Limits()
        functions = [
            Function(spec["name"], spec["description"], list(spec["parameters"]["properties"]))
            for spec in super().specs()
        ]
        self._sandbox = Sandbox(functions, task.now, self._limits)
        self._inner_calls = 0
        self._to_run_again: list[tuple[Call, int]] = []
        """The recorded cells that made the present variables, each with the number of inner calls before it."""

    def specs(self) -> list[dict[str, Any]]:
        parameters = {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]}
        exec_code = {
            "name": EXEC_CODE,
            "description": _DESCRIPTION.format(self._limits),
            "parameters": parameters,
        }
        return [*super().specs(), exec_code]

    def script(self, reference: Reference) -> Reference:
        return [[_as_one_cell(turn)] for turn in reference]

    async def run(self, call: Call) -> None:
        if call.name != EXEC_CODE:
            return self.apply(call)
        try:
            code = _code_of(call)
        except MalformedCall as error:
            call.status, call.result = "malformed", orjson.dumps({"error": str(error)}).decode()
            return None

        def answer(name: str, arguments: str) -> str:
            self.apply(inner := Call(f"{call.id}.{len(call.inner)}", name, arguments))
            call.inner.append(inner)
            return _returned(inner)

        restored = await self._restore_variables()
        outcome = await self._sandbox.run(code, answer, earlier_calls=self._inner_calls)
        self._inner_calls += len(call.inner)
        notes = {
            "restarted": None if restored else _RESTARTED,
            "error": outcome.error,
            "reset": _RESET if outcome.killed else None,
        }
        result = {"output": outcome.output} | {name: note for name, note in notes.items() if note}
        call.status, call.result = "refused" if outcome.error else "ok", orjson.dumps(result).decode()
        return None

    async def restore(self, turns: Iterable[Turn]) -> None:
        shared_zygote()  # It starts while the model writes its first reply.
        self.replay(turns)

    async def close(self) -> None:
        self._sandbox.close()

    def hear(self, turn: Turn) -> None:
        """Only the memory tools reach into a new conversation, as in any other mode."""
        super().hear(turn)
        if turn.cue == "conversation":
            self._sandbox.close()
            self._to_run_again.clear()

    def replay_call(self, recorded: Call) -> None:
        """Runs no code. The cells are run again only if the episode goes on to another."""
        if recorded.name != EXEC_CODE:
            return super().replay_call(recorded)
        for inner in recorded.inner:
            super().replay_call(inner)
        result = orjson.loads(recorded.result)
        if result.keys() & {"restarted", "reset"}:
            self._to_run_again.clear()
        if recorded.status != "malformed" and "reset" not in result:
            self._to_run_again.append((recorded, self._inner_calls))
        self._inner_calls += len(recorded.inner)
        return None

    async def _restore_variables(self) -> bool:
        """If a cell doesn't repeat itself, the variables aren't those that the model knows, so none are kept."""
        cells, self._to_run_again = self._to_run_again, []
        for cell, earlier_calls in cells:
            if not await self._repeats(cell, earlier_calls):
                self._sandbox.close()
                return False
        return True

    async def _repeats(self, cell: Call, earlier_calls: int) -> bool:
        """Runs a cell against its recorded results. The world is not touched."""
        recorded = iter(cell.inner)

        def answer(name: str, arguments: str) -> str:
            inner = next(recorded, None)
            if inner is None or (inner.name, inner.arguments) != (name, arguments):
                raise _Diverged
            return _returned(inner)

        try:
            outcome = await self._sandbox.run(_code_of(cell), answer, earlier_calls=earlier_calls)
        except _Diverged:
            return False
        before = orjson.loads(cell.result)
        return (
            not outcome.killed
            and next(recorded, None) is None
            and bool(outcome.error) == ("error" in before)
            and _without_addresses(outcome.output) == _without_addresses(before["output"])
        )


def _as_one_cell(calls: list[ReferenceCall]) -> ReferenceCall:
    """A refusal doesn't stop the calls after it, just as in a turn of direct calls."""
    pairs = ", ".join(f"({call['name']}, {call['arguments']!r})" for call in calls)
    code = (
        f"for tool, arguments in [{pairs}]:\n"
        "    try:\n        tool(**arguments)\n"
        "    except ToolError as error:\n        print(error)"
    )
    return ReferenceCall(name=EXEC_CODE, arguments={"code": code})


def _code_of(call: Call) -> str:
    arguments = parsed_arguments(call)
    if arguments.keys() != {"code"} or not isinstance(code := arguments["code"], str):
        raise MalformedCall(f"{EXEC_CODE} takes one argument, code, which is a string of Python.")
    return code


def _returned(inner: Call) -> str:
    if inner.status != "ok":
        raise Refused(orjson.loads(inner.result)["error"])
    return inner.result


def _without_addresses(output: str) -> str:
    return re.sub(r" at 0x[0-9a-f]+", "", output)
