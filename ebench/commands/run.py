"""`ebench run`, which `python launch.py` also is."""

import sys
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

if TYPE_CHECKING:
    from ebench.store.writer import RunWriter
    from ebench.sweep.backlog import Backlog
    from ebench.sweep.plan import Plan
    from ebench.sweep.quote import Quote


def run(
    settings: Annotated[
        list[str] | None,
        typer.Argument(help="Such as +sweep=all, 'model=[oracle,idle]' or trials=3.", show_default=False),
    ] = None,
) -> None:
    """Run a sweep, or resume it. docs/sweeps.md lists the settings."""
    from ebench.config.compose import load_settings
    from ebench.store.folder import folder_at, run_folder
    from ebench.store.writer import RunWriter
    from ebench.sweep.backlog import Backlog
    from ebench.sweep.plan import Plan

    plan = Plan(load_settings(settings or []))
    if plan.settings.dry_run:
        folder = run_folder(plan.settings.out)
        print(_announced(plan, Backlog(plan, folder)).objection() or "A dry run: no model was called.")
        return
    with RunWriter(folder_at(plan.settings.out)) as writer:
        carry_out(plan, Backlog(plan, writer.folder), writer)


def carry_out(plan: "Plan", backlog: "Backlog", writer: "RunWriter") -> NoReturn:
    from ebench.publish.process import published
    from ebench.report import conclude
    from ebench.serving.record import Serving
    from ebench.sweep.cluster import Cluster
    from ebench.sweep.launch import Launch
    from ebench.sweep.outcome import shortfalls

    folder, quote = writer.folder, _announced(plan, backlog)
    if objection := quote.objection():
        raise objection
    launch = Launch(plan, backlog, quote, writer)
    with (
        published(plan.settings, folder, hurried=lambda: launch.was_signalled),
        # Leaving a Ray that is dying can hang or end this process, so the results are told first.
        Cluster(plan.settings.cluster) as cluster,
    ):
        launch.run(cluster)
        problems = list(shortfalls(folder, launch.lanes, launch.halted))
        try:
            if folder.exists():
                page = not launch.was_signalled
                conclude(folder, page=page)
                writer.upload_reports(page=page)
                for line in Serving.of(folder.path).lines():
                    print(line)
        finally:
            sys.stdout.flush()
            for problem in problems:
                print(problem, file=sys.stderr)
    raise typer.Exit(int(bool(problems)))


def _announced(plan: "Plan", backlog: "Backlog") -> "Quote":
    from ebench.sweep.quote import Quote

    quote = Quote(plan, backlog)
    print(*quote.lines(), sep="\n", flush=True)
    return quote
