"""Code-mode episodes whose agent is a list of cells."""

import asyncio

import orjson
from support.worlds import LIBRARY, opened

from ebench.episode.code_toolbox import CodeToolbox
from ebench.episode.loop import run_episode
from ebench.episode.turn import Call, Turn
from ebench.sandbox.limits import Limits
from ebench.tasks.sets import read_tasks, task_file


def tasks_of(domain):
    return read_tasks(task_file(domain, "core", LIBRARY if domain == "library" else None))


def toolbox_for(task=None, **limits):
    task = task or tasks_of("library")[0]
    return CodeToolbox(*opened(task.domain), task, Limits(**limits))


def cell(code):
    return Call("cell", "exec_code", orjson.dumps({"code": code}).decode())


class Episode:
    """Runs each cell in a turn of its own, after the recorded turns, and then stops."""

    def __init__(self, *cells, task=None, recorded=(), **limits):
        self.toolbox = toolbox_for(task, **limits)
        self.turns, self._recorded, self._cells = list(recorded), recorded, iter(cells)

    async def reply(self, turns):
        code = next(self._cells, None)
        return Turn(text="Done.") if code is None else Turn(calls=[cell(code)])

    async def play(self):
        self.verdict = await run_episode(
            self.toolbox, self, max_turns=100, recorded=self._recorded, on_turn=self.turns.append
        )
        self.calls = [call for turn in self.turns for call in turn.calls]
        self.results = [orjson.loads(call.result) for call in self.calls]
        return self


def play(*cells, **options):
    return asyncio.run(Episode(*cells, **options).play())


def printed(*cells, **options):
    """The last cell's output, when no cell fails."""
    results = play(*cells, **options).results
    assert [result.get("error") for result in results] == [None] * len(results)
    return results[-1]["output"].strip()
