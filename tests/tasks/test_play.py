import io
import json

import pytest
from support.commands import LIBRARY_TASKS, ebench

TASK = next(task for task in LIBRARY_TASKS if task.family == "long_reads")


def typed(turn):
    return [word for call in turn for word in (call["name"], json.dumps(call["arguments"]))]


def test_nothing_but_the_request_and_tools_shows_before_the_end(project):
    shown = ebench("play", TASK.handle()).stdout
    assert TASK.request in shown and "renew_loan(book_id: string, days?: integer = 14)" in shown
    assert TASK.family not in shown and TASK.expected[1]["after"]["book_id"] not in shown


def test_the_reference_passes_across_invocations(project, monkeypatch):
    for turn in TASK.reference[:-1]:
        assert len(ebench("play", TASK.id, *typed(turn)).stdout.splitlines()) == len(turn)
    monkeypatch.setattr("sys.stdin", io.StringIO("\ufeff" + "\r\n".join(typed(TASK.reference[-1]))))
    ebench("play", TASK.handle(), "-")
    ended = ebench("play", TASK.id, "--done")
    assert ended.returncode == 0 and ended.stdout.endswith(f"PASSED: {TASK.id}\n")
    assert "has ended" in ebench("play", TASK.id, "list_loans").stdout
    assert "Calls so far: 0" in ebench("play", TASK.id, "--restart").stdout


def test_a_failure_shows_expected_against_actual(project):
    writes = [*TASK.reference[-2], *TASK.reference[-1][1:]]
    ended = ebench("play", TASK.id, *typed(writes), "--done")
    missing = [line for line in ended.stdout.splitlines() if line.startswith("  missing")]
    assert ended.returncode == 1 and len(missing) == 1
    assert TASK.reference[-1][0]["arguments"]["book_id"] in missing[0]


@pytest.mark.parametrize("mistyped", ["get_book {book_id: 1}", "get_book book_id=1", '{"book_id": 1}'])
def test_a_mistyped_call_stops_the_whole_command(project, mistyped):
    result = ebench("play", TASK.id, 'create_list {"name": "x"}', mistyped)
    assert result.returncode == 2 and "No call was made" in result.stdout
    assert "Calls so far: 0" in ebench("play", TASK.id).stdout
