"""The record of an episode. Its history is rebuilt from these turns, and its state by replaying their calls."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

EXEC_CODE = "exec_code"
"""The tool that code mode adds."""
Speaker = Literal["agent", "user", "judge"]
UserFault = Literal["leaked", "dropped", "invented", "unusable"]


@dataclass(slots=True)
class Call:
    id: str
    name: str
    arguments: str
    """As the agent wrote them, which may not be JSON."""
    result: str = ""
    status: Literal["ok", "refused", "malformed"] = "ok"
    inner: list["Call"] = field(default_factory=list)
    """The calls that this call's code made, in order."""


@dataclass(slots=True)
class Usage:
    input_tokens: int = 0
    """Cached ones included, both read and written."""
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    """Reasoning included."""
    reasoning_tokens: int = 0


@dataclass(slots=True)
class Turn:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    speaker: Speaker = "agent"
    finish: Literal["stop", "length", "context"] = "stop"
    """`length`: the reply was cut off. `context`: there was no reply, because the history didn't fit."""
    cue: Literal["request", "conversation", "done"] | None = None
    """A user's turn may open the next request, open it in a new conversation, or be its last word on this one."""
    fault: UserFault | None = None
    """What was wrong with a simulated user's `reply`. The agent heard only the scripted user's words."""
    unparsed: bool = False
    """The text holds tool-call markup that the server did not turn into a call."""
    reply: str | None = None
    """The server's message as JSON, reasoning included."""
    served_model: str | None = None
    usage: Usage | None = None
    seconds: float = 0
    cost_usd: float | None = None
    gpu_seconds: float | None = None
    """Its share of a self-hosted server's busy time."""

    @property
    def opens(self) -> bool:
        return self.cue in ("request", "conversation")


def by_request(turns: Iterable[Turn]) -> list[list[Turn]]:
    """The turns of the agent and the user, for each request that has been opened."""
    parts: list[list[Turn]] = [[]]
    for turn in turns:
        if turn.opens:
            parts.append([])
        if turn.speaker != "judge":
            parts[-1].append(turn)
    return parts


def tool_calls(turns: Iterable[Turn]) -> Iterator[Call]:
    """Those that code made stand in place of the code."""
    for turn in turns:
        for call in turn.calls:
            yield from call.inner if call.name == EXEC_CODE else [call]
