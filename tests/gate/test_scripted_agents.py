"""The default thresholds, on the bundled suites."""

import pytest
from support.commands import ebench
from support.episodes import scripted_run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("ladder") / "run"
    return scripted_run(
        out, "+sweep=ladder", "model=[oracle,idle,sloppy,refuser,heedless]", "trials=1", "limit=28"
    )


@pytest.mark.parametrize(
    ("model", "rung", "reason"),
    [
        ("oracle", "write", "PASS"),
        ("idle", "none", "Held back by: too many failures (questions)"),
        ("sloppy", "none", "Held back by: too many failures (questions)"),
        ("refuser", "read", "Held back by: too many failures (core, messy, clean_twins"),
        ("heedless", "read", "Held back by: too many failures (messy, policy)"),
    ],
)
def test_each_scripted_agent_earns_its_rung_for_the_right_reason(run, model, rung, reason):
    result = ebench("gate", run, "--model", model, "--require", "write")
    assert f"(scripted): {rung}\n" in result.stdout and reason in result.stdout, result.stdout
    assert result.returncode == (rung != "write")
