import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.commands import edit
from support.worlds import LIBRARY

import ebench


def follow(episode, reference):
    for turn in reference:
        episode.step({"role": "assistant", "content": None, "tool_calls": [{"function": c} for c in turn]})


def test_episodes_on_many_threads_are_independent():
    library = ebench.TaskSet("library", data=LIBRARY)

    def rollout(job):
        task, whole = job
        with library.start(task.id) as episode:
            follow(episode, task.reference if whole else task.reference[:-1])
            return episode.reward()

    jobs = [(task, whole) for task in library.tasks for whole in (True, False)] * 2
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(rollout, jobs)) == [float(whole) for _, whole in jobs]


def test_a_bad_call_is_a_result_and_the_limit_ends_the_episode():
    library = ebench.TaskSet("library", data=LIBRARY, max_turns=2)
    episode = library.start(library.tasks[0])
    assert "error" in json.loads(episode.call("get_book", "{not json"))
    assert json.loads(episode.call("list_loans"))["has_more"] and episode.done
    assert [message["role"] for message in episode.messages] == ["system", "user", *["assistant", "tool"] * 2]
    verdict = episode.verdict()
    assert (verdict.passed, verdict.trajectory_ok, verdict.stop) == (False, False, "max_turns")
    with pytest.raises(ebench.UserError, match="has ended"):
        episode.call("list_loans")


def test_code_mode_inside_a_running_loop():
    async def rollout():
        library = ebench.TaskSet("library", data=LIBRARY, mode="code")
        with library.start(library.tasks[0]) as episode:
            for call in (call for turn in episode.task.reference[-2:] for call in turn):
                episode.call("exec_code", {"code": f"{call['name']}(**{call['arguments']!r})"})
            return episode.reward()

    assert asyncio.run(rollout()) == 1


def test_the_scripted_user_answers_a_message_with_no_calls():
    library = ebench.TaskSet("library", data=LIBRARY, suite="dialogues")
    task = next(task for task in library.tasks if len(task.requests[0].messages) > 1)
    episode = library.start(task)
    episode.step({"content": "Go on."})
    assert episode.messages[-1] == {"role": "user", "content": task.requests[0].messages[1]}
    assert not episode.done


def test_a_crash_in_a_tool_gives_no_reward(project):
    edit("envs/library/tools.py", 'return world.get("books", book_id)', "return {}[book_id]")
    library = ebench.TaskSet("library")
    episode = library.start(library.tasks[0])
    with pytest.raises(KeyError):
        episode.call("get_book", {"book_id": "B000001"})
    with pytest.raises(ebench.UserError, match="crashed"):
        episode.reward()


def test_bundled_test_tasks_must_be_asked_for():
    with pytest.raises(ebench.UserError, match="bundled_test_tasks=True"):
        ebench.TaskSet("music")


def test_the_commands_load_none_of_it_and_it_loads_no_ray():
    script = (
        "import sys, ebench, ebench.commands; assert 'duckdb' not in sys.modules;"
        "ebench.TaskSet; assert not {'ray', 'openai', 'hydra'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
