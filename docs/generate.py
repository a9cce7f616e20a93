"""Writes the pages that describe the bundled worlds and tasks: `python docs/generate.py`."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import get_args

from ebench.grading.describe import describe_row
from ebench.tasks.family import families_of
from ebench.tasks.sets import read_tasks, suites_of, task_file
from ebench.tasks.task import Capability, Task
from ebench.world.domain import Domain, domain_folders, load_domain
from ebench.world.frozen import read_manifest, world_folder

DOCS = Path(__file__).resolve().parent
NOTICE = "<!-- Written by docs/generate.py. -->"

# E-Bench, arXiv 2607.23722.
PAPER = {
    "Tables / columns / foreign keys": ("16 / 168 / 29", "13 / 105 / 24", "12 / 72 / 16"),
    "Rows": ("18,646", "29,350", "28,321"),
    "Users": ("170", "995", "54"),
    "Tools": ("33", "25", "27"),
    "`core` tasks": ("110", "109", "104"),
    "Changed rows per task: mean (range)": ("9.5 (3 to 25)", "48.5 (7 to 221)", "16.5 (5 to 80)"),
    "Insert / update / delete, %": ("38 / 46 / 16", "99 / 0 / 1", "99 / 0 / 1"),
}
PAPER_DOMAINS = ("game", "meeting", "music")


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [head, ["---"] * len(head), *rows])


def tasks_of(domain: Domain, suite: str) -> list[Task]:
    return read_tasks(task_file(domain.name, suite))


def world_figures(domain: Domain) -> dict[str, str]:
    tables, rows = domain.schema.tables.values(), read_manifest(world_folder(domain)).rows
    sizes = len(tables), sum(len(table.columns) for table in tables), len(list(domain.schema.refs()))
    return {
        "Tables / columns / foreign keys": " / ".join(map(str, sizes)),
        "Rows": f"{sum(rows.values()):,}",
        "Users": f"{rows[domain.product.users]:,}",
        "Tools": str(len(domain.tools)),
    }


def core_figures(tasks: list[Task]) -> dict[str, str]:
    sizes = [len(task.expected) for task in tasks]
    ops = Counter(row["op"] for task in tasks for row in task.expected)
    shares = (f"{100 * ops[op] / ops.total():.0f}" for op in ("insert", "update", "delete"))
    calls, turns = (
        fmean(map(size, tasks)) for size in (lambda t: sum(map(len, t.reference)), lambda t: len(t.reference))
    )
    return {
        "`core` tasks": str(len(tasks)),
        "Families": str(len({task.family for task in tasks})),
        "Changed rows per task: mean (range)": f"{fmean(sizes):.1f} ({min(sizes)} to {max(sizes)})",
        "Insert / update / delete, %": " / ".join(shares),
        "Tasks that update or delete": str(
            sum(any(row["op"] != "insert" for row in t.expected) for t in tasks)
        ),
        "Reference calls / turns, mean": f"{calls:.0f} / {turns:.1f}",
        **{
            f"Tasks with `{name}`": str(sum(name in t.capabilities for t in tasks))
            for name in get_args(Capability)
        },
    }


def blind_solves(domains: Iterable[Domain]) -> Iterator[Sequence[object]]:
    for domain in domains:
        path = DOCS.parent / "tasks" / domain.name / "blind_solves.csv"
        solves = list(csv.DictReader(path.read_text("utf-8").splitlines())) if path.exists() else []
        for batch in dict.fromkeys(solve["batch"] for solve in solves):
            own = [solve for solve in solves if solve["batch"] == batch]
            first = [solve["passed"] == "true" for solve in own if solve["attempt"] == "1"]
            reworked = {solve["family"] for solve in own if solve["reworded"] == "true"}
            solved = {solve["family"] for solve in own if solve["passed"] == "true"}
            rate = f"{sum(first)} of {len(first)} ({fmean(first):.0%})"
            yield (
                domain.name,
                batch,
                rate,
                len(reworked),
                f"{len(solved)} of {len({s['family'] for s in own})}",
            )


def overview(domains: dict[str, Domain]) -> str:
    ours = [
        world_figures(domains[name]) | core_figures(tasks_of(domains[name], "core")) for name in PAPER_DOMAINS
    ]
    rows = [
        [
            label,
            *(
                cell
                for i, figures in enumerate(ours)
                for cell in (figures[label], PAPER.get(label, [""] * 3)[i])
            ),
        ]
        for label in ours[0]
    ]
    suites = sorted({suite for name in domains for suite in suites_of(name)})
    counts = [
        [
            f"[{name}](worlds/{name}.md)",
            *(len(tasks_of(domain, s)) if s in suites_of(name) else "" for s in suites),
        ]
        for name, domain in domains.items()
    ]
    return "\n\n".join(
        [
            f"{NOTICE}\n# The bundled worlds",
            "## Tasks by suite",
            table(["Domain", *(f"`{suite}`" for suite in suites)], counts),
            "## Beside the E-Bench paper",
            "The paper's worlds and tasks (arXiv 2607.23722) are not public. Ours are our own, so scores on them\n"
            "cannot be compared with its results.",
            table(["", *(column for name in PAPER_DOMAINS for column in (name, "paper"))], rows),
            "## Blind solving",
            "[Tasks](tasks.md#blind-solving) gives the method. The outcomes are model-labelled.",
            table(
                [
                    "Domain",
                    "Families",
                    "Passed at the first try",
                    "Reworded and solved again",
                    "Solved in the end",
                ],
                blind_solves(domains.values()),
            ),
        ]
    )


def domain_page(domain: Domain) -> str:
    links = dict.fromkeys(f"  {child.name} --> {ref.table}" for child, _, ref in domain.schema.refs())
    suite = "core" if "core" in suites_of(domain.name) else suites_of(domain.name)[0]
    example = min(tasks_of(domain, suite), key=lambda task: (abs(len(task.expected) - 6), task.id))
    rows = read_manifest(world_folder(domain)).rows
    families = sorted(families_of(domain.name).values(), key=lambda family: family.suite)
    return "\n\n".join(
        [
            f"{NOTICE}\n# The {domain.name} world",
            " ".join(domain.product.instructions.split()),
            "## Tables",
            "An arrow points from a table to one that it refers to.",
            "\n".join(["```mermaid", "flowchart RL", *links, "```"]),
            table(
                ["Table", "Rows", "A row is"],
                ((f"`{t.name}`", f"{rows[t.name]:,}", t.meaning) for t in domain.schema.order),
            ),
            f"## An example task\n\n`ebench tasks show {example.id}`\n\n> {example.request}",
            "\n".join(["```", *map(describe_row, example.expected), "```"]),
            f"`ebench tasks list {domain.name}` lists the tasks of all {len(families)} families.",
            f"<!-- {example.canary} -->",
        ]
    )


def pages() -> dict[Path, str]:
    domains = {name: load_domain(name) for name in domain_folders()}
    each = {DOCS / "worlds" / f"{name}.md": domain_page(domain) for name, domain in domains.items()}
    return {path: f"{text}\n" for path, text in ({DOCS / "worlds.md": overview(domains)} | each).items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
