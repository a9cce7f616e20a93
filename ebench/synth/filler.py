"""What a model that fills a world is told, and the tools that it writes with."""

from collections.abc import Sequence
from typing import Annotated, Any

from ebench.errors import ToolError
from ebench.synth.assignment import AssignmentToolbox, described
from ebench.synth.edits import Edit, Op, checked_edits
from ebench.synth.sql import WithSql
from ebench.tasks.task import Task
from ebench.world import Row, World, tool
from ebench.world.domain import Domain
from ebench.world.replica import Replica

_PROMPT = """\
You fill a synthetic database, on which agents will be tested. Make it look like a product in real use: \
invent varied, plausible rows that agree with the rows they refer to, with no placeholders and no real people. \
Make some values nearly alike and some far apart, and spread times out. What has already happened \
lies before the present that you are given, and only what is planned or due may lie after it.

You can read what exists with query_sql. Write many rows in one call. A column that may be null \
or has a default can be left out, and a counter of other rows should be. A call that is refused writes nothing, \
so mend it and send it again. When you have finished, reply without calling a tool."""
_RULES = (
    "The finished data must keep these rules. Tables are filled parents first, so rows that a rule needs "
    "in a later table are written after yours, by others:"
)
_MOST_ROWS = 200
Rows = Annotated[
    list[dict[str, Any]],
    "One object for each row, with column names for keys. Times are local, as YYYY-MM-DDTHH:MM.",
]


class Filler(AssignmentToolbox, WithSql):
    """Its task's params say what it may write: `ops`, and any `table`, `columns`, `most` and `fixed`."""

    prompt = _PROMPT

    def __init__(self, domain: Domain, replica: Replica, task: Task) -> None:
        super().__init__(domain, replica, task)
        self.edits: list[Edit] = []
        self.rules = [rule for rule in domain.invariants if rule.rule in task.params.get("rules", ())]

        @tool(writes=True)
        def insert_rows(world: World, table: str, rows: Rows) -> Row:
            """Add rows. Leave out generated ids: you get them back. Types, keys and rules are checked."""
            return self._write(world, "insert", table, rows)

        @tool(writes=True)
        def update_rows(world: World, table: str, rows: Rows) -> Row:
            """Change rows. Give each one's key, and the columns to set."""
            return self._write(world, "update", table, rows)

        @tool(writes=True)
        def delete_rows(world: World, table: str, rows: Rows) -> Row:
            """Delete rows. Give each one's key alone."""
            return self._write(world, "delete", table, rows)

        tools = {"insert": insert_rows, "update": update_rows, "delete": delete_rows}
        self.stage.tools = {tools[op].name: tools[op] for op in task.params["ops"]}

    def instructions(self) -> str:
        rules = [
            f"- {rule.rule}{' (keep it if you can; code mends what is left)' * bool(rule.repair)}"
            for rule in self.domain.invariants
        ]
        parts = [f"What its agents are told: {super().instructions()}", described(self.domain.schema)]
        return "\n\n".join(parts + ["\n".join([_RULES, *rules])] * bool(rules))

    def is_handed_in(self) -> bool:
        return len(self.edits) >= int(self.task.params.get("count", 1))

    def _write(self, world: World, op: Op, table: str, rows: Sequence[Row]) -> Row:
        params = self.task.params
        if table != params.get("table", table):
            raise ToolError(f"You may write only to {params['table']}.")
        room = params["most"] - len(self.edits) if "most" in params else _MOST_ROWS
        if len(rows) > room:
            raise ToolError(f"That is {len(rows)} rows, and there is room for {room}. None was written.")
        fixed = params.get("fixed", {})
        for row in rows:
            if strays := [name for name in row if name not in params.get("columns", row)]:
                raise ToolError(f"Leave out {strays[0]}. You may give: {', '.join(params['columns'])}.")
            if others := [name for name in fixed if row.get(name, fixed[name]) != fixed[name]]:
                raise ToolError(f"{others[0]} must be {fixed[others[0]]} in all of your rows.")
        edits = checked_edits(world, op, table, [{**row, **fixed} for row in rows], self.rules)
        self.edits += edits
        generated = world.schema.tables[table].id_column if op == "insert" else None
        return {"written": len(edits)} | (
            {"ids": [edit.values[generated] for edit in edits]} if generated else {}
        )
