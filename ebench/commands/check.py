"""`ebench check`."""

import typer

from ebench.commands.options import Data, Domains


def check(domains: Domains = None, data: Data = None) -> None:
    """Prove that each world is valid, and that each task is solvable, unambiguous and strict."""
    from ebench.tasks.check import task_problems, world_problems
    from ebench.tasks.family import families_of
    from ebench.tasks.task import read_tasks, suites_of, task_file
    from ebench.world.domain import domain_folders, load_domain
    from ebench.world.frozen import load_world, world_folder

    failed = False
    for domain in [load_domain(name, data) for name in domains or domain_folders(data)]:
        replica = load_world(domain, world_folder(domain, data))
        suites = suites_of(domain.name, data) or ["core"]
        tasks = [task for suite in suites for task in read_tasks(task_file(domain.name, suite, data))]
        problems = world_problems(domain, replica)
        problems = problems or list(task_problems(domain, replica, families_of(domain.name, data), tasks))
        for problem in problems[:20]:
            print(f"  {problem}")
        if problems:
            failed = True
            print(f"{domain.name}: FAILED with {len(problems)} problem(s)")
        else:
            print(
                f"{domain.name}: ok. {replica.size():,} rows hold {len(domain.invariants)} invariants; "
                f"{len(tasks)} references pass; {sum(len(task.near_misses) for task in tasks)} near misses fail."
            )
    raise typer.Exit(int(failed))
