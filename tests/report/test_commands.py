"""`ebench report` and `ebench show`."""

import json
import re

import pytest
from support.commands import ebench
from support.runs import ROW, Outcome, costing, reply, task, write_run

from ebench.episode.conduct import RequestVerdict
from ebench.grading import Mismatch
from ebench.report import attachments


def files_in(folder):
    return sorted(str(file.relative_to(folder)) for file in folder.rglob("*") if file.is_file())


def test_several_runs_are_reported_beside_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for model in "ab":
        write_run(tmp_path / model, [(model, task(1), [1])])
    assert ebench("report", "a", "b").returncode == 0
    assert files_in(tmp_path / "report") == ["report.html", "summary.json"]
    groups = json.loads((tmp_path / "report" / "summary.json").read_text())["groups"]
    assert {group["model"] for group in groups} == {"a", "b"}
    refused = ebench("report", "a", "b", "--out", "a")
    assert (refused.returncode, "is a run folder" in refused.stdout) == (2, True)


@pytest.mark.parametrize("command", ["report", "show"])
def test_a_folder_that_is_no_run_is_named(tmp_path, command):
    result = ebench(command, tmp_path)
    assert (result.returncode, "has no run.json" in result.stdout) == (2, True)


def test_a_public_report_holds_no_content_hosts_or_paths(tmp_path, monkeypatch):
    one = task(
        1,
        request="secret request",
        policy="secret policy",
        expected=[ROW | {"after": {"title": "secret row"}}],
    )
    trials = [Outcome(False, [reply("secret reply", served_model=f"/secret/{n}/final")]) for n in range(2)]
    models = {
        "/secret/a/final": {"base_url": "http://secret.example/v1", "prompt": "secret prompt"},
        "/secret/b/final": {"params": {"temperature": 0.6, "lora": {"path": "/secret/lora"}}},
        "lab/open-8B": {"label": r"C:\secret\open-8B", "id": "s3://secret/open-8B"},
        "secret.example/tuned": {},
        "lab-_secret_step-5": {
            "variant_of": "lab",
            "id": "lab",
            "variant": "/secret/step-5",
            "label": "Lab (/secret/step-5)",
        },
        "lab-http_secret": {
            "variant_of": "lab",
            "id": "lab",
            "variant": "a-http://secret",
            "label": "Lab (a-http://secret)",
        },
    }
    talk = task(2, suite="dialogues", requests=[{"messages": ["Request 2"], "turns": 1, "expected": [0]}])
    broke = Outcome(
        False, verdict={"requests": [RequestVerdict("task", False, True, ["says secret"], False, 1)]}
    )
    results = [
        *((model, one, trials) for model in models),
        ("lab/open-8B", talk, [broke], "base", "/secret/sim"),
    ]
    run = write_run(tmp_path / "secret" / "run", results, models)
    monkeypatch.setattr(attachments, "INLINE_BYTES", 0)
    ebench("report", run, "--out", run / "public")
    assert (run / "public" / "report_files").is_dir()
    assert ebench("report", run, "--public").returncode == 0
    assert files_in(run / "public") == ["report.html", "summary.json"]
    page, summary = ((run / "public" / name).read_text() for name in ("report.html", "summary.json"))
    assert "secret" not in page + summary
    assert '<script>receivePiece("' not in page
    assert "temperature=0.6" in page
    assert "served model changed" in page and "failed (a rubric)" in page
    names = {group["model"] for group in json.loads(summary)["groups"]}
    assert names == {"final #1", "final #2", "lab/open-8B", "tuned", "lab-step-5", "lab-model"}
    assert "Lab (step-5)" in page


def test_a_new_report_removes_only_its_own_old_files(tmp_path, monkeypatch):
    monkeypatch.setattr(attachments, "INLINE_BYTES", 0)
    folder = tmp_path / "out" / "page_files"
    ebench(
        "report", write_run(tmp_path / "a", [("a", task(1), [1])]), "--out", tmp_path / "out" / "page.html"
    )
    old = files_in(folder)
    (folder / "notes.txt").write_text("mine")
    other = write_run(tmp_path / "b", [("b", task(1), [Outcome(False, [reply("No.")])])])
    ebench("report", other, "--out", tmp_path / "out" / "page.html")
    assert old
    assert not set(old) & set(files_in(folder))
    assert "notes.txt" in files_in(folder)


