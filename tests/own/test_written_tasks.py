import json
from pathlib import Path

import pytest
from support.commands import ebench, edit

from ebench.tasks.sets import read_tasks

WRITTEN = "tasks/helpdesk/written/desk.yaml"


@pytest.fixture(autouse=True)
def world(desk):
    assert ebench("import-world", "helpdesk", "tables").returncode == 0


def built():
    result = ebench("tasks", "build", "helpdesk")
    assert result.returncode == 0, result.stdout
    return read_tasks(Path("tasks/helpdesk/core.jsonl"))


def test_the_expected_change_is_derived():
    solve, two = built()
    assert [(row["key"], row["after"]) for row in solve.expected] == [
        ({"ticket_id": number}, {"status": "solved"}) for number in (1041, 1077)
    ]
    assert two.expected[-1]["after"] == {"ticket_id": 1082, "text": "NO"}
    assert ebench("check", "helpdesk").returncode == 0
    edit(WRITTEN, "1077", "1042")
    assert "changed in desk.yaml" in ebench("check", "helpdesk").stdout


@pytest.mark.parametrize(("noted", "status"), [(1081, 0), (1082, 1)])
def test_generated_integer_ids_are_matched_by_content(noted, status):
    calls = ['open_ticket {"subject": "Café door"}', 'open_ticket {"subject": "Wi-Fi"}']
    note = f'add_note {{"ticket_id": {noted}, "text": "NO"}}'
    assert ebench("play", built()[1].id, *calls, note, "--done").returncode == status


def test_json_lines():
    call = {"name": "solve_ticket", "arguments": {"ticket_id": "1080"}}
    task = {"id": 1, "user": "AG-7", "request": "Solve #1042.", "reference": [call]}
    path = Path("tasks/helpdesk/written/more.jsonl")
    path.write_text(f"\ufeff\r\n{json.dumps(task)}\r\n")
    assert "more.jsonl, line 2, field reference.arguments" in ebench("tasks", "build", "helpdesk").stdout
    edit(path, "1080", "1042")
    assert built()[-1].reference == [[call | {"arguments": {"ticket_id": 1042}}]]
    assert ebench("check", "helpdesk").returncode == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("AG-12", "AG-1", "line 11, field user: agents has no row AG-1"),
        ("  request: Open", "  reqest: Open", "line 12, field reqest: there is no such field"),
        ("add_note", "addnote", 'line 18, field reference.name: Unknown tool "addnote". Did you mean'),
        ("1077", "1080", "line 9, field reference.arguments: call 3 is refused: Ticket 1080 is not yours"),
        ("$2.", "$3.", "line 19, field reference.arguments.ticket_id: no earlier call 3"),
        ("two-tickets", "solve-refunded", "line 10, field id: the task at"),
        ("a refund.", "a refund, like #1041.", "line 3, field request: YAML would drop"),
        ("Café door}", "Café door, east}", 'line 17, field reference.arguments: YAML would drop ", east"'),
        ("1077}", "1,077}", 'line 9, field reference.arguments: YAML would drop ", 077"'),
        ("  user: AG-7", "  user: AG-7\n  now: 20260407", "line 3, field now"),
        ("Solve each", "Do this: solve each", "line 3: not valid YAML"),
        ("list_tickets", "list_tickets\n- id: b\n  user: AG-7\n  request: b\n  reference:", "change nothing"),
    ],
)
def test_a_bad_task_is_named_by_line_and_field(old, new, message):
    edit(WRITTEN, old, new)
    result = ebench("tasks", "build", "helpdesk")
    assert result.returncode == 2 and WRITTEN in result.stdout and message in result.stdout
