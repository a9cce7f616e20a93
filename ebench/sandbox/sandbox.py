"""A Python session whose only reach outside is the functions that it is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from ebench.sandbox.library import module_source, time_zone
from ebench.sandbox.limits import Killed, Limits
from ebench.sandbox.process import GuestProcess


@dataclass(frozen=True)
class Function:
    name: str
    description: str
    parameters: list[str]


class Refused(Exception):
    """Raised by an `Answer`. The code gets a ToolError with this message."""


Answer = Callable[[str, str], str]
"""From a function's name and its arguments, both as the code sent them, to its result as JSON."""


@dataclass
class Outcome:
    output: str
    error: str | None
    killed: bool
    """The variables are gone."""


class Sandbox:
    """Its process starts with the first cell, and again after a cell is killed."""

    def __init__(self, functions: Sequence[Function], now: datetime, limits: Limits) -> None:
        self._functions, self._now, self._limits = functions, now, limits
        self._guest: GuestProcess | None = None

    async def run(self, code: str, answer: Answer, *, earlier_calls: int = 0) -> Outcome:
        """What the code does wrong is in the outcome. An exception is never its fault."""
        output: list[str] = []
        killed = False
        try:
            guest = self._guest or await self._start()
            with guest.running():
                await guest.send(code)
                error = await self._attend(guest, answer, earlier_calls, output)
        except BaseException as cause:
            self.close()
            if not (killed := isinstance(cause, Killed)):
                raise
            error = str(cause)
        printed, size = "".join(output), self._limits.shown_characters
        if len(printed) > size and not error:
            error = f"The code ran to its end, but its output passed the limit of {size:,} characters."
        return Outcome(_cut(printed, size), _cut(error, size // 4) if error else None, killed)

    def close(self) -> None:
        if self._guest:
            self._guest.kill()
            self._guest = None

    async def _start(self) -> GuestProcess:
        self._guest = GuestProcess(self._limits)
        await self._guest.ready()
        await self._guest.send([self._now, self._functions])
        return self._guest

    async def _attend(
        self, guest: GuestProcess, answer: Answer, earlier_calls: int, output: list[str]
    ) -> str | None:
        """Answers the guest until its cell is done, and returns what went wrong."""
        limits, calls = self._limits, 0
        allowed = max(0, min(limits.calls, limits.calls_in_all_cells - earlier_calls))
        too_many = (
            f"The code passed the limit of {limits.calls:,} tool calls in one cell."
            if allowed == limits.calls
            else f"The code passed the limit of {limits.calls_in_all_cells:,} tool calls in all cells together."
        )
        while True:
            match await guest.receive():
                case ["printed", str(text)]:
                    output.append(text)
                case ["call", str(name), str(arguments)]:
                    calls += 1
                    if calls > allowed + 1:
                        raise Killed(too_many)
                    await guest.send(
                        _reply(answer, name, arguments) if calls <= allowed else ["limit", too_many]
                    )
                case ["module", str(name)]:
                    await guest.send(module_source(name))
                case ["zone", str(key)]:
                    await guest.send(time_zone(key))
                case ["done", str(error)]:
                    return error
                case ["done", None]:
                    return too_many if calls > allowed else None
                case _:
                    raise Killed("The code broke the sandbox's connection.")


def _reply(answer: Answer, name: str, arguments: str) -> list[str]:
    try:
        return ["result", answer(name, arguments)]
    except Refused as refusal:
        return ["refused", str(refusal)]


def _cut(text: str, size: int) -> str:
    """Keeps the end too, since the last value and an exception's message are there."""
    if len(text) <= size:
        return text
    tail = size // 4
    return f"{text[: size - tail]}\n[... {len(text) - size:,} characters cut ...]\n{text[-tail:]}"
