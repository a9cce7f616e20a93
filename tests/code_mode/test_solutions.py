"""Paging and aggregating code in the style that models write, on the bundled tasks.

Each file in `solutions/` solves one family. `# %%` starts a cell, `P` holds the values in the request,
and `ME` is the signed-in user.
"""

from pathlib import Path

import pytest
from support.cells import play, tasks_of

from ebench.tasks.wording import params_from_json

SOLUTIONS = sorted(Path(__file__).with_name("solutions").glob("*/*.txt"))


@pytest.mark.parametrize("path", SOLUTIONS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_code_solves_every_task_of_the_family(path):
    tasks = [task for task in tasks_of(path.parent.name) if task.family == path.stem]
    assert tasks
    for task in tasks:
        given = f"import datetime\nP = {vars(params_from_json(task.params))!r}\nME = {task.user!r}"
        episode = play(given, *path.read_text().split("# %%\n"), task=task)
        assert [result["error"] for result in episode.results if "error" in result] == []
        assert (episode.verdict.passed, episode.verdict.trajectory_ok) == (True, True), task.id
