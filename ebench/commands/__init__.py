"""The `ebench` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

import os
import sys

import typer

from ebench.blame import in_domain_code
from ebench.commands import (
    check,
    export,
    fill,
    gate,
    import_world,
    judge,
    mcp,
    models,
    new_domain,
    play,
    publish,
    regrade,
    report,
    run,
    show,
    synth,
    tasks,
)
from ebench.errors import Stopped, UserError

app = typer.Typer(
    help="Which language model can be trusted with write access to a product, and at what price.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command(context_settings={"ignore_unknown_options": True})(run.run)
app.command()(report.report)
app.command()(show.show)
app.command()(regrade.regrade)
app.command()(publish.publish)
app.command()(gate.gate)
app.command()(judge.judge)
app.command()(judge.agreement)
app.command()(models.models)
app.command()(check.check)
app.add_typer(tasks.app, name="tasks")
app.command()(play.play)
app.command()(fill.fill)
app.command()(synth.synth)
app.command()(new_domain.new_domain)
app.command()(import_world.import_world)
app.command()(export.export)
app.command()(mcp.mcp)


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="ebench")
    except Stopped as stop:
        print(stop, file=sys.stderr)
        sys.exit(1)
    except Exception as error:
        mistake = in_domain_code(error)
        if os.environ.get("EBENCH_TRACEBACK") or not (mistake or isinstance(error, UserError | OSError)):
            raise
        print(f"Error: {mistake or error}", file=sys.stderr)
        sys.exit(2)
