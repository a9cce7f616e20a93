"""`ebench tasks`."""

from typing import Annotated

import typer

from ebench.commands.options import Data, Domains, Force, Split, data_flag, destination
from ebench.errors import UserError, unknown

app = typer.Typer(help="List, show and build task sets.")


@app.callback(invoke_without_command=True)
def default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_tasks()


@app.command("list")
def list_tasks(domains: Domains = None, suite: str | None = None, data: Data = None) -> None:
    """One line per task: its id, handle, changed rows, reference calls and capabilities."""
    from ebench.tasks.sets import read_tasks, suites_of, task_file
    from ebench.world.domain import domain_folders, load_domain

    names = [load_domain(name, data).name for name in domains or domain_folders(data)]
    if suite and not domains:
        names = [name for name in names if suite in suites_of(name, data)] or names
    for name in names:
        for one_suite in [suite] if suite else suites_of(name, data):
            for task in read_tasks(task_file(name, one_suite, data)):
                size = f"{len(task.expected):>4} rows {sum(map(len, task.reference)):>4} calls"
                print(
                    f"{task.id:<48} {task.handle():<18}{task.suite:<10}{size}  {' '.join(task.capabilities)}"
                )


@app.command()
def show(
    task_id: str,
    as_json: Annotated[bool, typer.Option("--json", help="Print the task as it is stored.")] = False,
    data: Data = None,
) -> None:
    """Print a task with its answer. To try one unseen, use `ebench play`."""
    import json

    from ebench.grading.describe import describe_row
    from ebench.tasks.sets import find_task

    task = find_task(task_id, data)
    if as_json:
        print(task.as_json())
        return
    print(
        f"{task.id} ({task.suite}), for {task.user} at {task.now}, on world {task.world}\n\n{task.request}\n"
    )
    for number, request in enumerate(task.requests, start=1):
        print(f"Request {number} ({request.kind}):", *request.messages, sep="\n  > ")
        for rubric in request.rubrics:
            print(f"  Rubric: {rubric}")
        for choice in request.choices:
            print(f"  A choice of {len(choice['options']) + 1} right options")
    print(f"Capabilities: {', '.join(task.capabilities)}\nNear misses: {', '.join(task.near_misses)}")
    print("\nExpected change:", *map(describe_row, task.expected), sep="\n  ")
    print("\nReference:")
    for number, turn in enumerate(task.reference, start=1):
        for call in turn:
            print(f"  {number:>3}  {call['name']} {json.dumps(call['arguments'], ensure_ascii=False)}")


@app.command()
def build(
    domains: Domains = None,
    seed: Annotated[int | None, typer.Option(help="Makes fresh tasks, in sets/seed-N by default.")] = None,
    per_family: Annotated[int, typer.Option(min=1, max=1000, help="Tasks to draw from each family.")] = 5,
    family: Annotated[
        list[str] | None, typer.Option(help="Try only this family: print its tasks and drops, write nothing.")
    ] = None,
    suite: Annotated[str | None, typer.Option(help="Build only this suite.")] = None,
    split: Split = None,
    data: Data = None,
    force: Force = False,
) -> None:
    """Draw and prove tasks from a domain's families, and derive those in its written/ folder."""
    from ebench.blame import blamed_on
    from ebench.own.written import written_tasks
    from ebench.tasks.build import build_family
    from ebench.tasks.family import families_of
    from ebench.tasks.sets import write_tasks
    from ebench.tasks.split import split_of
    from ebench.world.domain import domain_folders, load_domain
    from ebench.world.frozen import load_world, world_folder

    def wanted(domain: str, its_suite: str, its_family: str) -> bool:
        return suite in (None, its_suite) and split in (None, split_of(domain, its_family))

    root = destination(data, seed)
    source = root if root.is_dir() else None
    built_any = False
    for domain in [load_domain(name, source) for name in domains or domain_folders(source)]:
        world = world_folder(domain, source)
        print(f"{domain.name}: drawing from the world in {world}")
        replica = load_world(domain, world)
        families = families_of(domain.name, source)
        written = [] if family else written_tasks(domain, replica, root)
        tasks = [task for task in written if wanted(domain.name, task.suite, task.family)]
        for name in family or [name for name in families if wanted(domain.name, families[name].suite, name)]:
            if name not in families:
                raise unknown(f"{domain.name} family", name, families)
            with blamed_on(type(families[name])):
                built = build_family(domain, replica, families[name], seed or 0, per_family)
            tasks += built.tasks
            draws = sum(not task.clean for task in built.tasks)
            if family or draws < per_family:
                drops = "; ".join(f"{count} x {reason}" for reason, count in built.dropped.most_common(5))
                print(f"{name}: {draws} of {per_family} tasks. Dropped: {drops or 'none'}")
        if family:
            for task in tasks:
                said = "\n  > ".join(text for one in task.requests for text in one.messages) or task.request
                print(f"{task.id} ({len(task.expected)} rows, {sum(map(len, task.reference))} calls): {said}")
            continue
        if not tasks and (domains or not suite):
            which = f" of the {suite} suite" * bool(suite) + f" of the {split} split" * bool(split)
            raise UserError(f"Neither families/ nor written/ in tasks/{domain.name} gave a task{which}.")
        built_any |= bool(tasks)
        for built_suite in sorted({task.suite for task in tasks}):
            path = root / "tasks" / domain.name / f"{built_suite}.jsonl"
            chosen = [task for task in tasks if task.suite == built_suite]
            write_tasks(path, chosen, replace=force)
            print(f"{domain.name}: {len(chosen)} tasks on world {replica.hash}, in {path}")
    if not family:
        if not built_any:
            raise UserError(f"No domain gave a task of the {suite} suite.")
        print(f"Next: {' '.join(['ebench check', *(domains or [])])}{data_flag(root)}")
