"""`ebench check`."""

from pathlib import Path

import typer

from ebench.commands.options import Data, Domains


def check(domains: Domains = None, data: Data = None) -> None:
    """Prove that each world is valid, and that each task is solvable, unambiguous and strict."""
    from functools import partial

    from ebench.parallel import in_parallel
    from ebench.world.domain import domain_folders, load_domain

    names = [load_domain(name, data).name for name in domains or domain_folders(data)]
    failed = False
    for problems, summary in in_parallel(partial(_check_domain, data=data), names):
        print(*(f"  {problem}" for problem in problems[:20]), summary, sep="\n", flush=True)
        failed |= bool(problems)
    raise typer.Exit(int(failed))


def _check_domain(name: str, data: Path | None) -> tuple[list[str], str]:
    from ebench.own.written import unbuilt
    from ebench.tasks.check import task_problems, tool_problems, world_problems
    from ebench.tasks.conversation import SURE_MISTAKES
    from ebench.tasks.family import families_of
    from ebench.tasks.sets import read_tasks, suites_of, task_file
    from ebench.world.domain import load_domain
    from ebench.world.frozen import load_world, world_folder

    domain = load_domain(name, data)
    replica = load_world(domain, world_folder(domain, data))
    suites = suites_of(name, data) or ["core"]
    sets = {path: read_tasks(path) for path in (task_file(name, suite, data) for suite in suites)}
    tasks = [task for held in sets.values() for task in held]
    problems = world_problems(domain, replica) or [
        *(f"{path} holds no task" for path, held in sets.items() if not held),
        *tool_problems(domain),
        *task_problems(domain, replica, families_of(name, data), tasks),
        *unbuilt(domain, replica, data or Path(), tasks),
    ]
    if problems:
        return problems, f"{name}: FAILED with {len(problems)} problem(s)"
    tested = {mistake: sum(mistake in task.near_misses for task in tasks) for mistake in SURE_MISTAKES}
    return [], (
        f"{name}: ok. {replica.size():,} rows hold {len(domain.invariants)} invariants; "
        f"{len(tasks)} references pass; {sum(len(task.near_misses) for task in tasks)} near misses fail."
    ) + "".join(
        f"\n  The mistake {mistake} fails all {count} tasks that test it."
        for mistake, count in tested.items()
        if count
    )
