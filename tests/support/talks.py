"""Playing the library's conversations in a test."""

import asyncio
import json

from support.worlds import LIBRARY, opened

from ebench.episode.loop import run_episode
from ebench.episode.modes import MODES
from ebench.episode.scripted import ScriptedAgent
from ebench.episode.turn import Call, Turn
from ebench.tasks.task import read_tasks

DIALOGUES, THREADS = (
    read_tasks(LIBRARY / f"tasks/library/{suite}.jsonl") for suite in ("dialogues", "threads")
)
HOLIDAY, FEE, THREAD = DIALOGUES[0], DIALOGUES[-1], THREADS[0]


class Says:
    """Takes the given steps in order: a text is a reply, and a list is a turn of reference calls."""

    def __init__(self, *steps):
        self.steps = steps

    async def reply(self, turns):
        step = [*self.steps, *["Done."] * 99][sum(turn.speaker == "agent" for turn in turns)]
        if isinstance(step, str):
            return Turn(step)
        return Turn(calls=[Call("id", call["name"], json.dumps(call["arguments"])) for call in step])


def call(name, /, **arguments):
    return {"name": name, "arguments": arguments}


def talk(task, agent, mode="base", max_turns=99, recorded=(), **cast):
    """Returns the verdict, with the episode's turns on it. `agent` may name a scripted one."""
    toolbox, turns = MODES[mode](*opened("library"), task), list(recorded)
    if isinstance(agent, str):
        agent = ScriptedAgent(agent, toolbox, "0")
    cast = {role: make(toolbox) for role, make in cast.items()}
    verdict = asyncio.run(
        run_episode(toolbox, agent, max_turns=max_turns, recorded=recorded, on_turn=turns.append, **cast)
    )
    verdict.turns = turns
    return verdict
