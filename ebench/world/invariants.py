"""What must be true of every state of a world: its keys, and the rules that its domain declares."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import duckdb

from ebench.blame import declared_at
from ebench.errors import UserError
from ebench.world.replica import quoted
from ebench.world.rows import Row
from ebench.world.schema import Schema, Text
from ebench.world.view import World


@dataclass(frozen=True)
class Invariant:
    rule: str
    violations: str
    """A SELECT with one row for each place where the rule is broken."""
    repair: Callable[[World, Row], object] | None = None
    """Mends one such row after filling."""
    place: str = field(default_factory=declared_at, init=False, compare=False)

    def places_broken(self, world: World, *, ordered: bool = False) -> list[Row]:
        try:
            return world.sql(f"FROM ({self.violations}) ORDER BY ALL" if ordered else self.violations)
        except (duckdb.Error, TypeError) as error:
            raise UserError(f'{self.place}: the query of "{self.rule}" fails: {error}') from None


def broken(world: World, invariants: Iterable[Invariant]) -> list[str]:
    problems = []
    for invariant in invariants:
        if rows := invariant.places_broken(world):
            example = ", ".join(f"{name}={value}" for name, value in list(rows[0].items())[:4])
            problems.append(f'"{invariant.rule}" is broken in {len(rows)} place(s), such as {example}')
    return problems


def schema_invariants(schema: Schema) -> Iterator[Invariant]:
    """The checks of `World.insert`, for rows that arrived in files."""
    for table in schema.order:
        source = f'FROM "{table.name}"'
        for columns in [table.key, *table.unique]:
            present = " AND ".join(f'"{name}" IS NOT NULL' for name in columns)
            yield Invariant(
                f"{table.name} is unique by {', '.join(columns)}",
                f"SELECT {quoted(columns)} {source} WHERE {present} GROUP BY ALL HAVING count(*) > 1",
            )
        for name, column in table.columns.items():
            rows = f'SELECT {quoted(dict.fromkeys([name, *table.key]))} {source} WHERE "{name}"'
            if not column.null:
                yield Invariant(f"{table.name}.{name} is never null", f"{rows} IS NULL")
            if isinstance(column, Text) and column.choices:
                choices = ", ".join("'" + choice.replace("'", "''") + "'" for choice in column.choices)
                yield Invariant(f"{table.name}.{name} is one of its choices", f"{rows} NOT IN ({choices})")
            if name in table.refs:
                parent = schema.tables[table.refs[name].table]
                parents = f'SELECT {quoted(parent.key)} FROM "{parent.name}"'
                orphans = f'{rows} IS NOT NULL AND "{name}" NOT IN ({parents})'
                yield Invariant(f"{table.name}.{name} has no orphans", orphans)
