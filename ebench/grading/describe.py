"""Changes and mismatches as lines of text."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from ebench.grading.mismatch import Mismatch
from ebench.world.change import RowChange


def describe_row(row: RowChange) -> str:
    head = f"{row['op']} {row['table']} {_pairs(row['key'])}"
    if row["op"] == "update":
        before = row.get("before", {})
        moves = (
            f"{name}: {_text(before.get(name))} -> {_text(value)}" for name, value in row["after"].items()
        )
        return f"{head}  {', '.join(moves)}"
    return f"{head}  {_pairs(row.get('after', {}))}".rstrip()


def describe_mismatch(found: Mismatch) -> Iterator[str]:
    yield from (f"missing     {describe_row(row)}" for row in found.missing)
    yield from (f"unexpected  {describe_row(row)}" for row in found.unexpected)
    for row in found.wrong:
        yield f"wrong       {describe_row(row['actual'])}"
        yield f"  expected  {describe_row(row['expected'])}"


def _pairs(values: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={_text(value)}" for name, value in values.items())


def _text(value: Any) -> str:
    # JSON escapes control characters, so text that a model wrote cannot drive the terminal.
    return json.dumps(value, ensure_ascii=False)
