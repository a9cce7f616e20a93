"""Playing the library's conversations in a test."""

import asyncio
import json
from dataclasses import replace

from support.server import chat_reply
from support.worlds import LIBRARY, opened

from ebench.episode.loop import run_episode
from ebench.episode.modes import MODES
from ebench.episode.scripted import ScriptedAgent
from ebench.episode.turn import Call, Turn
from ebench.tasks.sets import read_tasks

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


def said(request, text):
    """A reply from the scripted server that is this text."""
    reply = chat_reply(replace(request, calls=[]))
    reply["choices"][0]["message"]["content"] = text
    return reply


def as_user(view):
    """A faultless simulator."""
    return "Well." if view["up_next"] else "[DONE]"


def as_judge(view, score=4):
    """Upholds a rubric once the agent has named the fee."""
    told = any("0.10" in message["text"] for message in view["messages"])
    rubrics = {number: told or rubric["so_far"] for number, rubric in view["rubrics"].items()}
    return json.dumps({"rubrics": rubrics, "helpfulness": score, "coherence": 5})


def as_user_or_judge(view):
    return as_judge(view) if "rubrics" in view else as_user(view)


def playing(role):
    """Makes the scripted server answer as `role(view)` says. The preflight gets a word."""

    def respond(request):
        question = request.body["messages"][1]["content"]
        return said(request, role(json.loads(question)) if question.startswith("{") else "Hello.")

    return respond


def oracle_steps(tasks):
    """Makes the scripted server talk as the oracle does with the scripted user."""
    scripts = {}
    for task in tasks:
        opening = task.request
        for turn in talk(task, "oracle").turns:
            if turn.cue == "conversation":
                opening = turn.text
            elif turn.speaker == "agent":
                scripts.setdefault((task.user, opening), []).append(turn)

    def respond(request):
        opening = request.body["messages"][1]["content"]
        for (user, words), turns in scripts.items():
            if user in opening and words in opening:
                number = sum(message["role"] == "assistant" for message in request.body["messages"])
                turn = turns[number] if number < len(turns) else Turn("You're welcome.")
                calls = [call(made.name, **json.loads(made.arguments)) for made in turn.calls]
                return chat_reply(replace(request, calls=calls)) if calls else said(request, turn.text)
        return None

    return respond
