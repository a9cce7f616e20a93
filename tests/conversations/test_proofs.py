import json

import pytest
from support.commands import ebench


def rewrite(project, old, new):
    path = project / "tasks/library/families/conversations.py"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_check_counts_the_tasks_that_catch_a_hasty_agent(project):
    result = ebench("check", "library")
    assert result.returncode == 0 and "first_message_only fails all 6 tasks" in result.stdout


@pytest.mark.parametrize(
    "tamper",
    [
        lambda request: request["choices"][0]["options"].pop(),
        lambda request: request["messages"].append("And hurry."),
        lambda request: request["rubrics"].clear(),
    ],
)
def test_check_finds_a_task_that_its_family_no_longer_gives(project, tamper):
    path = project / "tasks/library/dialogues.jsonl"
    task = json.loads(path.read_text().splitlines()[0])
    tamper(task["requests"][0])
    path.write_text(json.dumps(task))
    result = ebench("check", "library")
    assert result.returncode == 1 and "gives other requests" in result.stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"first_message_only": "Makes', '"hasty": "Makes', "needs the near miss first_message_only"),
        ("rubrics.waits(),", 'rubrics.calls("list_lists"),', "the reference breaks the rubric"),
        ("rubrics.waits(),", "rubrics.says(targets[0]),", "depends on the option taken"),
        ('services = ["lists"]', 'services = ["list"]', 'service "list"'),
        # Keeping the old limit only may go wrong, and that is not enough for this name.
        ("old_limit", "ignores_profile", "the near miss ignores_profile leaves the right change"),
    ],
)
def test_an_unfair_family_gives_no_task(project, old, new, message):
    rewrite(project, old, new)
    result = ebench("tasks", "build", "library", "--family", "holiday_reading", "--per-family", 1)
    assert message in result.stdout and "holiday_reading-1" not in result.stdout
