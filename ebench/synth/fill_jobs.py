"""Cuts the filling of a world into assignments that can run side by side."""

import math
import string
from collections.abc import Collection, Iterable, Iterator
from random import Random
from typing import Any

import orjson

from ebench.errors import UserError
from ebench.synth.assignment import assignment
from ebench.synth.edits import rules_for, violations
from ebench.tasks.task import Task
from ebench.world import Row, Table, World
from ebench.world.domain import Domain
from ebench.world.replica import Replica
from ebench.world.schema import Schema

BATCH = 20
_FEWEST_PER_PARENT = 3
_CANDIDATES = 30


def levels(schema: Schema) -> list[list[Table]]:
    """Tables in graph order. Those of one level don't refer to each other."""
    depth: dict[str, int] = {}
    for table in schema.order:
        depth[table.name] = max(
            (depth[ref.table] + 1 for ref in table.refs.values() if ref.table in depth), default=0
        )
    return [[table for table in schema.order if depth[table.name] == at] for at in sorted({*depth.values()})]


def late_references(schema: Schema, table: Table) -> list[str]:
    """The columns at which a cycle was cut, which are set once every table has its rows."""
    later = {other.name for other in schema.order[schema.order.index(table) + 1 :]}
    return [name for name, ref in table.refs.items() if ref.table in later]


class Jobs:
    def __init__(self, domain: Domain, replica: Replica, seed: int) -> None:
        self._domain, self._world, self._seed = domain, World(replica), seed

    def inserts(self, table: Table, rows: int, filled: Collection[str]) -> Iterator[Task]:
        schema, rng = self._domain.schema, Random(f"{self._seed}/{table.name}")
        late = late_references(schema, table)
        unset = [name for other in schema.order for name in late_references(schema, other)]
        rules = rules_for(schema, self._domain.invariants, table.name, filled, unset)
        columns = [name for name in table.columns if name not in (table.id_column, *late)]
        for number, (fixed, count) in enumerate(self._shares(table, rows), start=1):
            open_columns = [name for name in columns if name not in fixed]
            lines = [f"Insert {count} row(s) into {table.name}. Columns to give: {', '.join(open_columns)}."]
            # A rule may ask for whole groups of rows, such as a match's ten players.
            if (most := BATCH if rules else count) > count:
                lines[0] += f" If a rule needs more rows than that, you may insert up to {most}."
            for name, key in fixed.items():
                parent = table.refs[name].table
                lines.append(
                    f"Each is given {name} = {key}, this row of {parent}:\n{_json([self._world.get(parent, key)])}"
                    "\nIf a rule or common sense allows that row fewer, insert fewer, or none."
                )
            lines += self._candidates(table, open_columns, rng)
            if rows > count:
                letters = ", ".join(sorted(rng.sample(string.ascii_uppercase[:23], 5)))
                lines.append(
                    "Others write the rest of the table at the same time, unseen by you. So that rows differ, "
                    f"let any names or titles that you invent mostly start with {letters}."
                )
            params = {"table": table.name, "columns": columns, "count": count, "most": most, "fixed": fixed}
            yield self._job(
                f"{table.name}-{number}", lines, ops=["insert"], rules=[r.rule for r in rules], **params
            )

    def links(self, table: Table) -> Iterator[Task]:
        schema, rng = self._domain.schema, Random(f"{self._seed}/{table.name}/links")
        late = late_references(schema, table)
        rules = [
            rule.rule for rule in rules_for(schema, self._domain.invariants, table.name, schema.tables, ())
        ]
        for number, rows in enumerate(_batches(self._world.where(table.name) if late else []), start=1):
            lines = [
                f"Set {', '.join(late)} in these rows of {table.name}, wherever it makes sense:\n{_json(rows)}"
            ]
            lines += self._candidates(table, late, rng)
            params = {"table": table.name, "columns": [*table.key, *late], "rules": rules}
            yield self._job(f"{table.name}-{number}", lines, ops=["update"], **params)

    def repairs(self) -> Iterator[Task]:
        rules = self._domain.invariants
        for place, (rule, found) in enumerate(
            zip(rules, violations(self._world, rules), strict=True), start=1
        ):
            for number, rows in enumerate(_batches(found), start=1):
                lines = [
                    f'The data breaks the rule "{rule.rule}". This query finds where:\n{rule.violations.strip()}',
                    "Mend these places alone, and break no other rule. Add what is missing or correct what is wrong, "
                    f"and delete only as a last resort.\n{_json(rows)}",
                ]
                yield self._job(f"rule-{place}-{number}", lines, ops=["insert", "update", "delete"])

    def _shares(self, table: Table, rows: int) -> Iterator[tuple[Row, int]]:
        """The parent that each assignment's rows belong to, if any, and their number."""
        column = parent_column(table)
        for name, ref in table.refs.items():
            if rows and not ref.null and ref.table != table.name and not self._world.first(ref.table):
                raise UserError(
                    f"The model wrote no rows in {ref.table}, which {table.name}.{name} needs. "
                    "Try another model, in another out=."
                )
        parents: list[Row] = [{}]
        if column:
            parents = [{column: key} for key in self._world.replica.rows(table.refs[column].table).by_key]
            # In the same order for every table, so that a parent with rows in one has rows in the others.
            Random(f"{self._seed}/{table.refs[column].table}/parents").shuffle(parents)
            parents = parents[: parents_for(table, column, rows)]
            if _is_one_each(table, column):
                rows = len(parents)
        for place, parent in enumerate(parents):
            share = rows // len(parents) + (place < rows % len(parents))
            yield from ((parent, min(BATCH, share - done)) for done in range(0, share, BATCH))

    def _candidates(self, table: Table, columns: Iterable[str], rng: Random) -> Iterator[str]:
        for name in columns:
            if (ref := table.refs.get(name)) and ref.table == table.name and not self._world.first(ref.table):
                yield f"{name} can refer to rows that you inserted in an earlier call."
            elif ref:
                rows = self._world.where(ref.table)
                drawn = rng.sample(rows, min(len(rows), _CANDIDATES))
                yield f"{name} can be any row of {ref.table}. {len(drawn)} of its {len(rows)}:\n{_json(drawn)}"

    def _job(self, name: str, lines: list[str], **params: Any) -> Task:
        return assignment(self._domain, self._world.replica, name, "the filler", "\n\n".join(lines), **params)


def parent_column(table: Table) -> str | None:
    """A reference that is never null: one that is unique, or else the first."""
    required = [name for name, ref in table.refs.items() if not ref.null and ref.table != table.name]
    return next(iter([name for name in required if _is_one_each(table, name)] or required), None)


def parents_for(table: Table, column: str, rows: int) -> int:
    """The most parents that so many rows are spread over."""
    return rows if _is_one_each(table, column) else math.ceil(rows / _FEWEST_PER_PARENT)


def _is_one_each(table: Table, column: str) -> bool:
    return (column,) in (table.key, *table.unique)


def _batches(rows: list[Row]) -> Iterator[list[Row]]:
    return (rows[start : start + BATCH] for start in range(0, len(rows), BATCH))


def _json(rows: Iterable[Row]) -> str:
    return "\n".join(orjson.dumps(row, default=str).decode() for row in rows)
