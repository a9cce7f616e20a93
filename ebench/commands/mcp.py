"""`ebench mcp`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ebench.commands.options import Data
from ebench.errors import UserError


def mcp(
    task: Annotated[str, typer.Argument(help="A task's id or handle.", show_default=False)],
    out: Annotated[Path, typer.Option(help="The run folder. Servers may share one.")] = Path("runs/mcp"),
    agent: Annotated[str, typer.Option(help="What the results call the agent.")] = "mcp-agent",
    http: Annotated[bool, typer.Option("--http", help="Serve on 127.0.0.1, not on stdio.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="With --http. 0 takes a free one.")] = 8765,
    mode: Annotated[str, typer.Option(help="base, code or propose.")] = "base",
    request: Annotated[bool, typer.Option("--request", help="Only print what to ask the agent.")] = False,
    ignore_idle: Annotated[
        bool, typer.Option("--ignore-idle", help="Don't count a connection that calls no tool.")
    ] = False,
    data: Data = None,
) -> None:
    """Serve a task's tools over MCP, and grade each connection into a run folder."""
    import asyncio
    from contextlib import redirect_stdout
    from functools import partial

    from ebench.episode.agent import briefing_for
    from ebench.episode.modes import toolbox_type
    from ebench.tasks.check import check_runnable
    from ebench.tasks.sets import find_task
    from ebench.world.domain import load_domain
    from ebench.world.frozen import load_world, world_folder

    # Stdout is the protocol's, and a domain's code may print.
    with redirect_stdout(sys.stderr):
        chosen = find_task(task, data)
        if chosen.judged_rubrics():
            raise UserError(f"{chosen.id} needs a judge, so only a sweep can grade it.")
        domain = load_domain(chosen.domain, data)
        replica = load_world(domain, world_folder(domain, data))
        check_runnable(domain, replica, chosen)
        new_toolbox = partial(toolbox_type(chosen.suite, mode), domain, replica, chosen)
    if request:
        print(briefing_for(new_toolbox()).request)
        return

    from ebench.mcp.episodes import Episodes
    from ebench.mcp.http import serve_http
    from ebench.mcp.ledger import Ledger
    from ebench.mcp.server import serve_stdio
    from ebench.store.manifest import DomainRecord

    if not agent.strip() or ":/" in str(out):
        raise UserError("Give --agent a name, and --out a local folder.")
    ledger = Ledger(out.expanduser(), agent, chosen, mode, DomainRecord.of(domain, replica), data)
    episodes = Episodes(new_toolbox, ledger, ignore_idle=ignore_idle)
    raise typer.Exit(asyncio.run(serve_http(episodes, port) if http else serve_stdio(episodes)))
