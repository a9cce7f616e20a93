"""`ebench check` must fail on each kind of fault that it claims to find."""

import json
from pathlib import Path

import duckdb
import pytest
from support.commands import ebench

from ebench.world.domain import domain_folders

FAMILIES = Path("tasks/library/families/core.py")
TASKS = Path("tasks/library/core.jsonl")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def edit_first_task(change):
    first, *others = TASKS.read_text().splitlines()
    task = json.loads(first)
    change(task)
    TASKS.write_text("\n".join([json.dumps(task), *others]))


def edit_table(name, statement):
    path = f"envs/library/world/{name}.parquet"
    duckdb.connect().execute(f"CREATE TABLE t AS FROM '{path}'; {statement}; COPY t TO '{path}'")


def assert_fails(message):
    result = ebench("check", "library")
    assert result.returncode != 0 and message in result.stdout, result.stdout


@pytest.mark.parametrize("name", domain_folders())
def test_the_bundled_domains_are_proven(name):
    result = ebench("check", name)
    assert result.returncode == 0, result.stdout


def test_the_untouched_library_passes(project):
    assert ebench("check", "library").returncode == 0


def test_an_orphan(project):
    edit_table("list_books", "UPDATE t SET book_id = 'B999999' WHERE entry_id = 'E000001'")
    assert_fails('"list_books.book_id has no orphans" is broken')


def test_a_broken_invariant(project):
    edit_table("books", "UPDATE t SET times_lent = 99 WHERE book_id = 'B000001'")
    assert_fails("times_lent counts a book's loans")


def test_a_task_made_for_another_world(project):
    edit_table("members", "UPDATE t SET name = 'Renamed' WHERE member_id = 'M000001'")
    assert_fails("it was made for the world")


@pytest.mark.parametrize(
    "longest",
    [
        'sorted(books, key=lambda book: -book["pages"])[:4]',
        '__import__("ebench.tasks").tasks.top(books, 4, lambda book: book["pages"])',
    ],
)
def test_a_tie(project, longest):
    edit(FAMILIES, 'for book in books if book["pages"] >= p.pages', f"for book in {longest}")
    assert_fails("a tie decides the answer")


def test_a_request_that_shows_a_targets_id(project):
    edit_first_task(
        lambda task: task.update(request=f"{task['request']} Like {task['expected'][1]['after']['book_id']}.")
    )
    assert_fails("the request shows the id B0")


def test_a_find_that_disagrees_with_derive(project):
    edit(FAMILIES, 'book["pages"] >= p.pages', 'book["pages"] > p.pages')
    assert_fails("find and derive disagree")
    assert "find and derive disagree" in ebench("tasks", "build", "library", "--force").stdout


def test_a_near_miss_that_passes(project):
    edit(FAMILIES, '"AND NOT returned" if variant == "current_only"', '"" if variant == "current_only"')
    assert_fails("the near miss current_only leaves the right change")


def test_another_fair_reading(project):
    edit(
        FAMILIES,
        "class LongReads(Family):",
        "class LongReads(Family):\n    fair_readings = {'more_than': ''}",
    )
    assert_fails("the fair reading more_than leaves another change")


def test_a_parameter_that_the_request_does_not_state(project):
    edit_first_task(lambda task: task["params"].update(secret="B000001"))
    assert_fails("does not state the parameter secret")


def test_a_reference_that_fails(project):
    edit_first_task(lambda task: task["reference"][-1].pop())
    assert_fails("its reference does not leave the expected change")


def test_a_task_that_idling_would_pass_cannot_load(project):
    edit_first_task(lambda task: task.update(expected=[]))
    assert_fails("core.jsonl, line 1")


def test_a_messy_task_without_its_clean_twin(project):
    path = Path("tasks/library/messy.jsonl")
    path.write_text(path.read_text().splitlines()[0])
    assert_fails("it has no clean twin")
