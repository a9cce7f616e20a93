import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from support.commands import ebench

from ebench.world.domain import domain_folders


def made(folder, name):
    manifest = Path(folder, "envs", name, "world", "manifest.json").read_text()
    return manifest, [path.read_text() for path in sorted(Path(folder, "tasks", name).glob("*.jsonl"))]


def test_a_seed_makes_a_set_of_its_own_that_passes_the_checks(project):
    bundled = made(".", "library")
    assert "sets/seed-7" in ebench("fill", "library", "--seed", 7).stdout
    assert ebench("tasks", "build", "library", "--seed", 7).returncode == 0
    assert ebench("check", "library", "--data", "sets/seed-7").returncode == 0
    assert made(".", "library") == bundled
    assert all(fresh != old for fresh, old in zip(made("sets/seed-7", "library"), bundled, strict=True))
    plan = ebench("run", "data=sets/seed-7", "dry_run=true").stdout
    assert "10 task(s) in library," in plan


@pytest.mark.parametrize("name", domain_folders())
def test_the_same_seed_gives_the_same_set_in_any_process(name, tmp_path):
    script = (
        "from ebench.commands import app\n"
        f"app(['fill', '{name}', '--seed', '3', '--data', '.'], standalone_mode=False)\n"
        f"app(['tasks', 'build', '{name}', '--seed', '3', '--data', '.', '--per-family', '1'], standalone_mode=False)"
    )
    processes = []
    for hash_seed in "12":
        (tmp_path / hash_seed).mkdir()
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        processes.append(
            subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path / hash_seed, env=environment)
        )
    assert [process.wait() for process in processes] == [0, 0]
    assert made(tmp_path / "1", name) == made(tmp_path / "2", name)


def test_nothing_is_replaced_unasked(project):
    before = made(".", "library")
    for command in (["fill", "library"], ["tasks", "build", "library"]):
        result = ebench(*command, "--seed", 1, "--data", ".")
        assert result.returncode == 2 and "--force" in result.stdout
    assert made(".", "library") == before


def test_scale_multiplies_the_rows(project):
    ebench("fill", "library", "--scale", 3)
    assert '"books": 240' in Path("sets/seed-0-x3/envs/library/world/manifest.json").read_text()


def test_tasks_are_listed_and_shown_from_a_file_as_windows_saves_it(project):
    listing = ebench("tasks", "list", "library", "--suite", "core").stdout
    path = Path("tasks/library/core.jsonl")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert (
        ebench("tasks", "list", "library", "--suite", "core").stdout == listing
        and len(listing.splitlines()) == 10
    )
    assert "insert list_books" in ebench("tasks", "show", "library-long_reads-1").stdout
    assert 'Did you mean "library-long_reads' in ebench("tasks", "show", "library-long-reads-1").stdout


def test_rows_edited_since_their_manifest_was_written_are_not_replaced_unasked(project):
    assert ebench("fill", "library", "--seed", 1).returncode == 0
    assert ebench("fill", "library", "--seed", 1).returncode == 0
    path = Path("sets/seed-1/envs/library/world/members.parquet")
    duckdb.connect().execute(
        f"CREATE TABLE t AS FROM '{path}'; UPDATE t SET name = 'Mine'; COPY t TO '{path}'"
    )
    edited = path.read_bytes()
    assert "--force" in ebench("fill", "library", "--seed", 1).stdout and path.read_bytes() == edited


def test_a_suite_that_only_some_domains_have_is_listed_and_built(project, monkeypatch):
    domains = {
        line.split("-")[0] for line in ebench("tasks", "list", "--suite", "questions").stdout.splitlines()
    }
    assert domains == {"game", "library", "meeting", "music"}
    assert 'Did you mean "questions"' in ebench("tasks", "list", "--suite", "question").stdout
    two = {name: folder for name, folder in domain_folders().items() if name in ("library", "trip")}
    monkeypatch.setattr("ebench.world.domain.domain_folders", lambda data=None: two)
    assert ebench("tasks", "build", "--suite", "questions", "--seed", 1).returncode == 0
    assert [path.name for path in Path("sets/seed-1").glob("tasks/*/*")] == ["questions.jsonl"]
    assert "No domain gave a task" in ebench("tasks", "build", "--suite", "question", "--seed", 1).stdout
