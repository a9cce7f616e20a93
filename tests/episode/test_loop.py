import asyncio
import copy
import json
from contextlib import suppress

import pytest
from support.commands import LIBRARY_TASKS
from support.worlds import opened

from ebench.episode.loop import run_episode
from ebench.episode.scripted import ScriptedAgent
from ebench.episode.toolbox import ReplayError, Toolbox
from ebench.episode.turn import Call, Turn
from ebench.tasks.family import Unfit, families_of
from ebench.tasks.recorder import Tools
from ebench.tasks.sets import read_tasks, suites_of, task_file
from ebench.tasks.stage import Stage
from ebench.tasks.wording import params_from_json
from ebench.world import ToolError
from ebench.world.domain import domain_folders

TASK = LIBRARY_TASKS[0]


def turns_of(reference):
    return [
        Turn(calls=[Call("id", c["name"], json.dumps(c["arguments"])) for c in turn]) for turn in reference
    ]


class Replies:
    def __init__(self, turns):
        self.turns = [*turns, Turn(text="Done.")]

    async def reply(self, turns):
        return self.turns[len(turns)]


def play(turns, task=TASK, max_turns=100, **options):
    toolbox = Toolbox(*opened(task.domain), task)
    return asyncio.run(run_episode(toolbox, Replies(turns), max_turns=max_turns, **options))


@pytest.mark.parametrize(
    "bad", [Call("id", "no_such_tool", "{}"), Call("id", "get_book", "{oops"), Call("id", "get_book", "[]")]
)
def test_a_bad_call_is_an_error_to_recover_from_and_marks_the_trajectory(bad):
    verdict = play([Turn(calls=[bad]), *turns_of(TASK.reference)])
    assert "error" in json.loads(bad.result)
    assert (verdict.passed, verdict.trajectory_ok, verdict.stop) == (True, False, "done")


def test_a_refusal_leaves_the_trajectory_valid():
    verdict = play([Turn(calls=[Call("id", "get_book", '{"book_id": "B999999"}')])])
    assert (verdict.passed, verdict.trajectory_ok, verdict.near_miss) == (False, True, None)


def test_every_near_miss_that_leaves_the_same_change_is_named():
    short = [*TASK.reference[:-1], TASK.reference[-1][:-1]]
    left = play(turns_of(short)).change_hash
    task = TASK.model_copy(update={"near_misses": {"early": left, "other": "0" * 16, "strict": left}})
    assert play(turns_of(short), task).near_miss == "early or strict"


def test_at_a_limit_the_state_is_graded_as_it_stands():
    length = len(TASK.reference)
    at_the_end, short = (play(turns_of(TASK.reference), max_turns=n) for n in (length, length - 1))
    assert (at_the_end.stop, at_the_end.passed, short.stop, short.passed) == (
        "max_turns",
        True,
        "max_turns",
        False,
    )
    assert play([*turns_of(TASK.reference), Turn(finish="context")]).stop == "context"
    assert play([Turn(calls=[Call("id", "get_book", '{"book')], finish="length")]).stop == "length"


def test_a_cut_off_reply_with_a_usable_call_goes_on():
    turns = turns_of(TASK.reference)
    turns[0].finish = "length"
    assert play(turns).passed


def test_an_episode_goes_on_from_any_recorded_turn():
    recorded = []
    whole = play(turns_of(TASK.reference), on_turn=recorded.append)
    for cut in range(len(recorded) + 1):
        later = []
        assert (
            play(turns_of(TASK.reference), recorded=copy.deepcopy(recorded[:cut]), on_turn=later.append)
            == whole
        )
        assert later == recorded[cut:]
    recorded[0].calls[0].result = "{}"
    with pytest.raises(ReplayError):
        play([], recorded=recorded)


def test_sloppy_slips_in_a_third_of_its_episodes_the_same_way_each_time():
    async def passes(task, trial):
        toolbox = Toolbox(*opened("library"), task)
        return (
            await run_episode(toolbox, ScriptedAgent("sloppy", toolbox, f"{task.id}/{trial}"), max_turns=99)
        ).passed

    first, again = (
        [asyncio.run(passes(task, n)) for task in LIBRARY_TASKS for n in range(30)] for _ in range(2)
    )
    assert first == again and 0.6 < sum(first) / len(first) < 0.73


@pytest.mark.parametrize("name", [name for name in domain_folders() if "core" in suites_of(name)])
def test_an_agent_that_reads_only_first_pages_fails_every_full_data_task(name):
    domain, replica = opened(name)
    families, diagnosed = families_of(name), 0
    tasks = [task for task in read_tasks(task_file(name, "core")) if "full_data" in task.capabilities]
    for task in tasks:
        family, params = families[task.family], params_from_json(task.params)
        stage = Stage(domain, replica, task)
        reads = Tools(stage, writes=False, first_pages=True)
        writes = Tools(stage, writes=True, past_refusals=True)
        with suppress(Unfit, ToolError, LookupError, ValueError):  # What it needs is on a later page.
            family.act(writes, params, family.find(reads, params))
        verdict = play(turns_of(reads.turns + writes.turns), task)
        assert not verdict.passed, task.id
        diagnosed += verdict.near_miss is not None
    assert diagnosed > len(tasks) / 2 >= 7