@pytest.fixture
def run(tmp_path):
    def entry(entry_id, song, note=None):
        return {
            "table": "entries",
            "op": "insert",
            "key": {"id": entry_id},
            "after": {"song": song, "note": note},
        }

    one = task("mix-1", expected=[entry("E1", "S1"), entry("E2", "S2"), ROW], open_fields=["entries.note"])
    wrong = {"expected": ROW, "actual": ROW | {"after": {"stars": None}}, "columns": ["stars"]}
    change = [entry("E1", "S2", "[red]hi"), entry("E2", "S1"), wrong["actual"]]
    failure = Outcome(
        False, [reply("\x1b[2J", calls=1), reply()], {"change": change, "mismatch": Mismatch(wrong=[wrong])}
    )
    return write_run(tmp_path, [("a", one, [1, failure])])


def test_show_prints_a_failures_receipt_field_by_field(run):
    shown = ebench("show", run, "--transcript").stdout
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    assert lines[0] == "FAILED: wrong rows"
    for line in ("! stars 1 5 null", 'song "S1" "S1"', 'song "S2" "S2"', 'note any "[red]hi"'):
        assert line in lines
    assert 'rate_song {"stars": 5}' in lines
    assert "mix-1 --model a --mode base --trial 0 # passed" in lines
    assert "world world-1, task " in shown
    assert "\x1b" not in shown


def test_show_chooses_an_episode_or_names_what_is_unknown(run):
    assert ebench("show", run, "mix-1", "--model", "a", "--trial", 0).stdout.startswith("PASSED")
    assert 'Did you mean "mix-1"' in ebench("show", run, "mix1").stdout
    assert "Choose from: 0, 1" in ebench("show", run, "--trial", 2).stdout


def test_a_small_run_does_not_call_its_cheapest_model_the_best_value(tmp_path):
    results = [
        (model, task(n), [n < passes]) for model, passes in (("dear", 3), ("cheap", 1)) for n in range(3)
    ]
    ebench("report", write_run(tmp_path, results, {"dear": costing(9), "cheap": costing(1)}))
    page = (tmp_path / "report.html").read_text()
    assert ("Cheapest contender" in page, "Best value" in page) == (True, False)


@pytest.mark.parametrize("out", ["s3://bucket/report", "s3://bucket/report.html"])
def test_a_report_is_not_written_to_a_folder_named_after_a_url(tmp_path, monkeypatch, out):
    monkeypatch.chdir(tmp_path)
    write_run(tmp_path / "run", [("a", task(1), [1])])
    result = ebench("report", "run", "--out", out)
    assert result.returncode == 2 and "Give a local path" in result.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_the_cards_say_when_they_leave_a_cheaper_model_out(tmp_path):
    results = [("dear", task(n), [1]) for n in range(4)] + [("cheap", task(n), [n]) for n in range(2)]
    ebench("report", write_run(tmp_path, results, {"dear": costing(9), "cheap": costing(1)}))
    assert "Not compared: 1 model with too few" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("first", "later", "drawn"),
    [
        (["step-500", "step-1000"], "step-750", ["step-500", "step-750", "step-1000"]),
        (["0.3", "1"], "0.25", ["0.25", "0.3", "1"]),
        (["low", "medium"], "high", ["low", "medium", "high"]),
        (["3e-5", "1e-4"], "3e-4", ["3e-5", "1e-4", "3e-4"]),
    ],
)
def test_a_variant_that_came_later_takes_its_place_on_the_curve(tmp_path, first, later, drawn):
    def run_of(name, variants):
        models = {f"m-{variant}": {"variant_of": "m", "variant": variant} for variant in variants}
        return write_run(tmp_path / name, [(model, task(1), [1]) for model in models], models)

    ebench("report", run_of("a", first), run_of("b", [later]), "--out", tmp_path / "page.html")
    chart = (tmp_path / "page.html").read_text().split('data-title="Variants"')[1].split("</svg>")[0]
    assert re.findall(r'text-anchor="middle">(.*?)</text>', chart)[:3] == drawn
