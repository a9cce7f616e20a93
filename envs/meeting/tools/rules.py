"""Checks and small look-ups that tools in several areas share."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

from ebench.world import Row, ToolError, World

MOST_PEOPLE_PER_CALL = 100
LONGEST_TEXT = 2000


def fields(row: Row, *names: str) -> dict[str, Any]:
    return {name: row[name] for name in names}


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def filtered(world: World, table: str, **filters: Any) -> list[Row]:
    """The rows that match each filter given. An unknown id is refused, so it can't pass for an empty list."""
    equal, refs = given(**filters), world.schema.tables[table].refs
    for column, value in equal.items():
        if column in refs:
            world.get(refs[column].table, value)
    return world.where(table, **equal)


def name_of(world: World, employee_id: str) -> str:
    return str(world.get("employees", employee_id)["name"])


def current_employee(world: World, employee_id: str) -> Row:
    employee = world.get("employees", employee_id)
    if employee["status"] == "left":
        raise ToolError(f"{employee['name']} ({employee_id}) has left the company.")
    return employee


def distinct_people(employee_ids: Iterable[str]) -> list[str]:
    people = list(dict.fromkeys(employee_ids))
    if len(people) > MOST_PEOPLE_PER_CALL:
        raise ToolError(f"One call takes at most {MOST_PEOPLE_PER_CALL} people.")
    return people


def written(text: str, what: str) -> str:
    if not text.strip():
        raise ToolError(f"The {what} cannot be empty.")
    if len(text) > LONGEST_TEXT:
        raise ToolError(f"The {what} cannot be longer than {LONGEST_TEXT} characters.")
    return text.strip()


def optional(text: str | None, what: str) -> str | None:
    """Blank text is no text, so sending it for a field that is empty changes nothing."""
    return written(text, what) if text and text.strip() else None


def day_range(first_day: date | None, last_day: date | None) -> tuple[date, date]:
    first, last = first_day or date.min, last_day or date.max
    if last < first:
        raise ToolError("last_day is before first_day.")
    return first, last


def on_days(rows: Iterable[Row], first_day: date | None, last_day: date | None) -> list[Row]:
    """The rows that start on these days, earliest first."""
    first, last = day_range(first_day, last_day)
    within = (row for row in rows if first <= row["starts_at"].date() <= last)
    return sorted(within, key=lambda row: row["starts_at"])


def touching_days(rows: Iterable[Row], first_day: date | None, last_day: date | None) -> list[Row]:
    """The rows whose own days include any of these, earliest first."""
    first, last = day_range(first_day, last_day)
    within = (row for row in rows if row["first_day"] <= last and first <= row["last_day"])
    return sorted(within, key=lambda row: row["first_day"])


def future_span(world: World, starts_at: datetime, ends_at: datetime) -> dict[str, datetime]:
    if starts_at < world.now:
        raise ToolError(f"starts_at is in the past: it is now {world.now:%Y-%m-%dT%H:%M}.")
    if ends_at <= starts_at or ends_at.date() != starts_at.date():
        raise ToolError("ends_at must be after starts_at, on the same day.")
    return {"starts_at": starts_at, "ends_at": ends_at}
