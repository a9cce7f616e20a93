"""SQL that several families sample and derive with."""

from datetime import date, datetime, time, timedelta
from random import Random
from typing import Any

from ebench.tasks import Params, Unfit, only, pick
from ebench.world import World

TEAM_HEADS = "SELECT employee_id FROM employees WHERE level = 7"
GROUP_HEADS = "SELECT employee_id FROM employees WHERE level = 8"
HEADS = "SELECT employee_id FROM employees WHERE level IN (7, 8)"
DIVISION_HEADS = "SELECT employee_id FROM employees WHERE level = 9"
SENIOR_HEADS = "SELECT employee_id FROM employees WHERE level IN (8, 9)"

STAFF = "(FROM employees WHERE status = 'active')"
MY_REPORTS = "(FROM employees WHERE status = 'active' AND manager_id = $user)"
MY_CHATS = "(FROM chats WHERE owner_id = $user AND NOT archived)"
MY_UPCOMING = "(FROM meetings WHERE organiser_id = $user AND status = 'scheduled')"
IN_PERIOD = "starts_at::DATE BETWEEN $first_day AND $last_day"
MY_MEETINGS = f"(FROM {MY_UPCOMING} WHERE {IN_PERIOD})"
MY_HELD = f"(FROM meetings WHERE organiser_id = $user AND status = 'held' AND {IN_PERIOD})"
SUBTREE = """(WITH RECURSIVE tree AS (
    SELECT department_id FROM departments WHERE name = $department
    UNION ALL SELECT d.department_id FROM departments d JOIN tree ON d.parent_id = tree.department_id
) FROM tree)"""


def ask(
    world: World, query: str, p: Params | None = None, variant: str | None = None, **values: Any
) -> list[Any]:
    """Rows as tuples, or as plain values if there is one column. The parameters are bound, and `$variant`."""
    rows = world.sql(query, **{**(vars(p) if p else {}), "variant": variant or "", **values})
    return [tuple(row.values()) if len(row) > 1 else next(iter(row.values())) for row in rows]


def is_off(person: str, day: str, statuses: str = "'approved'") -> str:
    return f"""EXISTS (FROM time_off o WHERE o.employee_id = {person} AND o.status IN ({statuses})
                       AND {day} BETWEEN o.first_day AND o.last_day)"""


def is_closed(room: str, moment: str) -> str:
    return f"""EXISTS (FROM room_closures x WHERE x.room_id = {room}
                       AND ({moment})::DATE BETWEEN x.first_day AND x.last_day)"""


def is_booked(room: str, starts: str, ends: str) -> str:
    return (
        f"EXISTS (FROM bookings k WHERE k.room_id = {room} AND k.starts_at < {ends} AND {starts} < k.ends_at)"
    )


def smallest_room(
    world: World, building_id: str, seats: int, starts: datetime, ends: datetime, also: str = "true"
) -> str | None:
    """The smallest free room that is big enough. `also` is a further condition on it."""
    query = f"""SELECT room_id FROM rooms r WHERE building_id = $building AND seats >= $seats AND {also}
                AND NOT {is_closed("r.room_id", "$starts")} AND NOT {is_booked("r.room_id", "$starts", "$ends")}
                ORDER BY seats LIMIT 1"""
    return next(iter(ask(world, query, building=building_id, seats=seats, starts=starts, ends=ends)), None)


def building_named(world: World, name: str) -> str:
    return str(only(world.where("buildings", name=name))["building_id"])


def my_building(world: World) -> str:
    return str(world.get("buildings", world.get("employees", world.user)["building_id"])["name"])


def my_department(world: World) -> str:
    return str(only(world.where("departments", head_id=world.user))["name"])


def my_team_chat(world: World) -> str:
    return str(only(ask(world, f"SELECT name FROM {MY_CHATS} WHERE department_id IS NOT NULL")))


def chat_named(world: World, name: str) -> str:
    query = "SELECT chat_id FROM chats JOIN chat_members USING (chat_id) WHERE employee_id = $user AND name = $name"
    return str(only(ask(world, query, name=name)))


def some_day(world: World, rng: Random, earliest: int = 1, latest: int = 11) -> date:
    days = (world.now.date() + timedelta(offset) for offset in range(earliest, latest + 1))
    return pick(rng, (day for day in days if day.weekday() < 5))


def some_day_at_work(world: World, rng: Random, earliest: int = 1, latest: int = 11) -> date:
    day = some_day(world, rng, earliest, latest)
    if ask(world, f"SELECT 1 WHERE {is_off('$user', '$day')}", day=day):
        raise Unfit("the organiser is off")
    return day


def some_start(world: World, rng: Random, earliest: int = 1, latest: int = 11) -> datetime:
    day = some_day_at_work(world, rng, earliest, latest)
    return datetime.combine(day, time(rng.choice([10, 11, 14, 15])))


def some_period(
    world: World, rng: Random, shortest: int, longest: int, *, past: bool = False
) -> dict[str, date]:
    """A first and a last day, within the three weeks after today or before it."""
    begins, ends = (-21, -3) if past else (0, 18)
    first = some_day(world, rng, begins, ends - shortest)
    offset = (first - world.now.date()).days
    return {
        "first_day": first,
        "last_day": some_day(world, rng, offset + shortest, min(offset + longest, ends)),
    }
