"""Cities, their places and opening hours, and all that is on sale."""

import math
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from ebench.world import Filling, Row, fills

from ..schema import ALLERGENS, FIRST_DAY, LAST_DAY
from ..tools.geography import KM_PER_DEGREE
from . import words
from .trades import TRADES, Line, Trade

DAYS = [FIRST_DAY + timedelta(days=index) for index in range((LAST_DAY - FIRST_DAY).days + 1)]
_MIN_AGES = {"cars": [21, 21, 25, 30], "bars": [18, 21]}


@fills("cities")
def cities(f: Filling) -> None:
    columns = ("name", "country", "utc_offset_minutes", "latitude", "longitude", "minutes_per_km")
    for city in words.CITIES:
        f.world.insert("cities", **dict(zip(columns, city, strict=True)))


def add_place(f: Filling, city: Row, kind: str, name: str, km: float, **more: Any) -> Row:
    """Puts a place `km` from the centre. A name that the city already has gets a number, as a branch would."""
    bearing = f.rng.uniform(0, math.tau)
    north, east = km * math.cos(bearing), km * math.sin(bearing) / math.cos(math.radians(city["latitude"]))
    plain, branch = name, 1
    while f.world.first("places", city_id=city["city_id"], name=name):
        branch += 1
        name = f"{plain} No. {branch}"
    return f.world.insert(
        "places",
        city_id=city["city_id"],
        kind=kind,
        name=name,
        latitude=round(city["latitude"] + north / KM_PER_DEGREE, 5),
        longitude=round(city["longitude"] + east / KM_PER_DEGREE, 5),
        **more,
    )


@fills("places")
def places(f: Filling) -> None:
    for city in f.world.where("cities"):
        add_place(f, city, "airport", f"{city['name']} Airport", f.rng.uniform(9, 14))
        for name in words.LANDMARKS:
            add_place(f, city, "landmark", name, f.rng.uniform(0.2, 3))
        for service, trade in TRADES.items():
            for _ in range(max(4, f.count(trade.count))):
                category = f.rng.choice(list(trade.endings))
                add_place(
                    f,
                    city,
                    service,
                    f"{f.rng.choice(words.ADJECTIVES)} {f.rng.choice(words.NOUNS)} {trade.endings[category]}",
                    f.rng.uniform(0.2, 6),
                    category=category,
                    rating=round(f.rng.triangular(3, 5, 4.3), 1),
                    features=_some(f, trade.features, 0.6),
                    delivers_km=f.rng.choice([3, 4, 5, 6, 8]) if service == "delivery" else None,
                )


@fills("opening_hours")
def opening_hours(f: Filling) -> None:
    for service, trade in TRADES.items():
        for place in f.world.where("places", kind=service) if trade.closes else []:
            usual, weekend = ((f.rng.choice(trade.opens), f.rng.choice(trade.closes)) for _ in range(2))
            day_off = None if service == "hotels" else f.rng.choice([None, None, None, 1, 1, 2, 3, 7])
            for weekday in range(1, 8):
                opens, closes = weekend if weekday > 5 else usual
                if weekday != day_off:
                    hours = {"opens": int(opens * 60), "closes": int(closes * 60)}
                    f.world.insert("opening_hours", place_id=place["place_id"], weekday=weekday, **hours)


@fills("offers")
def offers(f: Filling) -> None:
    for service, trade in TRADES.items():
        for place in f.world.where("places", kind=service):
            for line in trade.lines:
                for day in [None] if trade.closes else DAYS:
                    _add_offer(f, place, trade, line, day)


def _add_offer(f: Filling, place: Row, trade: Trade, line: Line, day: date | None) -> None:
    service, features = place["kind"], _some(f, trade.offer_features, 0.55)
    minutes = f.rng.choice(line.minutes) if line.minutes else None
    timing: dict[str, Any] = {"minutes": minutes}
    if day and minutes:
        start = datetime.combine(day, time()) + timedelta(hours=f.rng.choice(trade.opens))
        timing = {"starts_at": start, "ends_at": start + timedelta(minutes=minutes)}
    comforts = len(f"{features},{place['features']}".strip(",").split(","))
    worth = (0.7 + 0.1 * comforts) * place["rating"] / 4 * f.rng.uniform(0.75, 1.3)
    allergens = _some(f, ALLERGENS, 0.35) if service in ("desserts", "delivery") else None
    if allergens and "vegetarian" in features:
        allergens = ",".join(allergen for allergen in allergens.split(",") if allergen != "shellfish")
    f.world.insert(
        "offers",
        service=service,
        place_id=place["place_id"],
        name=f.rng.choice(line.names),
        kind=line.kind,
        price=round(line.price * worth),
        stock=f.rng.choice(trade.stock),
        holds=line.holds,
        features=features,
        allergens=allergens,
        min_age=f.rng.choice(_MIN_AGES[service]) if service in _MIN_AGES else None,
        flexible=f.rng.random() < 0.55,
        **timing,
    )


@fills("offers")
def flights(f: Filling) -> None:
    airports = f.world.where("places", kind="airport")
    for origin, destination in ((a, b) for a in airports for b in airports if a != b):
        here, there = (f.world.get("cities", end["city_id"]) for end in (origin, destination))
        km, shift = _great_circle(here, there), there["utc_offset_minutes"] - here["utc_offset_minutes"]
        for number in f.rng.sample(range(100, 9000), min(8000, max(4, f.count(14)))):
            name, leaves = f"{f.rng.choice(words.AIRLINES)} {number}", f.rng.randrange(30, 23 * 60, 5)
            stopover = f.rng.choice([0, 0, 70, 110, 190])
            minutes = 5 * round((35 + km / 14 + stopover + f.rng.uniform(0, 25)) / 5)
            for day in DAYS:
                start = datetime.combine(day, time()) + timedelta(minutes=leaves)
                extras, flexible = _some(f, ["checked bag", "wifi", "meal"], 0.6), f.rng.random() < 0.5
                worth = 1 + 0.2 * ("bag" in extras) + 0.1 * flexible - stopover / 800
                f.world.insert(
                    "offers",
                    service="flights",
                    place_id=origin["place_id"],
                    to_place_id=destination["place_id"],
                    name=name,
                    kind="one stop" if stopover else "nonstop",
                    price=round((60 + km / 16) * worth * f.rng.uniform(0.75, 1.35)),
                    stock=f.rng.choice([1, 2, 3, 5, 7, 9, 9, 9]),
                    starts_at=start,
                    ends_at=start + timedelta(minutes=minutes + shift),
                    features=extras,
                    flexible=flexible,
                )


def _some(f: Filling, options: Sequence[str], chance: float) -> str:
    chosen = [option for option in options if f.rng.random() < chance]
    if "vegan" in chosen and "vegetarian" not in chosen:
        chosen.insert(chosen.index("vegan"), "vegetarian")
    return ",".join(chosen)


def _great_circle(one: Row, other: Row) -> float:
    north, other_north = math.radians(one["latitude"]), math.radians(other["latitude"])
    apart = math.radians(one["longitude"] - other["longitude"])
    cosine = math.sin(north) * math.sin(other_north) + math.cos(north) * math.cos(other_north) * math.cos(
        apart
    )
    return KM_PER_DEGREE * math.degrees(math.acos(cosine))
