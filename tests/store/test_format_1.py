"""Stored runs of format 1. Every later release must open and report both, and resume the unfinished one."""

import json
import shutil
from pathlib import Path

import pytest
from store.make_format_1 import FIXTURE, command
from support.commands import launch, rows
from support.server import ScriptedServer

from ebench.metrics import open_runs, summary_of
from ebench.report import conclude
from ebench.serving.record import Serving
from ebench.store.folder import run_folder, transcripts
from ebench.store.tables import EpisodeKey


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(
        shutil.copytree(FIXTURE, tmp_path / "project", ignore=shutil.ignore_patterns("__pycache__"))
    )
    return run_folder("run")


def standing():
    groups = [group for group in summary_of(open_runs("run"))["groups"] if group["domain"] == "all"]
    return {group["model"]: (group["planned"], group["graded"]) for group in groups}


def test_it_opens_whole(folder):
    with folder.connect() as database:
        played = dict(transcripts(database.view("turns")))
        assert database.sql("SELECT count(*) FROM errors WHERE set_aside").fetchall() == [(2,)]
    assert len(played) == 18 and len(folder.tasks()) == 3 and folder.manifest().format == 1
    in_code = played[EpisodeKey("oracle", "notes", "core", "code", "notes-pin-milk", 0)]
    assert [call.name for turn in in_code for cell in turn.calls for call in cell.inner] == [
        "list_notes",
        "pin_note",
    ]


def test_it_reports(folder, capsys):
    conclude(folder)
    assert "oracle (scripted)" in capsys.readouterr().out
    assert standing() == {"oracle": (6, 6), "idle": (6, 6), "remote": (6, 4)}


def test_a_run_of_every_suite_opens_whole_and_gives_the_scores_that_it_gave(folder):
    folder = run_folder("every-suite")
    with folder.connect() as database:
        turns = [turn for _, played in transcripts(database.view("turns")) for turn in played]
    assert {turn.speaker for turn in turns} == {"agent", "user", "judge"}
    assert {task.suite for task in folder.tasks()} == {"questions", "messy", "dialogues", "threads"}
    assert folder.unrecorded_usd() == 0.25 and Serving.of(folder.path).models["served"].starts == 1

    def scores():
        groups = json.loads(Path("every-suite/summary.json").read_bytes())["groups"]
        names = ("model", "suite", "mode", "domain", "planned", "graded", "avg", "cost_usd_per_task")
        return {tuple(group[name] for name in names) for group in groups}

    stored = scores()
    Path("every-suite/summary.json").unlink()
    conclude(folder)
    assert scores() == stored and len(stored) == 20


def test_it_resumes_from_its_last_turns(folder):
    with ScriptedServer(folder.tasks()) as server:
        result = launch(*command(server.url))
    assert result.returncode == 0, result.stdout
    assert {turn: count for turn, count in server.bought.items() if turn[0]} == {("notes-pin-tyres", 2): 2}
    assert standing()["remote"] == (6, 6)
    assert rows("run", "SELECT count(*) FROM episodes WHERE model = 'remote' AND passed") == [(6,)]
