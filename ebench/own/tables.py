"""A world from a user's own tables, checked against the domain's schema."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ebench.errors import UserError
from ebench.own.cells import BadCell, Spelling, values_of
from ebench.own.sheets import Sheet, plain_name, read_sheet
from ebench.world import Table, Text, World
from ebench.world.domain import Domain
from ebench.world.invariants import broken
from ebench.world.replica import Replica


def world_from(domain: Domain, source: Path, spelling: Spelling, say: Callable[[str], None]) -> World:
    world = World(Replica(domain.schema, domain.product.now))
    loaded = []
    for table in domain.schema.order:
        sheet = read_sheet(source, table.name, table.columns)
        positions = _positions(sheet, table, say)
        columns = [
            _column(sheet, table, name, positions.get(name), kind.python, spelling)
            for name, kind in domain.schema.types[table.name].items()
        ]
        for name, position in positions.items():
            if not table.columns[name].null and (
                empty := sum(row[position] is None for row in sheet.rows.values())
            ):
                say(
                    f"{sheet.source}, column {name}: {empty:,} empty value(s) became {table.columns[name].default!r}."
                )
        typed = (dict(zip(table.columns, values, strict=True)) for values in zip(*columns, strict=True))
        rows = dict(zip(sheet.rows, typed, strict=True))
        _refuse_duplicates(sheet, table, rows)
        for row in rows.values():
            world.preset(table, table.key_of(row), row)
        loaded.append((sheet, table, rows))
    for sheet, table, rows in loaded:
        _refuse_orphans(world, sheet, table, rows)
    if problems := broken(world, domain.invariants):
        raise UserError(f"The tables in {source} are not a valid {domain.name} world: {'; '.join(problems)}.")
    return world


def _positions(sheet: Sheet, table: Table, say: Callable[[str], None]) -> dict[str, int]:
    names = {plain_name(name): name for name in table.columns}
    positions: dict[str, int] = {}
    for position, title in enumerate(sheet.header):
        if (name := names.get(plain_name(title))) and positions.setdefault(name, position) != position:
            both = f'"{sheet.header[positions[name]]}" and "{title}"'
            raise UserError(f"In {sheet.source}, both {both} could be the column {name}. Rename one.")
    unused = ", ".join(title for title in sheet.header if title and plain_name(title) not in names)
    for name, column in table.columns.items():
        if name in positions:
            continue
        # Beside an unknown column, it may only be misspelt, and its values would be lost.
        if unused or not (column.null or column.default is not None):
            raise UserError(f"{sheet.source} has no column {name}. It has: {', '.join(sheet.header)}.")
        say(f"{sheet.source} has no column {name}, so every row gets its default.")
    if unused:
        say(f"{sheet.source}: left out {unused}, which the schema lacks.")
    return positions


def _column(
    sheet: Sheet, table: Table, name: str, position: int | None, kind: type, spelling: Spelling
) -> list[Any]:
    column = table.columns[name]
    if position is None:
        return [column.default] * len(sheet.rows)
    cells = [row[position] for row in sheet.rows.values()]
    texts = dict.fromkeys(cell for cell in cells if cell is not None)
    values: dict[Any, Any] = {}
    try:
        if kind is not str:
            typed = position in sheet.numeric
            values |= values_of(kind, texts, replace(spelling, decimal="point") if typed else spelling)
        elif isinstance(column, Text) and column.choices:
            values |= {text: _choice(column, text) for text in texts}
        else:
            values |= {text: text for text in texts}
    except BadCell as bad:
        place = sheet.place(list(sheet.rows)[cells.index(bad.text)])
        raise UserError(f'{place}, column {name}: "{bad.text:.80}" {bad.problem}.') from None
    values[None] = None if column.null else column.default
    if values[None] is None and not column.null and None in cells:
        place = sheet.place(list(sheet.rows)[cells.index(None)])
        raise UserError(
            f"{place}, column {name}: it is empty. Fill it, or give the column null=True or a default."
        )
    return [values[cell] for cell in cells]


def _choice(column: Text, text: str) -> str:
    def words(choice: str) -> list[str]:
        return re.split(r"\b[ -]\b|_", choice.casefold())

    alike = [choice for choice in column.choices if words(choice) == words(text)]
    if text not in alike and len(alike) != 1:
        raise BadCell(text, f"is not one of: {', '.join(column.choices)}")
    return text if text in alike else alike[0]


def _refuse_duplicates(sheet: Sheet, table: Table, rows: dict[int, dict[str, Any]]) -> None:
    for names in (table.key, *table.unique):
        seen: dict[tuple[Any, ...], int] = {}
        for number, row in rows.items():
            values = tuple(row[name] for name in names)
            if None not in values and (first := seen.setdefault(values, number)) != number:
                raise UserError(
                    f"{sheet.place(number)}, column {', '.join(names)}: "
                    f"{', '.join(map(str, values))} is already in {sheet.place(first)}."
                )


def _refuse_orphans(world: World, sheet: Sheet, table: Table, rows: dict[int, dict[str, Any]]) -> None:
    for name, ref in table.refs.items():
        for number, row in rows.items():
            if row[name] is not None and world.original(ref.table, row[name]) is None:
                raise UserError(f"{sheet.place(number)}, column {name}: {ref.table} has no row {row[name]}.")
