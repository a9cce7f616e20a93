import shutil
from pathlib import Path

import pytest
from support.commands import ebench, edit, rows
from support.episodes import scripted_run

TOOLS, SCHEMA, FAMILY = "envs/mine/tools.py", "envs/mine/schema.py", "tasks/mine/families/escalate_due.py"


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    folder = tmp_path_factory.mktemp("started")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert ebench("new-domain", "mine").returncode == 0
    return folder


@pytest.fixture(autouse=True)
def mine(started, tmp_path, monkeypatch):
    monkeypatch.chdir(
        shutil.copytree(started, tmp_path / "mine", ignore=shutil.ignore_patterns("__pycache__"))
    )


def test_a_new_domain_passes_the_check_and_runs():
    assert "6 references pass" in ebench("check", "mine").stdout
    run = scripted_run("runs/mine", "domain=mine", "model=[oracle,idle]", "trials=1")
    scores = rows(run, "SELECT model, sum(passed::INT), count(*) FROM episodes GROUP BY ALL ORDER BY ALL")
    assert scores == [("idle", 0, 6), ("oracle", 6, 6)]


def test_a_number_is_not_taken_for_a_date():
    # As seconds since 1970, this is a whole number of days.
    edit("tasks/mine/written/examples.yaml", "2026-06-30", "20304000")
    said = ebench("tasks", "build", "mine", "--force").stdout
    assert "line 7, field reference.arguments: " in said and "due_on: write it as 2026-03-31" in said


@pytest.mark.parametrize("name", ["mine", "music", "Help Desk", "../up", "all"])
def test_a_name_that_is_taken_or_unusable(name):
    before = sorted(Path().rglob("*.py"))
    assert ebench("new-domain", name).returncode == 2
    assert sorted(Path().rglob("*.py")) == before


@pytest.mark.parametrize(
    ("file", "old", "new", "line_with", "message"),
    [
        (TOOLS, 'issue["status"]', 'issue["state"]', '"state"', "KeyError: 'state'"),
        (TOOLS, "due_on=due_on", "due=due_on", "due=", "issues has no column due"),
        (TOOLS, "text: str) -> Row:", "text: str) -> Row", "def add_comment", "SyntaxError"),
        (TOOLS, 'Page(world.where("issues"', '(world.where("issues"', "page_size=10", "return Page(rows)"),
        (FAMILY, "def find(", "def fnd(", "class Escalate", "find"),
        (SCHEMA, "datetime(2026, 6, 15, 10)", '"2026-06-15"', "Product(", "must be a datetime"),
        (SCHEMA, '"name": Text()', '"name": Text', '"name"', "people.name must be a column"),
        (FAMILY, "SELECT issue_id", "SELECT isue_id", "world.column", "isue_id"),
        (FAMILY, "before {day}", "before {date}", "class Escalate", "KeyError: 'date'"),
        ("envs/mine/invariants.py", "trim(title)", "trim(name)", "trim", "every issue has a title"),
    ],
)
def test_a_mistake_in_domain_code_is_reported_by_its_line(file, old, new, line_with, message):
    edit(file, old, new)
    line = next(n for n, text in enumerate(Path(file).read_text().splitlines(), 1) if line_with in text)
    result = ebench("tasks", "build", "mine")
    assert result.returncode == 2 and result.stdout.count(f"Error: {file}, line {line}") == 1, result.stdout
    assert message in result.stdout and "ebench/world" not in result.stdout
