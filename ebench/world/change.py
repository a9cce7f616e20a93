"""The typed difference between a view and its world, taken from the rows that the view touched."""

from datetime import date
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from ebench.world.rows import Key, Row
from ebench.world.schema import Table
from ebench.world.view import World


class RowChange(TypedDict):
    """Values are as in JSON. An update holds only the columns that changed."""

    table: str
    op: Literal["insert", "update", "delete"]
    key: dict[str, Any]
    before: NotRequired[dict[str, Any]]
    after: NotRequired[dict[str, Any]]


Change = list[RowChange]


def change_in(world: World) -> Change:
    restored = _restored_ids(world)
    change: Change = []
    for table in world.schema.order:
        if table.name not in world.touched:
            continue
        shared = world.replica.rows(table.name).by_key
        final: dict[Key, Row | None] = dict.fromkeys(world.touched[table.name])
        for row in filter(None, world.touched[table.name].values()):
            row = _renamed(table, row, restored)
            final[table.key_of(row)] = row
        entries = (_row_change(table, shared.get(key), final[key]) for key in sorted(final))
        change.extend(filter(None, entries))
    return change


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
        touched, shared = world.touched[table.name], world.replica.rows(table.name).by_key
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
