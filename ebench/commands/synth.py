"""`ebench synth`."""

import math
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from ebench.commands.options import Data, Force, data_flag
from ebench.errors import UserError


def synth(
    domain: str,
    generator: Annotated[str, typer.Option(help="The model that makes the tasks and words them.")],
    validators: Annotated[str, typer.Option(help="Three models, as a,b,c. Two must reproduce each change.")],
    settings: Annotated[
        list[str] | None,
        typer.Argument(help="Such as budget_usd=50, dry_run=true or model.NAME.id=ID.", show_default=False),
    ] = None,
    weak: Annotated[str | None, typer.Option(help="Tasks that this model solves are dropped.")] = None,
    candidates: Annotated[int, typer.Option(min=1, max=10_000, help="How many tasks to try for.")] = 30,
    per_capability: Annotated[
        int | None, typer.Option(min=1, help="Tasks to keep for each. By default, a sixth of the candidates.")
    ] = None,
    max_calls: Annotated[int, typer.Option(min=1, help="Tool calls that a reference may have.")] = 150,
    suite: Annotated[str, typer.Option(help="Names the task file.")] = "synth",
    seed: Annotated[int, typer.Option(help="Of the users and capabilities that are drawn.")] = 0,
    data: Data = None,
    force: Force = False,
) -> None:
    """Have models write and validate tasks for a world, or resume that. See docs/synthesis.md."""
    import json

    from ebench.episode.modes import why_unavailable
    from ebench.files import write_whole
    from ebench.sweep.plan import Ground
    from ebench.synth.spending import announce, settings_for
    from ebench.synth.steps import Steps
    from ebench.synth.synthesis import VALIDATORS, Synthesis, SynthesisOptions
    from ebench.tasks.sets import write_tasks
    from ebench.tasks.suites import Suite, suite_named
    from ebench.world.domain import load_domain
    from ebench.world.frozen import load_world, world_folder

    options = SynthesisOptions(
        generator=generator,
        validators=re.findall(r"[^\s,\[\]]+", validators),
        weak=weak,
        candidates=candidates,
        per_capability=per_capability or math.ceil(candidates / 6),
        max_calls=max_calls,
        suite=suite,
        seed=seed,
    )
    if len(options.validators) != VALIDATORS:
        raise UserError("--validators takes three models, as a,b,c. One that is named twice tries twice.")
    if not re.fullmatch(r"[\w-]+", suite) or suite_named(suite) != Suite():
        raise UserError(
            f'"{suite}" cannot name a suite of plain requests. Use another --suite, such as synth.'
        )
    if reason := why_unavailable("code"):
        raise UserError(f"The generator and the validators need exec_code, but {reason}.")
    product = load_domain(domain, data)
    folder = world_folder(product, data)
    ground = Ground(product, folder, load_world(product, folder))
    models = [generator, *options.validators, *([weak] if weak else [])]
    chosen = settings_for(models, settings or [], seed=seed, out=f"runs/synth-{domain}-{suite}")
    pinned = {"domain": domain, "world": ground.replica.hash, "generator": generator, "--suite": suite}
    steps = Steps(chosen, pinned | {"--seed": seed, "--max-calls": max_calls})
    synthesis = Synthesis(steps, ground, options)
    path = (data or Path()) / "tasks" / domain / f"{suite}.jsonl"
    if path.exists() and not force and not steps.has_begun():
        raise UserError(f"{path} holds other tasks. Use another --suite, or --force.")
    print(f"Plan: {candidates:,} candidates for {domain}, recorded in {steps.out}.")
    announce(chosen, list(synthesis.costs()), "fewer --candidates")
    if chosen.dry_run:
        return print("A dry run: no model was called.")
    with steps:
        tasks = synthesis.run()
    for step, reasons in synthesis.dropped.items():
        counts = ", ".join(f"{count} x {reason}" for reason, count in reasons.most_common())
        print(
            f"Dropped at {step}: {'skipped, with no --weak' if step == 'weak' and not weak else counts or 'none'}"
        )
    print(f"Kept {len(tasks)} of {candidates} candidates. {steps.spending()}", flush=True)
    if tasks:
        # More candidates or a retry may change the result. An earlier result gives way, unless it was edited.
        copy = steps.out / "tasks.jsonl"
        is_ours = path.exists() and copy.exists() and path.read_bytes() == copy.read_bytes()
        write_tasks(path, tasks, replace=force or is_ours)
        write_tasks(copy, tasks, replace=True)
        write_whole(path.with_suffix(".json"), json.dumps(synthesis.account(tasks), indent=1).encode())
        print(f"They are in {path}. Next: ebench check {domain}{data_flag(data or Path())}")
    for line in steps.set_aside:
        print(line, file=sys.stderr)
    raise typer.Exit(int(not tasks or bool(steps.set_aside)))
