"""Grading again and resuming, from turns as the store keeps them."""

import pyarrow as pa
import pytest
from support.cells import play, toolbox_for

from ebench.episode.toolbox import ReplayError
from ebench.sandbox.sandbox import Sandbox
from ebench.store.tables import SCHEMAS, EpisodeKey, episode_row, turn_from, turn_row

KEY = EpisodeKey("cells", "library", "core", "code", "task", 0)
MAKE = "made = create_list(name='Once')\nloans = list_loans()['items']"
USE = "add_to_list(made['list_id'], loans[0]['book_id'])['list_id'] == made['list_id']"


def interrupted(*cells, **options):
    turns = play(*cells, **options).turns[:-1]
    rows = [turn_row(KEY, number, turn) for number, turn in enumerate(turns)]
    return [turn_from(row) for row in pa.Table.from_pylist(rows, SCHEMAS["turns"]).to_pylist()]


def test_inner_calls_are_counted_apart():
    episode = play(MAKE, USE)
    row = episode_row(KEY, episode.toolbox.task, episode.turns, episode.verdict)
    assert (row["tool_calls"], row["code_calls"], row["inner_calls"]) == (2, 2, 3)


def test_replay_rebuilds_the_state_without_running_code(monkeypatch):
    turns, expected = interrupted(MAKE, USE), play(MAKE, USE).verdict.change
    monkeypatch.delattr(Sandbox, "run")
    (toolbox := toolbox_for()).replay(turns)
    assert toolbox.change() == expected
    turns[0].calls[0].inner[1].result = "{}"
    with pytest.raises(ReplayError):
        toolbox_for().replay(turns)


def test_a_resumed_episode_is_the_same_as_an_unbroken_one():
    cells = [
        MAKE,
        "import random, datetime\ndrawn = random.random()\nprint(drawn, datetime.datetime.now(), map(str, []))",
        "kept = 1\nget_book('nope')",
        "while True: list_loans()",
        f"print(drawn, random.random(), kept)\n{USE}\n1 / 0",
    ]
    whole = play(*cells, calls=5)
    resumed = play(cells[-1], recorded=interrupted(*cells[:-1], calls=5), calls=5)
    assert resumed.results[-1] == whole.results[-1]
    assert resumed.verdict.change == whole.verdict.change
    assert len(whole.verdict.change) == 2


def test_cells_up_to_a_killed_one_are_not_run_again():
    recorded = interrupted("lost = 1", "import os\nos._exit(1)", "kept = 2")
    assert play("'lost' in dir(), kept", recorded=recorded).results[-1] == {"output": "(False, 2)\n"}


@pytest.mark.parametrize("unrepeatable", ["create_list(name=str(os.getpid()))", "print(os.getpid())"])
def test_after_a_cell_that_does_not_repeat_the_model_is_told_and_later_resumes_work(unrepeatable):
    recorded = interrupted(MAKE, f"import os\n{unrepeatable}")
    resumed = play("fresh = 'made' in dir()", recorded=recorded)
    assert "earlier variables" in resumed.results[-1]["restarted"]
    again = play("fresh", recorded=resumed.turns[:-1])
    assert again.results[-1] == {"output": "False\n"}
    assert again.verdict.change == resumed.verdict.change != []
