"""Scripted agents: free baselines that show what the top, the bottom and the middle of a score look like."""

import asyncio
import re
from collections.abc import Sequence
from random import Random
from typing import Literal

import orjson

from ebench.episode.code_toolbox import CodeToolbox
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import EXEC_CODE, Call, Turn
from ebench.tasks.task import Reference, ReferenceCall

Script = Literal["oracle", "idle", "sloppy"]


class ScriptedAgent:
    def __init__(self, script: Script, toolbox: Toolbox, seed: str) -> None:
        self._turns = [] if script == "idle" else toolbox.task.reference
        if script == "sloppy" and (rng := Random(seed)).random() < 1 / 3:
            self._turns = _with_one_slip(toolbox, rng)
        if isinstance(toolbox, CodeToolbox):
            self._turns = [[_as_one_cell(turn)] for turn in self._turns]

    async def reply(self, turns: Sequence[Turn]) -> Turn:
        await asyncio.sleep(0)  # Lets the other episodes of this process have their turn.
        if len(turns) >= len(self._turns):
            return Turn(text="Done.")
        calls = [
            Call(f"call_{len(turns)}_{index}", call["name"], orjson.dumps(call["arguments"]).decode())
            for index, call in enumerate(self._turns[len(turns)])
        ]
        return Turn(calls=calls)


def _as_one_cell(calls: list[ReferenceCall]) -> ReferenceCall:
    """A refusal doesn't stop the calls after it, just as in a turn of direct calls."""
    pairs = ", ".join(f"({call['name']}, {call['arguments']!r})" for call in calls)
    code = (
        f"for tool, arguments in [{pairs}]:\n"
        "    try:\n        tool(**arguments)\n"
        "    except ToolError as error:\n        print(error)"
    )
    return ReferenceCall(name=EXEC_CODE, arguments={"code": code})


def _with_one_slip(toolbox: Toolbox, rng: Random) -> Reference:
    """One write is skipped or aimed at the wrong id, or the agent stops before it."""
    turns = [list(turn) for turn in toolbox.task.reference]
    tools = toolbox.domain.tools
    number, index = rng.choice(
        [(n, i) for n, turn in enumerate(turns) for i, call in enumerate(turn) if tools[call["name"]].writes]
    )
    call = turns[number].pop(index)
    slip = rng.choice(["skip", "stop", "wrong id"])
    if slip == "stop":
        turns[number:] = [turns[number][:index]]
    elif slip == "wrong id" and (astray := _with_next_id(call)):
        turns[number].insert(index, astray)
    return [turn for turn in turns if turn]


def _with_next_id(call: ReferenceCall) -> ReferenceCall | None:
    for name, value in reversed(call["arguments"].items()):
        if isinstance(value, str) and (parts := re.fullmatch(r"([A-Za-z]+)(\d{4,})", value)):
            neighbour = f"{parts[1]}{int(parts[2]) + 1:0{len(parts[2])}}"
            return ReferenceCall(name=call["name"], arguments=call["arguments"] | {name: neighbour})
    return None
