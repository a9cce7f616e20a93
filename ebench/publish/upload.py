"""The publisher's process: a W&B group for the run, and a W&B run for each model."""

import hashlib
import select
import sys
from contextlib import suppress
from functools import cache

import orjson
import wandb

from ebench.errors import UserError
from ebench.metrics import Results, open_runs, summary_of
from ebench.metrics.public import public_names, public_parameters
from ebench.publish.content import episode_tables, flat_scores, pareto_charts
from ebench.publish.process import FINISH_SECONDS, Job
from ebench.store.folder import RunFolder, folder_at

_PROGRESS_SECONDS = 15
_PROGRESS = "SELECT model, count(*), count_if(passed), sum(cost_usd) FROM episodes GROUP BY model"


class Upload:
    def __init__(self, job: Job) -> None:
        self._job, self._folder = job, folder_at(job.folder)
        self._runs: dict[str, wandb.Run] = {}

    def progress(self) -> None:
        planned = self._folder.manifest().planned_by_model()
        with self._folder.connect() as database:
            counts = database.sql(_PROGRESS).fetchall()
        for model, graded, passed, cost in counts:
            figures = {"planned": planned[model], "graded": graded, "passed": passed, "known_cost_usd": cost}
            self._run_of(model).log({f"progress/{name}": n for name, n in figures.items() if n is not None})

    def final(self) -> None:
        results = open_runs(self._folder.path, public=True)
        groups = summary_of(results)["groups"]
        for number, (model, name) in enumerate(results.runs[0].models.items()):
            run = self._run_of(model)
            run.log(flat_scores([group for group in groups if group["model"] == name]))
            run.log(pareto_charts(groups) | episode_tables(results, name))
            if self._job.transcripts and number == 0:
                run.log_artifact(_artifact(self._folder, results))

    def close(self, exit_code: int) -> None:
        for run in self._runs.values():
            run.finish(exit_code)

    def _run_of(self, model: str) -> wandb.Run:
        if model not in self._runs:
            manifest = self._folder.manifest()
            record = manifest.models[model]
            self._runs[model] = wandb.init(
                project=self._job.project,
                group=f"{manifest.name}-{manifest.id}",
                name=public_names(model, record.settings)[0],
                # The same for every launch of the run, so that a resumed sweep continues it.
                id=hashlib.sha256(f"{manifest.id}/{model}".encode()).hexdigest()[:16],
                resume="allow" if self._job.mode == "online" else None,
                reinit="create_new",
                dir=self._folder.path,
                tags=["scripted"] if record.settings.get("scripted") else [],
                config={
                    "params": public_parameters(record.settings),
                    **{name: record.settings.get(name) for name in ("api", "variant_of", "scripted")},
                    **{name: manifest.settings.get(name) for name in ("max_turns", "seed")},
                    "worlds": {name: domain.world for name, domain in manifest.domains.items()},
                },
                settings=_settings(self._job.mode),
            )
        return self._runs[model]


@cache
def _settings(mode: str) -> wandb.Settings:
    """Nothing about the machine, its code or its packages. Its statistics would also ask a metadata service."""
    return wandb.Settings(
        console="off",
        host="ebench",
        disable_code=True,
        disable_git=True,
        x_disable_meta=True,
        x_disable_stats=True,
        x_disable_machine_info=True,
        x_save_requirements=False,
        # Only a server is given up on early. A busy machine is slow, not broken.
        x_service_wait=FINISH_SECONDS,
        init_timeout=30 if mode == "online" else FINISH_SECONDS,
        login_timeout=1,
        finish_timeout=FINISH_SECONDS,
        finish_timeout_raises=True,
    )


def _artifact(folder: RunFolder, results: Results) -> wandb.Artifact:
    artifact = wandb.Artifact(f"run-{results.runs[0].manifest.id}", type="ebench-run")
    for name in ("episodes", "turns", "errors", "tasks"):
        artifact.add_dir(str(folder.path / name), name)
    artifact.add_file(str(folder.path / "run.json"))
    return artifact


def main(job: Job) -> None:
    upload, whole = Upload(job), False
    try:
        while not select.select([sys.stdin], [], [], _PROGRESS_SECONDS)[0]:
            # There may be no run yet, and W&B may be down for a while. The final numbers try again.
            with suppress(UserError, wandb.Error):
                upload.progress()
        if sys.stdin.read():
            upload.progress()
            upload.final()
            whole = True
    finally:
        upload.close(exit_code=int(not whole))


if __name__ == "__main__":
    try:
        main(Job(**orjson.loads(sys.argv[1])))
    except Exception as error:
        wandb.teardown()
        sys.exit(" ".join(str(error).split()) or type(error).__name__)
