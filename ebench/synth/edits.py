"""The checked writes through which a model's rows reach a world, in its episode and again when they are merged."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from ebench.errors import ToolError, field_problems
from ebench.world import Date, Day, Invariant, Row, Table, Time, Timestamp, World
from ebench.world.replica import words_in
from ebench.world.schema import Schema

Op = Literal["insert", "update", "delete"]


@dataclass(frozen=True)
class Edit:
    op: Op
    table: str
    values: Row
    """An insert's include the id that it was given in its episode."""


def checked_edits(
    world: World, op: Op, name: str, rows: Sequence[Row], rules: Sequence[Invariant]
) -> list[Edit]:
    """Makes the edits, or raises ToolError. The caller's `atomic` then undoes those that were made."""
    if name not in world.schema.tables:
        raise ToolError(f"There is no table {name}.")
    table, before = world.schema.tables[name], violations(world, rules)
    edits = []
    for number, given in enumerate(rows, start=1):
        try:
            values = _row_model(world.schema, table, op).model_validate(given)
            edit = Edit(op, name, values.model_dump(by_alias=True, exclude_unset=True))
            edits.append(Edit(op, name, {**edit.values, **_applied(world, edit)}))
        except (ValidationError, ToolError) as error:
            problem = f"{field_problems(error)}." if isinstance(error, ValidationError) else error
            raise ToolError(f"Row {number}: {problem} No row of this call was written.") from None
    _refuse_new_violations(world, rules, before)
    return edits


def merge(world: World, edits: Iterable[Edit], rules: Sequence[Invariant]) -> int:
    """Makes one episode's edits, but for those that clash with another episode's. Returns how many did."""
    edits = list(edits)
    # The rules cost a statement each, so edits are tried one by one only if they fail together.
    if _merged_together(world, edits, rules, {}):
        return 0
    ids: dict[tuple[str, Any], Any] = {}
    return sum(not _merged_together(world, [edit], rules, ids) for edit in edits)


def violations(world: World, rules: Iterable[Invariant]) -> list[list[Row]]:
    return [rule.places_broken(world, ordered=True) for rule in rules]


def rules_for(
    schema: Schema, rules: Iterable[Invariant], table: str, filled: Iterable[str], later: Iterable[str]
) -> list[Invariant]:
    """Those that no code repairs, and that can be judged before other tables and the `later` columns are filled."""
    missing = {name.lower() for name in {*schema.tables, *later} - {table, *filled}}
    read = ((rule, words_in(rule.violations)) for rule in rules if rule.repair is None)
    return [rule for rule, words in read if table.lower() in words and not words & missing]


def _merged_together(
    world: World, edits: Sequence[Edit], rules: Sequence[Invariant], ids: dict[tuple[str, Any], Any]
) -> bool:
    """Episodes generate the same ids side by side. `ids` maps this one's to their new values."""
    before, made = violations(world, rules), {}
    try:
        with world.atomic(writes=True):
            for edit in edits:
                table, values = world.schema.tables[edit.table], dict(edit.values)
                own = values.pop(table.id_column) if edit.op == "insert" and table.id_column else None
                for name, owner in table.id_owners.items():
                    if (owner, values.get(name)) in ids:
                        values[name] = ids[owner, values[name]]
                if own:
                    # Until the row is in, nothing may refer to it, or to another episode's row of that id.
                    ids[table.name, own] = None
                if any(value is None and edit.values[name] is not None for name, value in values.items()):
                    raise ToolError("It refers to a row that was left out.")
                key = _applied(world, Edit(edit.op, edit.table, values))
                if own:
                    ids[table.name, own] = made[table.name, own] = table.key_of(key)
            _refuse_new_violations(world, rules, before)
    except ToolError:
        ids.update(dict.fromkeys(made))
        return False
    return True


def _applied(world: World, edit: Edit) -> Row:
    """Returns the row's key."""
    key, row = world.schema.tables[edit.table].key, edit.values
    if edit.op == "insert":
        row = world.insert(edit.table, **row)
    elif edit.op == "update":
        world.update(edit.table, row, **{name: value for name, value in row.items() if name not in key})
    else:
        world.delete(edit.table, row)
    return {name: row[name] for name in key}


def _refuse_new_violations(world: World, rules: Sequence[Invariant], before: list[list[Row]]) -> None:
    for rule, old, new in zip(rules, before, violations(world, rules), strict=True):
        if len(new) > len(old):
            example = next((row for row in new if row not in old), new[0])
            place = ", ".join(f"{name}={value}" for name, value in example.items())
            raise ToolError(
                f'This breaks the rule "{rule.rule}", at {place}. No row of this call was written. '
                f"This query must find nothing new: {' '.join(rule.violations.split())}"
            )


@cache
def _row_model(schema: Schema, table: Table, op: Op) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for place, (name, column) in enumerate(table.columns.items()):
        if (op == "insert" and name == table.id_column) or (op == "delete" and name not in table.key):
            continue
        stored = schema.types[table.name][name]
        kind: Any = Time if stored is Timestamp else Day if stored is Date else stored.python
        needed = not column.null and column.default is None if op == "insert" else name in table.key
        # A column may have a name that pydantic keeps for itself.
        fields[f"column_{place}"] = (
            kind | None if column.null else kind,
            Field(... if needed else None, alias=name),
        )
    config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)
    return create_model(table.name, __config__=config, **fields)
