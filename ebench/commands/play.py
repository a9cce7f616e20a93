"""`ebench play`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ebench.commands.options import Data
from ebench.errors import UserError


def play(
    task: Annotated[
        str, typer.Argument(help="A task's id or handle, or a domain for one of its tasks at random.")
    ],
    calls: Annotated[
        list[str] | None,
        typer.Argument(
            help="TOOL '{JSON arguments}', once or many times. - reads them from stdin.", show_default=False
        ),
    ] = None,
    words: Annotated[
        str | None, typer.Option("--say", help="In a conversation: reply to the user, and hear their answer.")
    ] = None,
    done: Annotated[
        bool, typer.Option("--done", help="End the try, and show expected against actual.")
    ] = False,
    restart: Annotated[bool, typer.Option("--restart", help="Forget the calls made so far.")] = False,
    mode: Annotated[str, typer.Option(help="For a new try.")] = "base",
    suite: Annotated[str, typer.Option(help="Where a task at random comes from.")] = "core",
    saves: Annotated[Path, typer.Option(help="Where tries are kept between commands.")] = Path("runs/play"),
    data: Data = None,
) -> None:
    """Try one task as an agent would. With no calls, print the tools and the request."""
    import asyncio
    import random

    from filelock import FileLock

    from ebench.episode.driven import DrivenEpisode
    from ebench.episode.modes import toolbox_type
    from ebench.play.saved import SavedPlay
    from ebench.play.steps import ending, introduction, take_turns
    from ebench.play.typed import parse_calls
    from ebench.tasks.check import check_runnable
    from ebench.tasks.sets import find_task, read_tasks, task_file
    from ebench.world.domain import domain_folders, load_domain
    from ebench.world.frozen import load_world, world_folder

    if task in domain_folders(data):
        if calls or done or words is not None:
            raise UserError(f"Give the task's handle, which `ebench play {task}` printed, not its domain.")
        chosen = random.choice(read_tasks(task_file(task, suite, data)))
    else:
        chosen = find_task(task, data)
    typed = parse_calls(sys.stdin.read().removeprefix("\ufeff") if calls == ["-"] else "\n".join(calls or []))
    domain = load_domain(chosen.domain, data)
    replica = load_world(domain, world_folder(domain, data))
    check_runnable(domain, replica, chosen)
    path = saves / f"{chosen.handle()}.json"
    with FileLock(path.with_suffix(".lock")):
        resumed = path.exists() and not restart
        saved = SavedPlay.read(path) if resumed else SavedPlay(handle=chosen.handle(), mode=mode)
        toolbox = toolbox_type(chosen.suite, saved.mode)(domain, replica, chosen)
        if (typed or words is not None) and saved.passed is not None:
            raise UserError("This try has ended. Add --restart to begin another.")
        episode = DrivenEpisode(toolbox, saved.turns)
        lines = asyncio.run(take_turns(episode, typed, words))
        done |= episode.stop is not None
        lines += ending(episode, saved) if done else []
        saved.write(path)
    print(*(lines or introduction(toolbox, saved)), sep="\n")
    raise typer.Exit(int(done and not saved.passed))
