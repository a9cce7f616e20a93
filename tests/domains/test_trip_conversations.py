import asyncio
from collections import Counter

import pytest
from support.worlds import opened

from ebench.episode.loop import run_episode
from ebench.episode.modes import MODES
from ebench.episode.scripted import ScriptedAgent
from ebench.tasks.sets import read_tasks, task_file

DIALOGUES, THREADS = (read_tasks(task_file("trip", suite)) for suite in ("dialogues", "threads"))


def needs_a_judge(task):
    return any(rubric.kind == "judged" for request in task.requests for rubric in request.rubrics)


def test_dialogues_that_need_no_judge_cover_each_service_and_many_combinations():
    tasks = [task for task in DIALOGUES if not needs_a_judge(task)]
    sizes = Counter(map(len, {frozenset(task.services) for task in tasks}))
    assert 200 <= len(tasks) < len(DIALOGUES)
    assert sizes.pop(1) == 12
    assert sizes.total() >= 14 and {2, 3, 4, 8, 11, 12} <= sizes.keys()


@pytest.mark.parametrize(("script", "passes"), [("oracle", True), ("idle", False)])
def test_scripted_agents_on_one_task_of_each_family(script, passes):
    for task in {task.family: task for task in DIALOGUES + THREADS if not needs_a_judge(task)}.values():
        toolbox = MODES["base"](*opened("trip"), task)
        episode = run_episode(toolbox, ScriptedAgent(script, toolbox, task.id), max_turns=100)
        assert asyncio.run(episode).passed == passes, task.id
