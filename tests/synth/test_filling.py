"""`ebench fill --model` with a scripted model over HTTP, and its checked writes."""

import json
import os
import re
import signal
from pathlib import Path

import pytest
from support.authors import authors, call, configure, results, started
from support.commands import ebench, finish, wait_until
from support.worlds import opened

from ebench.errors import ToolError
from ebench.synth.edits import checked_edits, merge
from ebench.tasks.check import world_problems
from ebench.world import Id, Invariant, Ref, Table, Text, World
from ebench.world.domain import load_domain
from ebench.world.frozen import load_world
from ebench.world.replica import Replica
from ebench.world.schema import IntegerId, Schema

FILL = ["fill", "library", "--model", "writer", "--seed", 3]
ROWS = ["--rows", 6, "--rows", "branches=2", "--rows", "books=25", "--rows", "list_books=0"]
EVERYONE_BORROWS = """
borrowers = Invariant("every member has a loan", "SELECT member_id FROM members ANTI JOIN loans USING (member_id)")
"""


def writer(opening):
    shown = [json.loads(line) for line in opening.splitlines() if line.startswith("{")]
    if "breaks the rule" in opening:
        rows = [row | {"book_id": "B000025", "due_on": "2026-06-20"} for row in shown]
        return [[call("insert_rows", table="loans", rows=rows)]]
    if "Set steward_id" in opening:
        rows = [{"branch_id": "BR000001", "steward_id": "M000002"}]
        return [[call("update_rows", table="branches", rows=rows)]]
    count, table = re.search(r"Insert (\d+) row\(s\) into (\w+)", opening).groups()
    rows = [
        {
            "branches": {"name": f"Branch {n}"},
            "books": {"title": f"Book {n} of {count}", "genre": "crime", "pages": "100"},
            "members": {"name": f"Member {n}"},
            "loans": {"book_id": f"B00000{n + 1}", "due_on": "2026-06-20"},
            "lists": {"name": f"List {n}", "created_at": "2026-06-01T10:00"},
        }[table]
        for n in range(int(count))
    ]
    wrong = {
        "branches": [("branches", rows * 2), ("books", rows)],
        "members": [("members", [{"name": "In debt", "credit": -1}])],
        "loans": [("loans", [rows[0], rows[1] | {"book_id": "B000099"}])],
    }.get(table, [])
    tries = [call("insert_rows", table=name, rows=given) for name, given in [*wrong, (table, rows)]]
    return [[*tries, call("query_sql", sql=f"SELECT count(*) AS {table} FROM {table}")]]


def test_fills_links_and_repairs_across_a_kill(project):
    with Path("envs/library/invariants.py").open("a") as file:
        file.write(EVERYONE_BORROWS)
    with authors(writer=writer) as server:
        configure(server, "writer")
        # The first level makes six requests. No later one is answered before the kill, however late that comes.
        server.delay = lambda request: 3600 * (request.number >= 6)
        killed = started(*FILL, *ROWS)
        try:
            wait_until(lambda: killed.poll() is not None or server.received > 6, 400)
        finally:
            os.kill(killed.pid, signal.SIGKILL)
        finish(killed)
        assert server.bought.total() == 6
        bought = [request.raw for request in server.requests[:6]]
        server.delay = 0
        assert "--rows for branches at 2, not 3" in ebench(*FILL, *ROWS, "--rows", "branches=3").stdout

        done = finish(started(*FILL, *ROWS), timeout=600)
        assert done.returncode == 0 and "loans: 10 rows, where 6 were planned" in done.stdout, done.stdout
        assert not any(request.raw in bought for request in server.requests[6:])
        said = results(server, "writer")
    errors = " ".join(result.get("error", "") for result in said)
    for refusal in (
        "room for 2",
        "only to branches",
        "credit is never negative",
        "Row 2: Not found in books",
    ):
        assert refusal in errors
    assert {"columns": ["books"], "rows": [[20]]} in said

    domain, folder = load_domain("library"), Path("sets/seed-3/envs/library/world")
    manifest = json.loads((folder / "manifest.json").read_text())
    assert manifest["filled_by"] == "writer"
    assert manifest["rows"] == {
        "branches": 2,
        "members": 6,
        "books": 25,
        "loans": 10,
        "lists": 6,
        "list_books": 0,
    }
    world = World(load_world(domain, folder))
    assert world_problems(domain, world.replica) == []
    assert world.get("branches", "BR000001")["steward_id"] == "M000002"
    assert world.get("books", "B000025")["times_lent"] == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["library", "--model", "gpt-5_5"], "holds another world"),
        (["--model", "gpt-5_5"], "one domain at a time"),
        (["library", "--rows", 5], "--rows needs --model"),
        (["library", "--model", "gpt-5_5", "--rows", "lots"], "TABLE=NUMBER"),
        (["library", "--model", "gpt-5_5", "--rows", "book=3"], 'Did you mean "books"'),
        (["library", "--model", "gpt-5_5", "--rows", "books=0"], "needs rows in books"),
        (["library", "--model", "gpt-5_5", "--seed", 1, "--rows", 5000], "default cap of $25"),
    ],
)
def test_bad_set_ups_are_refused_before_any_model_is_called(project, monkeypatch, arguments, message):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    monkeypatch.setattr("ebench.synth.steps.Steps.run", lambda *_: pytest.fail("a step began"))
    refused = ebench("fill", *arguments)
    assert refused.returncode == 2 and message in refused.stdout, refused.stdout


@pytest.mark.parametrize(
    "row",
    [
        {"title": "A", "genre": "crime"},
        {"title": "A", "genre": "crime", "pages": 1.5},
        {"title": "A", "genre": "crime", "pages": 2**70},
        {"title": "A", "genre": "drama", "pages": 1},
        {"title": None, "genre": "crime", "pages": 1},
        {"title": "A", "genre": "crime", "pages": 1, "book_id": "B9"},
    ],
)
def test_a_bad_row_is_the_models_error(row):
    with pytest.raises(ToolError, match="Row 1"):
        checked_edits(World(opened("library")[1]), "insert", "books", [row], [])


@pytest.mark.parametrize("key", [Id("P"), IntegerId()])
def test_merged_rows_keep_their_references_and_clashes_are_left_out(key):
    columns = {"id": key, "name": Text(), "boss": Ref("people", null=True)}
    replica = Replica(Schema([Table("people", "", columns, unique=[["name"]])]), opened("library")[1].now)
    rule = Invariant("one Z at most", "SELECT 1 FROM people WHERE name LIKE 'Z%' HAVING count(*) > 1")

    def episode(boss, worker):
        rows = [{"name": boss}, {"name": worker, "boss": key.numbered(1)}]
        return checked_edits(World(replica), "insert", "people", rows, [rule])

    world = World(replica)
    pairs = [("Ann", "Zed"), ("Bo", "Cy"), ("Ann", "Di"), ("Ed", "Zoe")]
    assert [merge(world, episode(*pair), [rule]) for pair in pairs] == [0, 0, 2, 1]
    bosses = {
        row["name"]: row["boss"] and world.get("people", row["boss"])["name"] for row in world.where("people")
    }
    assert bosses == {"Ann": None, "Zed": "Ann", "Bo": None, "Cy": "Bo", "Ed": None}
