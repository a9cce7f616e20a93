"""`ebench publish`."""

from typing import Annotated

import typer

from ebench.errors import UserError


def publish(
    run: Annotated[str, typer.Argument(help="A run folder.", show_default=False)],
    project: Annotated[str | None, typer.Option(help="By default, the run's wandb_project.")] = None,
    transcripts: Annotated[
        bool,
        typer.Option("--transcripts", help="Also upload the Parquet files and the tasks, as an artifact."),
    ] = False,
    offline: Annotated[
        bool, typer.Option("--offline", help="Write into the run folder, for `wandb sync`.")
    ] = False,
) -> None:
    """Send a run's scores to Weights & Biases."""
    from ebench.publish.process import Job, Publisher
    from ebench.store.folder import run_folder

    folder = run_folder(run)
    settings = folder.manifest().settings
    project = project or settings.get("wandb_project", "ebench")
    publisher = Publisher(
        Job(str(folder.path), "offline" if offline else "online", str(project), transcripts)
    )
    if problem := publisher.finish(seconds=None):
        raise UserError(f"W&B failed: {problem}")
    print(publisher.whereabouts())
