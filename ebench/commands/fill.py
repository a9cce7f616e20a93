"""`ebench fill`."""

from pathlib import Path
from typing import Annotated

import typer

from ebench.commands.options import Data, Domains, Force, data_flag, destination
from ebench.errors import UserError


def fill(
    domains: Domains = None,
    seed: Annotated[int | None, typer.Option(help="Makes a fresh world, in sets/seed-N by default.")] = None,
    scale: Annotated[float, typer.Option(min=0.1, max=100, help="Multiplies the number of rows.")] = 1,
    model: Annotated[
        str | None,
        typer.Option(help="Has this model write the rows. Settings such as budget_usd=5 may follow."),
    ] = None,
    rows: Annotated[
        list[str] | None, typer.Option(help="With --model: N for every table (40), or TABLE=N. Repeatable.")
    ] = None,
    repairs: Annotated[
        int, typer.Option(min=0, help="With --model: its rounds of mending broken rules.")
    ] = 3,
    data: Data = None,
    force: Force = False,
) -> None:
    """Make a world from a seed, by the domain's code or by a model."""
    from ebench.world import filling
    from ebench.world.domain import domain_folders, load_domain
    from ebench.world.frozen import save_world

    root = destination(data, seed, scale)
    if model is not None:
        return _fill_by_model(domains or [], model, rows or [], repairs, root, seed or 0, scale, force)
    if rows:
        raise UserError("--rows needs --model. For the domain's own filler, use --scale.")
    source = root if root.is_dir() else None
    for domain in [load_domain(name, source) for name in domains or domain_folders(source)]:
        folder = root / "envs" / domain.name / "world"
        world = filling.fill(domain, seed or 0, scale)
        manifest = save_world(world, folder, seed=seed or 0, scale=scale, replace=force)
        size = f"{sum(manifest.rows.values()):,} rows in {len(manifest.rows)} tables"
        print(f"{domain.name}: {size}, world {manifest.hash}, in {folder}")
    seed_flag = "" if seed is None else f" --seed {seed}"
    print(f"Next: {' '.join(['ebench tasks build', *(domains or [])])}{seed_flag}{data_flag(root)}")
    return None


def _fill_by_model(
    words: list[str],
    model: str,
    rows: list[str],
    repairs: int,
    root: Path,
    seed: int,
    scale: float,
    force: bool,
) -> None:
    from ebench.synth.filling import ModelFilling, row_counts
    from ebench.synth.spending import announce, settings_for
    from ebench.synth.steps import Steps
    from ebench.world.domain import load_domain
    from ebench.world.frozen import MANIFEST, save_world

    names = [word for word in words if "=" not in word]
    if len(names) != 1:
        raise UserError("A model fills one domain at a time. Name it: ebench fill DOMAIN --model NAME.")
    domain = load_domain(names[0], root if root.is_dir() else None)
    counts, folder = row_counts(domain, rows, scale), root / "envs" / domain.name / "world"
    given = [word for word in words if "=" in word]
    settings = settings_for([model], given, seed=seed, out=f"runs/fill-{domain.name}-seed-{seed}")
    pinned = {"domain": domain.name, "--model": model, "--seed": seed}
    steps = Steps(settings, pinned | {f"--rows for {name} at": count for name, count in counts.items()})
    if (folder / MANIFEST).exists() and not force and not steps.has_begun():
        raise UserError(f"{folder} holds another world. Use --data for a new folder, or --force.")
    filling = ModelFilling(steps, domain, model, counts)
    print(f"Plan: up to {sum(counts.values()):,} rows for {domain.name}, recorded in {steps.out}.")
    announce(settings, list(filling.costs()), "fewer --rows")
    if settings.dry_run:
        print("A dry run: no model was called.")
        return
    with steps:
        world = filling.run(repairs)
    made = save_world(world, folder, seed=seed, filled_by=settings.model[model].id, replace=force)
    for name, count in made.rows.items():
        if count != counts[name]:
            print(f"  {name}: {count:,} rows, where {counts[name]:,} were planned")
    if clashes := filling.clashes.total():
        print(f"  {clashes:,} edit(s) clashed with another episode's, and were left out")
    size = f"{sum(made.rows.values()):,} rows in {len(made.rows)} tables"
    print(f"{domain.name}: {size}, world {made.hash}, in {folder}. {steps.spending()}")
    print(
        f"Next: ebench synth {domain.name}{data_flag(root)} --generator MODEL --validators A,B,C --weak MODEL"
    )
