from pathlib import Path

import pytest
from support.commands import write_model
from support.episodes import scripted_run

from ebench.config.compose import load_settings
from ebench.regrade.judging import Judging
from ebench.store.folder import RunFolder
from ebench.store.tables import error_row
from ebench.store.writer import RunWriter
from ebench.sweep.quote import Quote


def test_the_budget_counts_all_that_the_judge_was_paid_and_nothing_that_was_copied(project, dead_url):
    source = RunFolder(
        Path(scripted_run("run", "domain=library", "model=oracle", "suite=threads", "trials=1"))
    )
    key = next(source.manifest().plan[0].episodes())
    with RunWriter(source) as writer:
        writer.add("errors", error_row(key, 0, "timeout", "The agent's.", charged_usd=100))
        writer.write_unrecorded(8)
        writer.flush()
    write_model("referee", base_url=dead_url, price={"input": 1, "output": 1})
    settings = load_settings(["judge=referee", "out=again"])

    with RunWriter(RunFolder(Path("again"))) as writer:
        first = Judging(settings, source, writer).backlog(writer.folder)
        first.manifest.preflight_usd += 0.5
        writer.write_manifest(first.manifest)
        writer.add("errors", error_row(key, 9, "unusable", "No verdict.", charged_usd=2))
        writer.add("errors", error_row(key, 9, "timeout", "The judge's.", charged_usd=4))
        writer.flush()
        plan = Judging(settings, source, writer)
        resumed = plan.backlog(writer.folder)
    assert next(Quote(plan, resumed).lines()).startswith("Plan: 3 episodes")
    assert writer.folder.spent_usd() == pytest.approx(100 + 8 + 6.5)
    assert (first.spent_usd, resumed.spent_usd) == (0, pytest.approx(6.5))
