"""When people are free, by SQL and through the read tools."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from ebench.tasks import Tools
from ebench.world import World

from .lookups import Item, Span, lasting, overlap, pages_by, span_of
from .queries import ask, is_off

Busy = dict[str, list[Span]]


def has_entry(person: str, starts: str, ends: str) -> str:
    return f"""EXISTS (FROM calendar_entries c WHERE c.employee_id = {person}
                       AND c.starts_at < {ends} AND {starts} < c.ends_at)"""


def common_starts(world: World, people: list[str], first: date, last: date, minutes: int) -> list[datetime]:
    """The half hours, in office hours, from which all these people are free for so long. Earliest first."""
    return ask(
        world,
        f"""WITH slots AS (SELECT s, s + to_minutes($minutes) AS e FROM generate_series(
                $first::TIMESTAMP, $last::TIMESTAMP + INTERVAL 17 HOUR, INTERVAL 30 MINUTE) AS t(s))
            SELECT s FROM slots, (SELECT unnest($people) AS who)
            WHERE isodow(s) < 6 AND hour(s) >= 9 AND e <= s::DATE + TIME '17:00' GROUP BY s
            HAVING NOT bool_or({has_entry("who", "s", "e")} OR {is_off("who", "s::DATE")}) ORDER BY s""",
        people=people,
        first=first,
        last=last,
        minutes=minutes,
    )


def calendars(tools: Tools, people: Iterable[str], first: date, last: date) -> Busy:
    listed = pages_by(tools, "list_calendar", "employee_id", people, first_day=first, last_day=last)
    return {person: [*map(span_of, entries)] for person, entries in listed.items()}


def busy_times(tools: Tools, people: Iterable[str], first: date, last: date) -> Busy:
    """Each person's calendar entries and approved time off."""
    busy = calendars(tools, people, first, last)
    return with_time_off(
        busy, tools.pages("list_time_off", status="approved", first_day=first, last_day=last)
    )


def with_time_off(busy: Busy, time_off: Iterable[Item]) -> Busy:
    for away in time_off:
        begins, ends = datetime.fromisoformat(away["first_day"]), datetime.fromisoformat(away["last_day"])
        busy.get(away["employee_id"], []).append((begins, ends + timedelta(1)))
    return busy


def is_free(busy: Busy, person: str, span: Span) -> bool:
    return not any(overlap(span, taken) for taken in busy[person])


def first_gap(busy: Busy, people: list[str], first: date, last: date, minutes: int) -> Span | None:
    days = (first + timedelta(ahead) for ahead in range((last - first).days + 1))
    spans = (
        lasting(datetime.combine(day, time(9)) + timedelta(minutes=offset), minutes)
        for day in days
        if day.weekday() < 5
        for offset in range(0, 8 * 60 - minutes + 1, 30)
    )
    return next((span for span in spans if all(is_free(busy, person, span) for person in people)), None)
