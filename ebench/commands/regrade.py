"""`ebench regrade`."""

from typing import Annotated

import typer

from ebench.commands.options import Data
from ebench.errors import UserError


def regrade(
    run: Annotated[str, typer.Argument(help="The run folder. It is left as it is.", show_default=False)],
    out: Annotated[str, typer.Option(help="A new run folder.", show_default=False)],
    data: Data = None,
) -> None:
    """Replay a run's recorded calls under today's grader, tasks and prices. No model is called."""
    from ebench.regrade.replay import Regrade
    from ebench.report import conclude
    from ebench.store.folder import folder_at, run_folder
    from ebench.store.writer import RunWriter

    job, target = Regrade(run_folder(run), data), folder_at(out)
    with RunWriter(target) as writer:
        if not target.is_empty():
            raise UserError(f"{target} already holds results. Give a new folder with --out.")
        found = job.into(writer)
        conclude(target)
        writer.upload_reports()
    print(f"\n{len(found.flipped):,} of {found.regraded:,} verdicts changed.")
    for key, passed in found.flipped.items():
        print(f"  {'fail -> pass' if passed else 'pass -> fail'}  {key}")
    if found.unreplayable:
        print(
            f"{len(found.unreplayable):,} episode(s) are now ungraded, as a tool gives another result than it did:"
        )
    for key, cause in list(found.unreplayable.items())[:10]:
        print(f"  {key}: {cause}")
    raise typer.Exit(int(bool(found.unreplayable)))
