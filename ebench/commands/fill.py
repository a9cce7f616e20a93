"""`ebench fill`."""

from typing import Annotated

import typer

from ebench.commands.options import Data, Domains, Force, data_flag, destination


def fill(
    domains: Domains = None,
    seed: Annotated[int | None, typer.Option(help="Makes a fresh world, in sets/seed-N by default.")] = None,
    scale: Annotated[float, typer.Option(min=0.1, max=100, help="Multiplies the number of rows.")] = 1,
    data: Data = None,
    force: Force = False,
) -> None:
    """Make a world from a seed."""
    from ebench.world import filling
    from ebench.world.domain import domain_folders, load_domain
    from ebench.world.frozen import save_world

    root = destination(data, seed, scale)
    for domain in [load_domain(name) for name in domains or domain_folders()]:
        folder = root / "envs" / domain.name / "world"
        world = filling.fill(domain, seed or 0, scale)
        manifest = save_world(world, folder, seed=seed or 0, scale=scale, replace=force)
        size = f"{sum(manifest.rows.values()):,} rows in {len(manifest.rows)} tables"
        print(f"{domain.name}: {size}, world {manifest.hash}, in {folder}")
    seed_flag = "" if seed is None else f" --seed {seed}"
    print(f"Next: {' '.join(['ebench tasks build', *(domains or [])])}{seed_flag}{data_flag(root)}")
