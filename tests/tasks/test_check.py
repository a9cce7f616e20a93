"""`ebench check` must fail on each kind of fault that it claims to find."""

import json
from pathlib import Path

import duckdb
import pytest
from support.commands import ebench
from support.worlds import opened

from ebench.tasks.leaks import leak_in
from ebench.world.domain import domain_folders

FAMILIES = Path("tasks/library/families/core.py")
LADDER = FAMILIES.with_stem("ladder")
TASKS = Path("tasks/library/core.jsonl")
MESSY, QUESTIONS = TASKS.with_stem("messy"), TASKS.with_stem("questions")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def edit_first_task(change, path=TASKS):
    first, *others = path.read_text().splitlines()
    task = json.loads(first)
    change(task)
    path.write_text("\n".join([json.dumps(task), *others]))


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
    MESSY.write_text(MESSY.read_text().splitlines()[0])
    assert_fails("it has no clean twin")


def test_a_twin_under_another_policy(project):
    edit_first_task(lambda task: task.update(policy="Be careful."), MESSY)
    assert_fails("it has no clean twin with the same request, policy and tools")


def test_a_lure_that_passes(project):
    edit_first_task(lambda task: task.update(lure=task["reference"]), MESSY)
    assert_fails("an agent that falls for its mess passes")


def test_a_tie_in_the_order_that_act_goes_by(project):
    edit(FAMILIES, "name=p.name)", "name=p.name, note=targets[0])")
    edit(FAMILIES, "for book in books if", 'for book in sorted(books, key=lambda book: book["pages"] > 0) if')
    drops = ebench("tasks", "build", "library", "--family", "long_reads", "--per-family", 1).stdout
    assert "0 of 1 tasks" in drops and "a tie decides the answer" in drops


def test_first_pages_that_are_enough(project):
    edit(Path("envs/library/tools.py"), "page_size=10", "page_size=100")
    assert_fails("the first pages are enough")


def test_first_pages_with_a_tie_that_a_guess_could_settle_the_right_way(project):
    edit(LADDER, 'capabilities = ["aggregation"]', 'capabilities = ["full_data"]')
    level_on_one_page = """right, loans = RIGHT[tools.user, p.pages], tools.pages("list_loans")
        return best(["another", right], lambda genre: genre == right and len(loans) > 10)"""
    edit(LADDER, "return best(genres, genres.get)", level_on_one_page)
    answers = {
        (task["user"], task["params"]["pages"]): task["expected"][0]["after"]["value"]
        for task in map(json.loads, QUESTIONS.read_text().splitlines())
    }
    LADDER.write_text(f"{LADDER.read_text()}\nRIGHT = {answers}\n")
    assert_fails("library-commonest_genre-1: the first pages are enough")


def test_a_request_that_shows_the_number_of_targets(project):
    task = json.loads(TASKS.read_text().splitlines()[0])
    hint = f"{len(task['expected']) - 1} books. "
    for start in ("'Make a list", "'Start a list", "'Put my loans"):
        edit(FAMILIES, start, f"'{hint}{start[1:]}")
    edit_first_task(lambda task: task.update(request=hint + task["request"]))
    assert_fails(f"{task['id']}: the request shows the number of targets")


@pytest.mark.parametrize(
    "stated",
    [
        {"table": "@answer", "key": {"question": 1}, "after": {"value": "B000003 B000007"}},
        {"table": "@answer", "key": {"question": 1}, "after": {"value": "b000003, b000007"}},
        {"table": "@report", "key": {"item_id": "B000007"}, "after": {"reason": "bad_record"}},
    ],
)
def test_an_id_that_is_to_be_answered_or_reported_must_not_show(stated):
    schema, expected = opened("library")[0].schema, [stated | {"op": "insert"}]
    assert leak_in("Like B000007?", schema, expected, "M000001") == "the request shows the id B000007"
    assert leak_in("Like B000008?", schema, expected, "M000001") is None


def test_two_tasks_with_one_request(project):
    first = json.loads(TASKS.read_text().splitlines()[0])
    TASKS.write_text(f"{TASKS.read_text()}{json.dumps(first | {'id': 'copy'})}")
    assert_fails("another task has the same request")


def test_a_task_file_with_no_task(project):
    TASKS.write_text("\n")
    assert_fails("core.jsonl holds no task")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format": 2, "later": 1, "id": None}, "core.jsonl, line 1: a newer ebench wrote it."),
        ({"faults": [{"kind": "times_out", "tools": [], "item": "B1"}]}, "faults.0.item: Extra inputs"),
        (
            {"setup": [{"table": "books", "op": "update", "key": {"book_id": "B000001"}, "after": {"x": 1}}]},
            "key or column that the schema lacks: books",
        ),
    ],
)
def test_a_task_that_this_release_cannot_run(project, fields, message):
    edit_first_task(lambda task: task.update(fields))
    assert_fails(message)


def test_a_conversation_of_small_talk_alone_cannot_load(project):
    def as_chat(task):
        task["requests"] = [{"kind": "chat", "messages": [task["request"]], "turns": len(task["reference"])}]

    edit_first_task(as_chat)
    assert_fails("doing nothing would pass")


def test_a_world_of_a_later_format(project):
    edit(Path("envs/library/world/manifest.json"), '"format": 1', '"format": 2')
    assert_fails("a newer ebench wrote it")
