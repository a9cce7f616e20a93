"""Days and moments around a world's present."""

from datetime import date, datetime, time, timedelta

from ebench.world import Filling, Row

WEEKS_EITHER_SIDE = 3


def workdays(f: Filling) -> list[date]:
    span = range(-7 * WEEKS_EITHER_SIDE, 7 * WEEKS_EITHER_SIDE)
    return [day for offset in span if (day := f.world.now.date() + timedelta(offset)).weekday() < 5]


def workday(f: Filling, earliest: int, latest: int) -> date:
    """A weekday that is this many days from today."""
    while (day := f.world.now.date() + timedelta(f.rng.randint(earliest, latest))).weekday() >= 5:
        pass
    return day


def office_moment(f: Filling, day: date) -> datetime:
    return datetime.combine(day, time(9)) + timedelta(minutes=f.rng.randrange(9 * 60))


def employed_on(person: Row, day: date) -> bool:
    return bool(person["hired_on"] <= day <= (person["left_on"] or date.max))
