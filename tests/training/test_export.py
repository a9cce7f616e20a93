import json
from pathlib import Path

import pytest
from support.commands import LIBRARY_TASKS, ebench, edit, rows
from support.episodes import scripted_run

from ebench.tasks import split
from ebench.tasks.sets import read_tasks
from ebench.tasks.task import CANARY


def exported(*arguments):
    result = ebench("export", "runs/a", "--force", *arguments)
    assert result.returncode == 0, result.stdout
    return [json.loads(line) for line in Path("a.jsonl").read_text().splitlines()]


@pytest.fixture
def run(project):
    return scripted_run("runs/a", "domain=library", "trials=1")


def test_only_passing_episodes_are_written_whole(run):
    lines = exported()
    passes = rows(run, "SELECT model, task_id FROM episodes WHERE passed ORDER BY ALL")
    assert [(line["model"], line["task_id"]) for line in lines] == passes
    task = LIBRARY_TASKS[0]
    line = next(line for line in lines if (line["model"], line["task_id"]) == ("oracle", task.id))
    system, user, *rest = line["messages"]
    assert "lending library" in system["content"] and user["content"].endswith(task.request)
    calls = [call for message in rest for call in message.get("tool_calls", [])]
    assert [call["function"] for call in calls] == [call for turn in task.reference for call in turn]
    assert [call["id"] for call in calls] == [one["tool_call_id"] for one in rest if one["role"] == "tool"]
    assert "renew_loan" in [tool["function"]["name"] for tool in line["tools"]]
    assert line["scripted"] and not line["canary"]
    assert "a.jsonl exists" in ebench("export", run).stdout
    as_text = exported("--text-arguments", "--model", "oracle")
    assert as_text[0]["messages"][2]["tool_calls"][0]["function"]["arguments"] == "{}"
    assert len(as_text) == len(LIBRARY_TASKS)


def test_bundled_test_tasks_must_be_asked_for(project):
    scripted_run("runs/a", "domain=music", "model=oracle", "limit=1", "trials=1")
    refused = ebench("export", "runs/a")
    assert refused.returncode == 2 and "--bundled-test-tasks" in refused.stdout
    assert not Path("a.jsonl").exists()
    assert [line["canary"] for line in exported("--bundled-test-tasks")] == [CANARY]


def test_changed_tools_are_refused(run):
    edit("envs/library/tools.py", "Get a book's genre", "Get a genre")
    # A copy, since this process has already imported the first.
    Path("other").mkdir()
    Path("envs").rename("other/envs")
    assert "have changed since" in ebench("export", run, "--data", "other").stdout


def test_a_new_conversation_is_a_new_line(project):
    path = Path("tasks/library/threads.jsonl")
    task = json.loads(path.read_text().splitlines()[0])
    task["requests"][-1]["new_conversation"] = True
    path.write_text(json.dumps(task))
    scripted_run("runs/a", "domain=library", "suite=threads", "model=oracle", "trials=1")
    first, second = (line["messages"][1]["content"] for line in exported())
    assert first.endswith(task["request"]) and second.endswith(task["requests"][-1]["messages"][0])


def test_a_family_is_on_one_side_of_the_split(run):
    sides = {task.family: split.split_of("library", task.family) for task in LIBRARY_TASKS}
    for side in set(sides.values()):
        families = {family for family in sides if sides[family] == side}
        assert {line["family"] for line in exported("--split", side)} == families
        ebench("tasks", "build", "library", "--suite", "core", "--per-family", 1, "--split", side, "--force")
        assert {task.family for task in read_tasks(Path("tasks/library/core.jsonl"))} == families
    assert 200 < sum(split.split_of("shop", f"family_{n}") == "test" for n in range(1000)) < 300
