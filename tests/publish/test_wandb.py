import json
from pathlib import Path

from support.commands import LIBRARY_TASKS, ebench, launch, rows
from support.runs import costing, task, write_run
from support.server import ScriptedServer
from support.wandb_files import offline_runs


def test_an_offline_run_holds_the_numbers_of_the_summary_and_a_resumed_sweep_continues_it(project):
    command = ["domain=library", "model=[oracle,sloppy]", "wandb=offline", "out=run"]
    assert "W&B: saved offline" in launch(*command, "trials=1").stdout
    first = {one.run.display_name: one.run.run_id for one in offline_runs("run")}
    assert launch(*command, "trials=2").returncode == 0
    latest = {one.run.display_name: one for one in offline_runs("run")}
    assert {name: one.run.run_id for name, one in latest.items()} == first and len(set(first.values())) == 2
    assert len({one.run.run_group for one in latest.values()}) == 1
    for group in json.loads(Path("run/summary.json").read_text())["groups"]:
        logged, prefix = latest[group["model"]].logged, f"core/base/{group['domain']}"
        for name in ("avg", "planned", "graded", "calls_per_task"):
            assert logged[f"{prefix}/{name}"] == group[name]
        for name in ("pass_at", "pass_hat"):
            assert logged[f"{prefix}/{name}_2"] == group[name]["2"]
        assert logged["progress/graded"] == 20 and logged[f"{prefix}/cost_usd_per_task"] is None
        assert [logged[f"{prefix}/avg_interval_{end}"] for end in ("low", "high")] == group["avg_interval"]
    saved = b"".join(path.read_bytes() for path in Path("run/wandb").rglob("*") if path.is_file())
    assert not any(one.request.encode() in saved for one in LIBRARY_TASKS) and b"B0000" not in saved


def test_publishing_later_keeps_every_row_and_sends_transcripts_only_when_asked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    grid = [("many", task(1), [True] * 3)] + [("many", task(n), [n % 2] * 100) for n in range(2, 102)]
    variant = {"variant_of": "tuned", "variant": "/secret/1", "params": {"lora": "/secret/lora", "top_p": 1}}
    write_run(
        Path("run"),
        [*grid, ("tuned-_secret_1", task(1), [True])],
        {"many": costing(2), "tuned-_secret_1": variant},
    )
    assert ebench("publish", "run", "--offline", "--transcripts").returncode == 0
    many, unpriced = sorted(offline_runs("run"), key=lambda one: one.run.display_name)
    assert "top_p" in str(unpriced.run.config) and "secret" not in str(unpriced.run)
    assert [len(many.tables[name]["data"]) for name in ("episodes", "episodes_2")] == [10_000, 3]
    assert [row[:2] for row in many.tables["pareto/core/base_table"]["data"]] == [["many", 2]]
    [files] = [artifact.manifest for artifact in many.artifacts if artifact.type == "ebench-run"]
    assert "turns/part-000001.parquet" in [entry.path for entry in files.contents]


def test_a_failure_of_wandb_does_not_fail_the_sweep(project):
    with ScriptedServer(key="not-the-key") as refuses:
        environment = {
            "WANDB_BASE_URL": refuses.url.removesuffix("/v1"),
            "WANDB_API_KEY": "0" * 40,
            "HOME": str(project),
        }
        result = launch(
            "domain=library", "model=oracle", "trials=1", "wandb=online", "out=run", env=environment
        )
    assert result.returncode == 0 and "W&B failed" in result.stdout and "ebench publish run" in result.stdout
    assert rows("run", "SELECT count(*) FROM episodes") == [(10,)]
