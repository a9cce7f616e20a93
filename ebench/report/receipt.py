"""A receipt: the change that a task expects beside the change that an episode left, field by field."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import orjson

from ebench.tasks.task import Task
from ebench.world.change import Change, RowChange

Status = Literal["wrong", "missing", "extra", "ok"]


@dataclass(slots=True)
class ReceiptField:
    """Values are written as JSON, so that NULL, "" and "null" can be told apart. Blank means no value."""

    name: str
    before: str
    expected: str
    actual: str
    differs: bool


@dataclass(slots=True)
class ReceiptLine:
    status: Status
    op: str
    table: str
    key: str
    fields: list[ReceiptField]


def receipt(task: Task, change: str, missing: str, unexpected: str, wrong: str) -> list[ReceiptLine]:
    """From an episode's stored JSON. What is wrong was settled by the grader, and comes first."""
    made, absent, extra, mistaken = map(orjson.loads, (change, missing, unexpected, wrong))
    wanted = _without(task.expected, absent + [pair["expected"] for pair in mistaken])
    right = _without(made, extra + [pair["actual"] for pair in mistaken])
    if task.requests:
        # What is expected depends on the request and on the options taken.
        wanted = right
    return [
        *(_line(task, "wrong", pair["expected"], pair["actual"], pair["columns"]) for pair in mistaken),
        *(_line(task, "missing", row, None) for row in absent),
        *(_line(task, "extra", None, row) for row in extra),
        *(_line(task, "ok", *pair) for pair in _paired(wanted, right)),
    ]


def _without(rows: Change, others: Change) -> Change:
    return [row for row in rows if row not in others]


def _paired(wanted: Change, made: Change) -> Iterator[tuple[RowChange, RowChange | None]]:
    """Rows that the grader accepted. Those that are not equal differ in generated ids or open fields."""
    spare = _without(made, wanted)
    for row in wanted:
        if row in made:
            yield row, row
            continue
        alike = (other for other in spare if (other["table"], other["op"]) == (row["table"], row["op"]))
        if match := max(alike, key=lambda other: _likeness(row, other), default=None):
            spare.remove(match)
        yield row, match


def _likeness(one: RowChange, other: RowChange) -> tuple[int, int]:
    key = sum(other["key"].get(name) == value for name, value in one["key"].items())
    values = sum(other.get("after", {}).get(name) == value for name, value in one.get("after", {}).items())
    return (values, key) if one["op"] == "insert" else (key, values)


def _line(
    task: Task,
    status: Status,
    expected: RowChange | None,
    actual: RowChange | None,
    columns: Collection[str] = (),
) -> ReceiptLine:
    rows = [row for row in (expected, actual) if row]
    before = rows[0].get("before", {}) | rows[-1].get("before", {})
    # An update leaves the columns that it doesn't name as they were.
    wanted, made = ((before | row["after"] if row and "after" in row else {}) for row in (expected, actual))
    table = rows[0]["table"]
    fields = [
        ReceiptField(
            name,
            _written(before, name),
            "any" if expected and f"{table}.{name}" in task.open_fields else _written(wanted, name),
            _written(made, name),
            name in columns,
        )
        for name in before | wanted | made
    ]
    key = " ".join(f"{name}={value}" for name, value in rows[-1]["key"].items())
    return ReceiptLine(status, rows[0]["op"], table, key, fields)


_encode = json.JSONEncoder(ensure_ascii=False).encode


def _written(values: dict[str, Any], name: str) -> str:
    return _encode(values[name]) if name in values else ""
