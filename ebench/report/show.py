"""An episode's receipt and transcript in the terminal."""

from collections import Counter
from collections.abc import Iterable

from rich.console import Console
from rich.table import Table

from ebench.episode.turn import Call
from ebench.errors import UserError, unknown
from ebench.metrics import Results
from ebench.metrics.results import Row
from ebench.report.numbers import counted, dollars
from ebench.report.receipt import ReceiptLine, receipt
from ebench.report.terminal import plain
from ebench.store.tables import EpisodeKey, turn_from

_LISTED = 5


def show_episode(results: Results, wanted: Row, *, transcript: bool) -> None:
    """Shows the first episode that has the wanted values, failures first, and lists the next ones."""
    for column, value in wanted.items():
        known = [name for (name,) in results.sql(f"SELECT DISTINCT {column}::TEXT FROM episodes").fetchall()]
        if known and str(value) not in known:
            raise unknown(f"graded {column.removesuffix('_id')}", str(value), known)
    matches = results.rows(
        f"""SELECT e.*, label, g.change, g.missing, g.unexpected, g.wrong, count(*) OVER () AS matches,
            request_lines(e.requests) AS request_lines
        FROM (FROM episodes WHERE {_equal(wanted)}) e JOIN models USING (model)
        JOIN stored_episodes g USING (model, suite, mode, domain, task_id, trial)
        ORDER BY e.passed, episode LIMIT {1 + _LISTED}""",
        **wanted,
    )
    if not matches:
        raise UserError("No graded episode matches." if wanted else "The run has no graded episode yet.")
    console, (episode, *others) = Console(highlight=False), matches
    _print_receipt(console, results, episode)
    if transcript:
        _print_transcript(console, results, episode)
    if others:
        console.print(plain(f"\n{episode['matches'] - 1:,} more match. To choose one, add:", "dim"))
    for other in others:
        choice = (
            f"{other['task_id']} --model {other['model']} --mode {other['mode']} --trial {other['trial']}"
        ) + (f" --user {other['user']}" if other["user"] else "")
        console.print(plain(f"  {choice}  # {other['diagnosis'] or 'passed'}", "dim"), soft_wrap=True)


def _equal(values: Row) -> str:
    return " AND ".join(["true", *(f"{column} = ${column}" for column in values)])


def _print_receipt(console: Console, results: Results, episode: Row) -> None:
    key = episode["domain"], episode["suite"], episode["task_id"]
    task = next(
        task for suite, _, task in results.runs[0].named_tasks() if (task.domain, suite, task.id) == key
    )
    lines = receipt(task, *(episode[name] for name in ("change", "missing", "unexpected", "wrong")))
    verdict = "PASSED" if episode["passed"] else f"FAILED: {episode['diagnosis']}"
    console.print(plain(verdict, "bold green" if episode["passed"] else "bold red"))
    work = [
        counted(episode["turns"], "turn"),
        counted(episode["tool_calls"], "call"),
        f"stop: {episode['stop']}",
    ]
    facts = {
        "Episode": f"{task.id}, {episode['label']}, {episode['mode']} mode, trial {episode['trial']}",
        "Request": task.request,
        "Policy": task.policy,
        "User": episode["user"],
        "Requests": episode["request_lines"],
        "Near miss": episode["near_miss"],
        "Rows": ", ".join(f"{n} {status}" for status, n in Counter(line.status for line in lines).items()),
        "Work": ", ".join(work + ["an invalid call"] * (not episode["trajectory_ok"])),
        "Cost": episode["cost_usd"] is not None and dollars(episode["cost_usd"]),
        "Hashes": f"world {task.world}, task {task.content_hash()}",
    }
    heading = Table.grid(padding=(0, 2))
    heading.add_column(style="dim", no_wrap=True)
    heading.add_column(overflow="fold")
    for name, fact in facts.items():
        if fact:
            heading.add_row(name, plain(fact))
    console.print(heading)
    _print_changes(console, lines)


def _print_changes(console: Console, lines: list[ReceiptLine]) -> None:
    def print_row(texts: Iterable[str], style: str) -> None:
        row = Table.grid(padding=(0, 1))
        for _ in range(4):
            row.add_column(overflow="fold", width=min(30, console.width // 4 - 1))
        row.add_row(*(plain(text, style) for text in texts))
        console.print(row)

    console.print()
    print_row(("  Field", "Before", "Expected", "Actual"), "dim")
    for line in lines:
        style = "bold green" if line.status == "ok" else "bold red"
        console.print(plain(f"{line.status}: {line.op} {line.table} {line.key}", style))
        for field in line.fields:
            name = f"{'!' if field.differs else ' '} {field.name}"
            print_row((name, field.before, field.expected, field.actual), "red" * field.differs)


def _print_transcript(console: Console, results: Results, episode: Row) -> None:
    def print_call(call: Call, indent: str) -> None:
        console.print(plain(f"{indent}{call.name} {call.arguments}", "cyan"), soft_wrap=True)
        for inner in call.inner:
            print_call(inner, f"{indent}    ")
        console.print(
            plain(f"{indent}  {call.result}", "dim" if call.status == "ok" else "red"), soft_wrap=True
        )

    key = {name: episode[name] for name in EpisodeKey._fields}
    for row in results.rows(f"FROM turns WHERE {_equal(key)} ORDER BY turn", **key):
        turn = turn_from(row)
        console.print(plain(f"\nTurn {row['turn']}, {turn.speaker}", "bold"))
        if turn.text:
            console.print(plain(turn.text), soft_wrap=True)
        for call in turn.calls:
            print_call(call, "  ")
