"""Turns an intent into a request that gives the rule, and nothing that the rule would find."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Annotated

from ebench.errors import ToolError
from ebench.grading.describe import describe_row
from ebench.synth.assignment import AssignmentToolbox, assignment
from ebench.synth.generating import Intent
from ebench.synth.ids import id_in, keys_mentioned
from ebench.tasks.family import Params
from ebench.tasks.leaks import leak_in, states_count
from ebench.tasks.task import Task
from ebench.world import Row, Text, World, tool
from ebench.world.change import Change
from ebench.world.domain import Domain
from ebench.world.replica import Replica

_SHOWN_ROWS = 40
_IF_NEEDED = ". If the rule needs that number, put it another way"
_PROMPT = """\
You word one request for a benchmark of agents. Another model made a change in a product's database, and wrote down \
its intent. Write what the user would say to an assistant to get exactly that change.

- Write in the first person and in everyday words. Name no tool, table or column.
- Use nothing that is listed as "Found in the data". Give the rule that found it instead. \
Keep the name of anything that the rule starts from.
- Give no id, no list of the targets, and not their number. The assistant must find them.
- Keep every condition, say on which side each threshold falls, and keep every value that the user chooses \
and any rounding. Put text that must be written exactly in quotes.

Call submit_request, then reply without calling a tool. If the intent gives no rule that explains the change, \
don't invent one: say so, and submit nothing."""


def rewriter_assignment(domain: Domain, replica: Replica, made: Task, intent: Intent, change: Change) -> Task:
    rows = [describe_row(row) for row in change[:_SHOWN_ROWS]]
    rows += [f"and {len(change) - _SHOWN_ROWS} more"] * (len(change) > _SHOWN_ROWS)
    found = json.dumps(intent.found_values, ensure_ascii=False)
    text = "\n".join([f"Intent: {intent.text}", "", f"Found in the data: {found}", "", "The change:", *rows])
    name = f"{made.id}-{hashlib.sha256(text.encode()).hexdigest()[:6]}"
    return assignment(domain, replica, name, made.user, text, change=change, found=intent.found_values)


class Rewriting(AssignmentToolbox):
    prompt = _PROMPT

    def __init__(self, domain: Domain, replica: Replica, task: Task) -> None:
        super().__init__(domain, replica, task)
        self.request: str | None = None
        self.leaked = False

        @tool(writes=False)
        def submit_request(
            world: World, request: Annotated[str, "The user's words, and nothing else."]
        ) -> Row:
            """Hand in the request. It is refused if it gives away what the assistant should find."""
            if len(request.split()) < 4:
                raise ToolError("Give the request in full sentences.")
            if leak := leak_of(request, world, task.params["change"], task.params["found"]):
                self.leaked = True
                raise ToolError(f"Refused: {leak}. Reword it, and submit it again.")
            self.request = request.strip()
            return {"accepted": True}

        self.stage.tools = {submit_request.name: submit_request}

    def is_handed_in(self) -> bool:
        return self.request is not None


def leak_of(request: str, world: World, change: Change, found: Sequence[str]) -> str | None:
    if leak := leak_in(request, world.schema, change, world.user):
        return leak
    if shown := id_in(request, world, change):
        return f"the request shows the id {shown}" + _IF_NEEDED * shown.isdecimal()
    for value in found:
        if _says(request, value):
            return f'the request shows "{value}", which the assistant should find'
    # One name may be where the rule starts. Two of a kind are a list of targets.
    for table in world.schema.tables:
        named = [name for name in _names_of_targets(world, change, table) if _says(request, name)]
        if len(named) > 1:
            return f'the request lists its targets, such as "{named[0]}" and "{named[1]}"'
    if states_count(request, Params(), change):
        return f"a number in the request, in digits or words, equals the number of targets{_IF_NEEDED}"
    return None


def _says(request: str, value: str) -> bool:
    words = r"\s+".join(map(re.escape, value.split()))
    return bool(words and re.search(rf"(?<!\w){words}(?!\w)", request, re.IGNORECASE))


def _names_of_targets(world: World, change: Change, table: str) -> Iterator[str]:
    """For each row of the table that the change mentions, its first text that no other row has."""
    columns = world.schema.tables[table].columns
    texts = [name for name, column in columns.items() if isinstance(column, Text) and not column.choices]
    keys = (key for key in keys_mentioned(world, change, table) if key != world.user)
    for row in filter(None, (world.original(table, key) for key in keys)):
        own = (row[name] for name in texts if row[name] and len(world.where(table, **{name: row[name]})) == 1)
        if name := next(own, None):
            yield name
