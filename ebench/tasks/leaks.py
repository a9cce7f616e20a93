"""What a request must not give away."""

import re
from collections import Counter

from ebench.tasks.family import Params
from ebench.world.change import Change
from ebench.world.schema import STATEMENTS, Schema

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


def leak_in(request: str, schema: Schema, expected: Change, user: str | int) -> str | None:
    ids = {
        value
        for row in expected
        for name, value in (row.get("before", {}) | row.get("after", {}) | row["key"]).items()
        if (owner := schema.graded[row["table"]].id_owners.get(name)) and schema.tables[owner].id_column
    }
    # A bare number is more often an amount than an id.
    spelled = {f"#{value}" if isinstance(value, int) else value for value in ids - {user}}
    spelled |= _stated_ids(schema, expected) - {user}
    shown = spelled & {*re.findall(r"[\w-]+", request), *re.findall(r"#\d+", request)}
    return f"the request shows the id {min(shown)}" if shown else None


def _stated_ids(schema: Schema, expected: Change) -> set[str]:
    """The ids in an answer or a report. No column marks them, and an answer may be stored in lower case."""
    rows = (row["key"] | row.get("after", {}) for row in expected if row["table"] in STATEMENTS)
    stated = " ".join(str(value) for row in rows for value in row.values())
    return {
        prefix + digits
        for prefix in {table.id_prefix for table in schema.order} - {""}
        for digits in re.findall(rf"\b{re.escape(prefix)}(\d+)\b", stated, re.IGNORECASE)
    }


def states_count(wording: str, params: Params, expected: Change) -> bool:
    count = max(Counter((row["table"], row["op"]) for row in expected).values())
    spellings = {str(count), *_NUMBER_WORDS[count : count + 1]}
    numbers = {str(value) for value in vars(params).values() if not isinstance(value, list)}
    return count > 1 and not spellings.isdisjoint(numbers | set(re.findall(r"\w+", wording.lower())))
