"""Episodes for a training loop: start a task, call its tools, get the reward."""

import asyncio
import os
from collections.abc import Callable, Coroutine, Mapping
from functools import cache
from pathlib import Path
from threading import Lock, Thread
from typing import Any, Self, TypeVar, get_args

import orjson

from ebench.endpoints import chat
from ebench.episode.agent import briefing_for
from ebench.episode.driven import DrivenEpisode
from ebench.episode.modes import toolbox_type
from ebench.episode.verdict import Verdict
from ebench.errors import UserError, unknown
from ebench.tasks.check import check_runnable
from ebench.tasks.sets import read_tasks, task_file
from ebench.tasks.split import Split, is_bundled, split_of
from ebench.tasks.task import Task
from ebench.training.messages import Message, conversations, turn_in
from ebench.world.domain import load_domain
from ebench.world.frozen import load_world, world_folder

Result = TypeVar("Result")
_STARTING = Lock()


class TaskSet:
    """One suite of a domain, with its world in memory. Its episodes are independent of each other."""

    def __init__(
        self,
        domain: str,
        *,
        data: str | Path | None = None,
        suite: str = "core",
        split: Split | None = None,
        mode: str = "base",
        max_turns: int = 100,
        text_arguments: bool = False,
        bundled_test_tasks: bool = False,
    ) -> None:
        if split not in (None, *get_args(Split)):
            raise unknown("split", str(split), get_args(Split))
        folder = None if data is None else Path(data).expanduser()
        self._domain = load_domain(domain, folder)
        self._toolbox_type, self._max_turns = toolbox_type(suite, mode), max_turns
        self._text_arguments = text_arguments
        path = task_file(domain, suite, folder)
        tasks = [task for task in read_tasks(path) if not task.judged_rubrics()]
        self.tasks = [task for task in tasks if bundled_test_tasks or not is_bundled(task)]
        if tasks and not self.tasks:
            raise UserError(
                f"{path} holds the bundled test tasks. Give data= a fresh set (`ebench fill --seed N`, then "
                "`ebench tasks build --seed N`), or ask for them with bundled_test_tasks=True."
            )
        self.tasks = [task for task in self.tasks if split in (None, split_of(domain, task.family))]
        if not self.tasks:
            raise UserError(
                f"{path} has no tasks" + (f" of a family in the {split} split." if split else ".")
            )
        self._replica = load_world(self._domain, world_folder(self._domain, folder))
        self._by_id = {task.id: task for task in self.tasks}
        self._checked: set[str] = set()

    def start(self, task: Task | str) -> "Rollout":
        """A new episode of one of `tasks`, which may be given by its id."""
        task_id = task if isinstance(task, str) else task.id
        if task_id not in self._by_id:
            raise unknown("task", task_id, self._by_id)
        chosen = self._by_id[task_id]
        if not isinstance(task, str) and task is not chosen and task != chosen:
            raise UserError(f"That {task_id} belongs to another set of tasks.")

        async def started() -> Rollout:
            if task_id not in self._checked:
                check_runnable(self._domain, self._replica, chosen)
                self._checked.add(task_id)
            toolbox = self._toolbox_type(self._domain, self._replica, chosen)
            return Rollout(DrivenEpisode(toolbox, [], self._max_turns), self._text_arguments)

        return _in_turn(started)


class Rollout:
    def __init__(self, driven: DrivenEpisode, text_arguments: bool) -> None:
        self._driven, self._text_arguments = driven, text_arguments
        self._briefing = briefing_for(driven.toolbox)
        self._tools = orjson.dumps(list(map(chat.tool, self._briefing.tools)))
        self.task = driven.toolbox.task

    @property
    def tools(self) -> list[dict[str, Any]]:
        """A copy, since chat templates and trainers edit what they are given."""
        return list(orjson.loads(self._tools))

    @property
    def messages(self) -> list[Message]:
        """What the agent sees now."""
        return conversations(self._briefing, self._driven.turns, text_arguments=self._text_arguments)[-1]

    @property
    def done(self) -> bool:
        return self._driven.stop is not None

    def step(self, message: Mapping[str, Any]) -> list[str]:
        """Takes an assistant message as one turn, and returns the result of each of its `tool_calls`."""
        turn = turn_in(message, len(self._driven.turns))
        _in_turn(lambda: self._driven.take(turn))
        return [call.result for call in turn.calls]

    def call(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> str:
        """A turn of one call. Returns its result as JSON, which is {"error": ...} if it is refused."""
        return self.step({"tool_calls": [{"name": name, "arguments": arguments}]})[0]

    def verdict(self) -> Verdict:
        """Ends the episode."""

        async def graded() -> Verdict:
            await self._driven.toolbox.close()
            return self._driven.verdict()

        return _in_turn(graded)

    def reward(self) -> float:
        """Ends the episode. 1.0 if it passed, and otherwise 0.0."""
        return float(self.verdict().passed)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        _in_turn(self._driven.toolbox.close)


def _in_turn(work: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
    """All episodes run on one thread of ours: they share a replica, and the caller may have a loop of its own."""
    with _STARTING:
        loop = _loop(os.getpid())
    return asyncio.run_coroutine_threadsafe(work(), loop).result()


@cache
def _loop(pid: int) -> asyncio.AbstractEventLoop:
    """By process, since a fork leaves the thread behind."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="ebench episodes", daemon=True).start()
    return loop
