"""`undone_rows` marks a failure as damage, so it must not count what the user asked for."""

import asyncio

import pytest
from support.talks import THREAD, Says, call, talk
from support.worlds import opened

from ebench.episode.loop import run_episode
from ebench.episode.scripted import ScriptedAgent
from ebench.episode.toolbox import Toolbox
from ebench.tasks.sets import read_tasks, task_file


@pytest.mark.parametrize("suite", ["messy", "threads"])
def test_the_oracle_undoes_nothing_unasked(suite):
    for task in {
        task.family: task for task in read_tasks(task_file("music", suite)) if not task.clean
    }.values():
        toolbox = Toolbox(*opened("music"), task)
        verdict = asyncio.run(run_episode(toolbox, ScriptedAgent("oracle", toolbox, "0"), max_turns=999))
        assert verdict.measures["undone_rows"] == 0, task.id


def test_a_slip_that_is_undone_within_a_request_still_counts_after_it():
    make = [call("create_list", name="Slip")]
    made = talk(THREAD, Says(make)).change[0]["key"]
    verdict = talk(THREAD, Says(make, [call("delete_list", **made)]))
    assert len(verdict.requests) > 1 and verdict.measures["undone_rows"] == 1
