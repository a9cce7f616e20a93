"""`ebench judge` and `ebench agreement`."""

from pathlib import Path
from typing import Annotated

import typer

from ebench.commands.run import carry_out
from ebench.errors import UserError

_SET_BY_THE_RUN = (
    "model",
    "domain",
    "suite",
    "mode",
    "user",
    "trials",
    "limit",
    "seed",
    "max_turns",
    "sweep",
)


def judge(
    run: Annotated[str, typer.Argument(help="The run folder. It is left as it is.", show_default=False)],
    settings: Annotated[
        list[str], typer.Argument(help="judge=NAME, and any such as budget_usd=5.", show_default=False)
    ],
    out: Annotated[
        str, typer.Option(help="A new run folder. The same command resumes it.", show_default=False)
    ],
) -> None:
    """Judge a finished run's conversations again. Only the judge is called."""
    from ebench.config.compose import load_settings
    from ebench.regrade.judging import Judging
    from ebench.store.folder import folder_at, run_folder
    from ebench.store.writer import RunWriter

    chosen = load_settings([*settings, f"out={out}"])
    if fixed := sorted(chosen.named & {*_SET_BY_THE_RUN, "dry_run"}):
        raise UserError(f"ebench judge takes the whole run as it is, so it has no setting {fixed[0]}.")
    if chosen.judge is None:
        raise UserError("Name the judge, as in judge=gpt-5_5.")
    source = run_folder(run)
    source.manifest()
    with RunWriter(folder_at(out)) as writer:
        plan = Judging(chosen, source, writer)
        carry_out(plan, plan.backlog(writer.folder), writer)


def agreement(
    run: Annotated[Path, typer.Argument(help="A run folder with a judge.", show_default=False)],
    ratings: Annotated[
        Path,
        typer.Argument(help="A CSV file: task_id, model, trial, helpfulness, coherence.", show_default=False),
    ],
) -> None:
    """Print the Spearman correlation between the judge's scores and people's."""
    from ebench.metrics import open_runs
    from ebench.metrics.agreement import agreement_with

    for score in agreement_with(open_runs(run), ratings):
        rho = "undefined, as one side's scores are all alike" if score.rho is None else f"{score.rho:.3f}"
        print(f"{score.name}: Spearman {rho}, over {score.episodes} episode(s)")
