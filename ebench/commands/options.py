"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Domains = Annotated[list[str] | None, typer.Argument(help="By default, every domain.", show_default=False)]
Data = Annotated[
    Path | None, typer.Option(help="A folder of worlds and tasks, such as sets/seed-7.", show_default=False)
]
Split = Annotated[Literal["train", "test"] | None, typer.Option(help="Only the families of this split.")]
Force = Annotated[bool, typer.Option("--force", help="Replace what is there.")]


def destination(data: Path | None, seed: int | None, scale: float = 1) -> Path:
    """A seed or a scale asks for a fresh set, which gets a folder of its own unless one is named."""
    if data is not None or (seed is None and scale == 1):
        return data or Path()
    return Path("sets") / (f"seed-{seed or 0}" + (f"-x{scale:g}" if scale != 1 else ""))


def data_flag(folder: Path) -> str:
    return "" if folder == Path() else f" --data {folder}"
