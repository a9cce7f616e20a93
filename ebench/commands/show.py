"""`ebench show`."""

from pathlib import Path
from typing import Annotated

import typer


def show(
    run: Annotated[Path, typer.Argument(help="A run folder.", show_default=False)],
    task: Annotated[str | None, typer.Argument(help="A task's id.", show_default=False)] = None,
    model: Annotated[str | None, typer.Option(help="A model's name.")] = None,
    domain: Annotated[str | None, typer.Option(help="A domain's name.")] = None,
    mode: Annotated[str | None, typer.Option(help="Such as base or code.")] = None,
    trial: Annotated[int | None, typer.Option(help="Trials count from 0.")] = None,
    user: Annotated[str | None, typer.Option(help="Who played the user: scripted, or a model.")] = None,
    transcript: Annotated[bool, typer.Option("--transcript", help="Also print every turn.")] = False,
) -> None:
    """Print an episode's receipt: the expected change beside the actual one. Failures come first."""
    from ebench.metrics import open_runs
    from ebench.report.show import show_episode

    given = {"task_id": task, "model": model, "domain": domain, "mode": mode, "trial": trial, "user": user}
    wanted = {column: value for column, value in given.items() if value is not None}
    show_episode(open_runs(run), wanted, transcript=transcript)
