"""`ebench export`."""

from pathlib import Path
from typing import Annotated

import typer

from ebench.commands.options import Data, Force, Split
from ebench.errors import UserError


def export(
    run: Annotated[str, typer.Argument(help="A run folder.", show_default=False)],
    out: Annotated[Path | None, typer.Option(help="By default, the run's name with .jsonl.")] = None,
    model: Annotated[list[str] | None, typer.Option(help="Only this model's episodes. Repeatable.")] = None,
    split: Split = None,
    text_arguments: Annotated[
        bool, typer.Option("--text-arguments", help="Write arguments as JSON text, as OpenAI's API has them.")
    ] = False,
    bundled_test_tasks: Annotated[
        bool,
        typer.Option(
            "--bundled-test-tasks", help="Include them. A model trained on them has no valid score."
        ),
    ] = False,
    data: Data = None,
    force: Force = False,
) -> None:
    """Write a run's passing episodes as chat-format JSON Lines, for training."""
    from itertools import chain

    import orjson

    from ebench.files import write_whole
    from ebench.store.folder import run_folder
    from ebench.training.export import Export

    folder = run_folder(run)
    out = (out or Path(f"{Path(run).resolve().name}.jsonl")).expanduser()
    if out.exists() and not force:
        raise UserError(f"{out} exists. Choose another --out, or add --force.")
    job = Export(folder, data, model or [], split, bundled_test_tasks, text_arguments)
    lines = (orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in job.rows())
    first = next(lines, None)
    left_out = "".join(f"\nLeft out: {count:,} episode(s) {why}." for why, count in job.left_out.items())
    if first is None:
        raise UserError(f"{folder} has no episode to export.{left_out}")
    write_whole(out, chain([first], lines))
    by_model = ", ".join(f"{count:,} of {name}" for name, count in job.written.items())
    print(f"Wrote {job.written.total():,} episode(s) to {out}: {by_model}.{left_out}")
