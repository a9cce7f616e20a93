"""`ebench import-world`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ebench.commands.options import Data, Force, data_flag
from ebench.errors import unknown


def import_world(
    domain: Annotated[str, typer.Argument(help="Its schema says which tables to read.", show_default=False)],
    source: Annotated[
        Path,
        typer.Argument(help="A folder of TABLE.csv or TABLE.parquet, or a DuckDB file.", show_default=False),
    ],
    dates: Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="How to read 01/02/2026.")] = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="How to read 1,234.")] = None,
    timezone: Annotated[
        str | None, typer.Option(help="Your product's, such as Europe/Berlin, for times that carry a zone.")
    ] = None,
    data: Data = None,
    force: Force = False,
) -> None:
    """Make a world from your own tables."""
    from zoneinfo import ZoneInfo, available_timezones

    from ebench.own.cells import Spelling
    from ebench.own.tables import world_from
    from ebench.world.domain import load_domain
    from ebench.world.frozen import save_world

    if timezone is not None and timezone not in available_timezones():
        raise unknown("time zone", timezone, available_timezones())
    spelling = Spelling(dates, decimal, ZoneInfo(timezone) if timezone else None)
    root = data or Path()
    folder = root / "envs" / domain / "world"
    world = world_from(load_domain(domain, root if root.is_dir() else None), source, spelling, print)
    manifest = save_world(world, folder, replace=force)
    print(f"{domain}: {sum(manifest.rows.values()):,} rows, world {manifest.hash}, in {folder}")
    print(f"Next: ebench tasks build {domain}{data_flag(root)}")
