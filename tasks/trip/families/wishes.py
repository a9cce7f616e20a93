"""The conditions that a user can put on a booking, each once in SQL and once over what the tools return."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from ebench.world import Row

Options = Sequence[Any] | Callable[[list[Row], Row], Sequence[Any]]
"""A parameter's values, or a function that gives them from the bookable offers and the leg's values."""


@dataclass(frozen=True)
class Wish:
    mistake: str
    """Names the near miss that overlooks it, and so takes a distractor that fails nothing else."""
    words: str
    """Completes "It must ...". `@` stands for the leg's name, and `ORIGIN` for where it is measured from."""
    sql: str
    holds: Callable[[Row, Row], bool]
    """Takes an offer, with its place's fields, and the leg's values."""
    options: Mapping[str, Options] = field(default_factory=dict)
    meanings: Mapping[str, str] = field(default_factory=dict)
    """What each phrase among the options is called in the product."""
    of_place: bool = False
    """A search result is enough to decide it."""
    zoned: bool = False


def minutes(count: float) -> timedelta:
    return timedelta(minutes=count)


def _phrased(
    name: str, phrases: Sequence[str], sql: str, holds: Callable[[Row, Row], bool], *, of_place: bool
) -> Wish:
    """In each phrase, the product's own word is in brackets."""
    meanings = {re.sub(r"[][]", "", phrase): re.split(r"[][]", phrase)[1] for phrase in phrases}
    return Wish(f"wrong_{name}", f"{{@_{name}}}", sql, holds, {name: list(meanings)}, meanings, of_place)


def category(*phrases: str) -> Wish:
    return _phrased(
        "category",
        phrases,
        "category = $category",
        lambda o, v: o["category"] == v["category"],
        of_place=True,
    )


def kind(*phrases: str) -> Wish:
    return _phrased("kind", phrases, "kind = $kind", lambda o, v: o["kind"] == v["kind"], of_place=False)


def amenity(*phrases: str) -> Wish:
    """A feature of the place."""
    return _phrased(
        "amenity", phrases, "$amenity IN features", lambda o, v: v["amenity"] in o["features"], of_place=True
    )


def extra(*phrases: str) -> Wish:
    """A feature of the offer."""
    return _phrased(
        "extra", phrases, "$extra IN features", lambda o, v: v["extra"] in o["features"], of_place=False
    )


def budget(unit: str, *limits: int) -> Wish:
    words = f"cost no more than ${{@_price}} {unit}"
    return Wish(
        "too_dear", words, "price <= $price", lambda o, v: o["price"] <= v["price"], {"price": limits}
    )


RATED = Wish(
    "rated_too_low",
    "have a public rating of {@_rating} or higher",
    "rating >= $rating",
    lambda o, v: o["rating"] >= v["rating"],
    {"rating": [3.8, 4.0, 4.1, 4.2, 4.3, 4.4]},
    of_place=True,
)
NEARBY = Wish(
    "too_far",
    "be no more than {@_km} km from ORIGIN",
    "km <= $km",
    lambda o, v: o["km"] <= v["km"],
    {"km": [2, 2.5, 3, 3.5, 4, 5, 6]},
    of_place=True,
)
SHORT_RIDE = Wish(
    "ride_too_long",
    "be at most {@_ride} minutes by taxi from ORIGIN",
    "travel_minutes <= $ride",
    lambda o, v: o["travel_minutes"] <= v["ride"],
    {"ride": [10, 12, 15, 18, 20, 25]},
    of_place=True,
)
FLEXIBLE = Wish("not_flexible", "be a flexible booking", "flexible", lambda o, v: o["flexible"])
LONG_ENOUGH = Wish(
    "too_short",
    "last at least {@_minutes} minutes",
    "date_diff('minute', starts_at, ends_at) >= $minutes",
    lambda o, v: o["ends_at"] - o["starts_at"] >= minutes(v["minutes"]),
    {"minutes": [90, 120]},
)
OVER_BY = Wish(
    "ends_too_late",
    "end early enough for a taxi to get us to ORIGIN by {@_by:%H:%M}",
    "ends_at + to_minutes(travel_minutes) <= $by",
    lambda o, v: o["ends_at"] + minutes(o["travel_minutes"]) <= v["by"],
    {"by": lambda _, v: [v["start"] + minutes(later) for later in range(135, 300, 15)]},
)
REACHABLE = Wish(
    "cannot_get_there",
    "be near enough to ORIGIN for a taxi to get us there by its start",
    "$free_from + to_minutes(travel_minutes) <= starts_at",
    lambda o, v: v["free_from"] + minutes(o["travel_minutes"]) <= o["starts_at"],
)
NEW_TO_ME = Wish(
    "been_there",
    "be from a place that is nowhere in my booking history",
    "place_id NOT IN (SELECT place_id FROM bookings JOIN offers USING (offer_id) WHERE user_id = $user)",
    lambda o, v: o["place_id"] not in v["history"],
    of_place=True,
)
RECEPTION_OPEN = Wish(
    "reception_shut",
    "have its reception open when we arrive",
    "$start BETWEEN opens_at AND closes_at",
    lambda o, v: o["opens_at"] <= v["start"] <= o["closes_at"],
)
RECEPTION_AFTER_TAXI = Wish(
    "reception_shut",
    "have its reception open at the minute our taxi pulls up, given that we leave the airport 40 minutes after "
    "landing (right on opening or closing time is fine)",
    "$start + to_minutes(40 + travel_minutes) BETWEEN opens_at AND closes_at",
    lambda o, v: o["opens_at"] <= v["start"] + minutes(40 + o["travel_minutes"]) <= o["closes_at"],
)
LANDS_BY = Wish(
    "lands_too_late",
    "land no later than {@_deadline} by my home city's clock",
    "ends_at - $ahead <= $deadline",
    lambda o, v: o["ends_at"] - v["ahead"] <= v["deadline"],
    {
        "deadline": lambda fares, v: [
            (fare["ends_at"] - v["ahead"] + minutes(30)).replace(minute=30) for fare in fares
        ]
    },
    zoned=True,
)
SHORT_FLIGHT = Wish(
    "takes_too_long",
    "take no more than {@_hours:g} hours from departure to arrival",
    "date_diff('minute', starts_at + $ahead, ends_at) <= 60 * $hours",
    lambda o, v: o["ends_at"] - v["ahead"] - o["starts_at"] <= minutes(60 * v["hours"]),
    {
        "hours": lambda fares, v: [
            (f["ends_at"] - v["ahead"] - f["starts_at"]) // minutes(30) / 2 + 0.5 for f in fares
        ]
    },
    zoned=True,
)
