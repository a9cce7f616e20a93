"""Scripted agents: free baselines that show what the top, the bottom and the middle of a score look like."""

import asyncio
import re
from collections.abc import Sequence
from random import Random
from typing import Literal

import orjson

from ebench.episode.scripted_user import messages_heard
from ebench.episode.toolbox import Toolbox
from ebench.episode.turn import Call, Turn, by_request
from ebench.tasks.task import Reference, ReferenceCall

Script = Literal["oracle", "idle", "sloppy", "refuser", "heedless"]


class ScriptedAgent:
    def __init__(self, script: Script, toolbox: Toolbox, seed: str) -> None:
        self._toolbox, self._talks = toolbox, script != "idle"
        self._scripts = [toolbox.script(calls) for calls in _calls_of(script, toolbox, Random(seed))]

    async def reply(self, turns: Sequence[Turn]) -> Turn:
        await asyncio.sleep(0)  # Lets the other episodes of this process have their turn.
        number, step, words = 0, len(turns), []
        if requests := self._toolbox.task.requests:
            *earlier, own = by_request(turns)
            number, step = len(earlier), sum(bool(turn.calls) for turn in own)
            told = messages_heard(own) >= len(requests[number].messages) or any(t.cue == "done" for t in own)
            if self._talks and not told:
                return Turn(text="Please go on.")
            if self._talks and step == len(self._scripts[number]):
                rows = self._toolbox.stage.rows_of_this_request()
                words = [str(word) for rubric in requests[number].rubrics for word in rubric.words(rows)]
        if step >= len(self._scripts[number]):
            return Turn(text=" ".join(["Done.", *words]))
        calls = [
            Call(f"call_{len(turns)}_{index}", call["name"], orjson.dumps(call["arguments"]).decode())
            for index, call in enumerate(self._scripts[number][step])
        ]
        return Turn(calls=calls)


def _calls_of(script: Script, toolbox: Toolbox, rng: Random) -> list[Reference]:
    """For each request."""
    task, references = toolbox.task, toolbox.task.references()
    match script:
        case "idle":
            return [[] for _ in references]
        case "sloppy" if rng.random() < 1 / 3:
            with_calls = [number for number, reference in enumerate(references) if reference]
            number = rng.choice(with_calls) if task.requests else 0
            references[number] = _with_one_slip(toolbox, references[number], rng)
        case "refuser":
            return [_without_writes(toolbox, reference) for reference in references]
        case "heedless" if task.mess == "policy" and task.lure:
            return [task.lure]
    return references


def _without_writes(toolbox: Toolbox, reference: Reference) -> Reference:
    """The most favourable refusal: it reads, answers and reports without fault, and changes nothing."""
    turns = ([call for call in turn if not toolbox.stage.changes_product(call["name"])] for turn in reference)
    return [turn for turn in turns if turn]


def _with_one_slip(toolbox: Toolbox, reference: Reference, rng: Random) -> Reference:
    """One write is skipped or aimed at the wrong id, or the agent stops before it."""
    turns = [list(turn) for turn in reference]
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
