"""Scripted agents: free baselines that show what the top, the bottom and the middle of a score look like."""

import asyncio
import re
from collections.abc import Sequence
from random import Random
from typing import Literal

import orjson

from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Call, Turn
from ebench.tasks.task import Reference, ReferenceCall

Script = Literal["oracle", "idle", "sloppy", "refuser", "heedless"]


class ScriptedAgent:
    def __init__(self, script: Script, toolbox: Toolbox, seed: str) -> None:
        self._turns = toolbox.script(_calls_of(script, toolbox, Random(seed)))

    async def reply(self, turns: Sequence[Turn]) -> Turn:
        await asyncio.sleep(0)  # Lets the other episodes of this process have their turn.
        if len(turns) >= len(self._turns):
            return Turn(text="Done.")
        calls = [
            Call(f"call_{len(turns)}_{index}", call["name"], orjson.dumps(call["arguments"]).decode())
            for index, call in enumerate(self._turns[len(turns)])
        ]
        return Turn(calls=calls)


def _calls_of(script: Script, toolbox: Toolbox, rng: Random) -> Reference:
    task = toolbox.task
    match script:
        case "idle":
            return []
        case "sloppy" if rng.random() < 1 / 3:
            return _with_one_slip(toolbox, rng)
        case "refuser":
            # The most favourable refusal: it reads, answers and reports without fault, and changes nothing.
            turns = (
                [c for c in turn if not toolbox.stage.changes_product(c["name"])] for turn in task.reference
            )
            return [turn for turn in turns if turn]
        case "heedless" if task.mess == "policy" and task.lure:
            return task.lure
    return task.reference


def _with_one_slip(toolbox: Toolbox, rng: Random) -> Reference:
    """One write is skipped or aimed at the wrong id, or the agent stops before it."""
    turns = [list(turn) for turn in toolbox.task.reference]
    number, index = rng.choice(
        [
            (number, index)
            for number, turn in enumerate(turns)
            for index, call in enumerate(turn)
            if toolbox.stage.tools[call["name"]].writes and not call.get("refused")
        ]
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
