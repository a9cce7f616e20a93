"""The typed difference between a view and its world, taken from the rows that the view touched."""

from datetime import date
from typing import Any

from ebench.world.rows import Key, Row
from ebench.world.rows import RowChange as RowChange
from ebench.world.schema import STATEMENTS, Table
from ebench.world.view import World

Change = list[RowChange]


def change_in(world: World) -> Change:
    restored = _restored_ids(world)
    change: Change = []
    for table in world.schema.order:
        if table.name not in world.touched:
            continue
        final: dict[Key, Row | None] = dict.fromkeys(world.touched[table.name])
        for row in filter(None, world.touched[table.name].values()):
            row = _renamed(table, row, restored)
            final[table.key_of(row)] = row
        entries = (_row_change(table, world.original(table.name, key), final[key]) for key in sorted(final))
        change.extend(filter(None, entries))
    return change + [world.statements[key] for key in sorted(world.statements)]


def in_product(change: Change) -> Change:
    """The rows of the world itself, without what the agent stated."""
    return [row for row in change if row["table"] not in STATEMENTS]


def set_up(world: World, change: Change) -> None:
    """Makes a change part of the state that an episode starts from."""
    for row in change:
        table, types = world.schema.tables[row["table"]], world.schema.types[row["table"]]
        values = row["key"] | row.get("after", {})
        for name, value in values.items():
            if value is not None and issubclass(kind := types[name].python, date):
                values[name] = kind.fromisoformat(value)
        key = table.key_of(values)
        whole = {**(world.original(table.name, key) or dict.fromkeys(table.columns)), **values}
        world.preset(table, key, None if row["op"] == "delete" else whole)


def _row_change(table: Table, old: Row | None, new: Row | None) -> RowChange | None:
    before, after = _as_json(old), _as_json(new)
    if before == after:
        return None
    key = {name: (before or after)[name] for name in table.key}
    others = [name for name in table.columns if name not in key]
    if not before:
        return RowChange(table=table.name, op="insert", key=key, after={name: after[name] for name in others})
    if not after:
        return RowChange(
            table=table.name, op="delete", key=key, before={name: before[name] for name in others}
        )
    changed = [name for name in others if before[name] != after[name]]
    before, after = ({name: row[name] for name in changed} for row in (before, after))
    return RowChange(table=table.name, op="update", key=key, before=before, after=after)


def _as_json(row: Row | None) -> dict[str, Any]:
    values = dict(row or {})
    for name, value in values.items():
        if isinstance(value, date):
            values[name] = value.isoformat()
        elif type(value) is float:
            # Sums of floats differ in their last bits with the order of the calls.
            values[name] = round(value, 9)
    return values


def _restored_ids(world: World) -> dict[tuple[str, str], str]:
    """A row that was deleted and made again, the same but for its generated id, is the same row."""
    restored: dict[tuple[str, str], str] = {}
    for table in world.schema.order:
        if not table.id_column or None not in world.touched.get(table.name, {}).values():
            continue
        touched = world.touched[table.name]
        shared = {key: row for key in touched if (row := world.original(table.name, key))}
        content = [name for name in table.columns if name != table.id_column]
        deleted: dict[tuple[Any, ...], list[str]] = {}
        for key in sorted(key for key in touched if touched[key] is None and key in shared):
            deleted.setdefault(tuple(shared[key][name] for name in content), []).append(key)
        for key, row in touched.items():
            if row is not None and key not in shared:
                row = _renamed(table, row, restored)
                if twins := deleted.get(tuple(row[name] for name in content)):
                    restored[table.name, key] = twins.pop()
    return restored


def _renamed(table: Table, row: Row, ids: dict[tuple[str, str], str]) -> Row:
    if not ids:
        return row
    return {
        **row,
        **{name: ids.get((owner, row[name]), row[name]) for name, owner in table.id_owners.items()},
    }
