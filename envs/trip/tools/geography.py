"""Distances, travel times, clocks and opening hours."""

import math
from datetime import datetime, time, timedelta

from ebench.world import Row, ToolError, World

KM_PER_DEGREE = 111.2
MINUTES_TO_SET_OFF = 5
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def city_named(world: World, name: str) -> Row:
    cities = world.where("cities")
    for city in cities:
        if name.strip().casefold() in (city["name"].casefold(), city["city_id"].casefold()):
            return city
    raise ToolError(
        f"There is no city {name!r}. The cities are {', '.join(city['name'] for city in cities)}."
    )


def city_of(world: World, place_id: str) -> Row:
    return world.get("cities", world.get("places", place_id)["city_id"])


def local_now(world: World, place_id: str) -> datetime:
    return world.now + timedelta(minutes=city_of(world, place_id)["utc_offset_minutes"])


def known_place(world: World, place_id: str) -> Row:
    """Any place but another person's address."""
    place, user = world.get("places", place_id), world.get("users", world.user)
    if place["kind"] == "address" and place_id not in (user["home_id"], user["work_id"]):
        raise ToolError(f"Not found in places: {place_id}.")
    return place


def journey(world: World, start: Row, end: Row) -> Row:
    if start["city_id"] != end["city_id"]:
        raise ToolError(f"{start['name']} and {end['name']} are in different cities.")
    city = world.get("cities", start["city_id"])
    north = start["latitude"] - end["latitude"]
    east = (start["longitude"] - end["longitude"]) * math.cos(math.radians(city["latitude"]))
    tenths = round(10 * KM_PER_DEGREE * math.hypot(north, east))
    minutes = MINUTES_TO_SET_OFF + math.ceil(tenths * city["minutes_per_km"] / 10)
    return {"km": tenths / 10, "travel_minutes": minutes}


def is_open(world: World, place_id: str, start: datetime, end: datetime) -> bool:
    for day in (start.date(), start.date() - timedelta(days=1)):
        if hours := world.first("opening_hours", place_id=place_id, weekday=day.isoweekday()):
            opens, closes = (
                datetime.combine(day, time()) + timedelta(minutes=hours[edge]) for edge in ("opens", "closes")
            )
            if opens <= start and end <= closes:
                return True
    return False


def weekly_hours(world: World, place_id: str) -> dict[str, str]:
    week = dict.fromkeys(WEEKDAYS, "closed")
    for hours in world.where("opening_hours", place_id=place_id):
        closes = hours["closes"] - 1440 * (hours["closes"] > 1440)
        week[WEEKDAYS[hours["weekday"] - 1]] = f"{_clock(hours['opens'])}-{_clock(closes)}"
    return week


def _clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"
