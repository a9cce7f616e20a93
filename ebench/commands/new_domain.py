"""`ebench new-domain`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from ebench.commands.fill import fill
from ebench.commands.tasks import build
from ebench.errors import UserError

_STARTER = Path(__file__).parents[1] / "starter"


def new_domain(name: Annotated[str, typer.Argument(help="Such as helpdesk.", show_default=False)]) -> None:
    """Write a small working domain into the working directory, to be edited into your own product."""
    import shutil

    from ebench.folders import find

    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name) or name in ("all", "null", "true", "false"):
        raise UserError(f'"{name}" cannot name a domain. Use a short lower-case word, such as help_desk.')
    if taken := find(f"envs/{name}") or find(f"tasks/{name}"):
        raise UserError(f"{taken} exists. Choose another name.")
    for part in ("envs", "tasks"):
        folder = Path(part, name)
        shutil.copytree(
            _STARTER / part,
            folder,
            ignore=shutil.ignore_patterns("__pycache__"),
            copy_function=shutil.copyfile,
        )
        print(*(f"Wrote {path}" for path in sorted(folder.rglob("*.*"))), sep="\n")
    fill([name])
    build([name])
    print(f"Then: ebench run domain={name} out=runs/{name}")
