"""The README's commands run, links lead somewhere, and generated pages are current."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support.commands import ebench, launch, rows
from support.server import ScriptedServer

from ebench.tasks.sets import read_tasks, task_file

ROOT = Path(__file__).parents[1]
BLOCKS = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
MAIN_JOB, TESTS, OWN_SERVER, HOSTED = (
    shlex.split(line, comments=True) for line in "".join(BLOCKS).splitlines()
)


def settings_of(command):
    assert command[:3] == ["./uvw", "run", "launch.py"]
    return command[3:]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_first_commands_are_the_main_job_and_what_ci_runs():
    assert settings_of(MAIN_JOB) == ["+sweep=all"]  # tests/sweep/test_local_run.py runs it.
    assert shlex.join(TESTS) in (ROOT / ".ci/run").read_text().splitlines()


def test_the_command_for_your_own_server():
    tasks = [task for name in ("game", "meeting", "music") for task in read_tasks(task_file(name, "core"))]
    with ScriptedServer(tasks, keep=False) as server:
        result = launch(
            *(word.replace("http://127.0.0.1:8000/v1", server.url) for word in settings_of(OWN_SERVER))
        )
    assert result.returncode == 0 and Path("runs/mine/report.html").exists()
    assert rows("runs/mine", "SELECT model, count_if(passed) FROM episodes GROUP BY ALL") == [("NAME", 45)]


def test_the_hosted_command_is_capped_under_a_dollar(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "never-sent-0123456789")
    plan = ebench("run", *settings_of(HOSTED), "dry_run=true").stdout
    high, cap = re.search(r"Estimated cost: \S+ to \$([\d.]+)\. .* capped at \$([\d.]+)\.", plan).groups()
    assert float(high) <= float(cap) < 1


def test_help_loads_nothing_heavy():
    probe = (
        "import sys, ebench.commands; sys.exit(bool({'duckdb', 'pydantic', 'ray', 'hydra'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", probe], check=False).returncode == 0


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings
                ], page


def test_generated_pages_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert path.read_text() == text, "Run python docs/generate.py"
