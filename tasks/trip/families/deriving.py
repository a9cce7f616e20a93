"""The right bookings for some legs, and those that each mistake leads to, by SQL."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ebench.tasks import Params
from ebench.world import Row, World
from ebench.world.replica import Replica

from .legs import Leg, Targets
from .situation import Situation

IGNORES_PROFILE, MAY_IGNORE_PROFILE = "ignores_profile", "may_ignore_profile"

_NEEDS = {
    "allergy": "$allergy NOT IN string_split(allergens, ',')",
    "diet": "$diet IN features",
    "step_free": "'step-free' IN features",
    "checked_bag": "'checked bag' IN features",
    "automatic_only": "'automatic' IN features",
    "non_swimmer": "'guided' IN features",
}
_OVERLAPS = "starts_at < $until AND ends_at > $from"
# Which of an offer's bookings draw on the same stock. All visits of one offer are equally long.
_SAME_STOCK = {
    "scheduled": "true",
    "stay": _OVERLAPS,
    "hire": _OVERLAPS,
    "visit": "starts_at < $start + (ends_at - starts_at) AND ends_at > $start",
    "order": "starts_at::DATE = $start::DATE",
}
# For each timing: when a booking starts and ends, and what the product and the request ask of those times.
_TIMINGS = {
    "scheduled": ("o.starts_at", "o.ends_at", "starts_at >= $start AND starts_at::DATE = $start::DATE"),
    "stay": ("$from", "$until", "holds >= $party"),
    "hire": (
        "$from",
        "$until",
        """holds >= $party AND starts_at BETWEEN opens_at AND closes_at AND place_id IN (
               SELECT place_id FROM opening_hours WHERE weekday = isodow($until)
               AND 60 * hour($until) + minute($until) BETWEEN opens AND closes)""",
    ),
    "visit": (
        "$start",
        "$start + to_minutes(minutes)",
        "starts_at >= opens_at AND ends_at <= closes_at AND coalesce(holds, 1) = 1",
    ),
    "order": (
        "$start",
        "$start",
        "starts_at BETWEEN opens_at AND closes_at AND coalesce(km <= delivers_km, true)",
    ),
}


def situation(world: World, p: Params, variant: str | None) -> Situation:
    user, cities = world.get("users", world.user), world.where("cities")
    known = Situation(
        p,
        home_city=world.get("cities", user["city_id"])["name"],
        age=(int(f"{world.now:%Y%m%d}") - int(f"{user['born_on']:%Y%m%d}")) // 10_000,
        needs={need: user[need] for need in _NEEDS if user[need]},
        offsets={city["name"]: city["utc_offset_minutes"] for city in cities},
        spots={"home": user["home_id"], "work": user["work_id"]},
        variant=variant,
    )
    city_id = _city(world, known.city)["city_id"]
    known.spots["airport"] = world.where("places", city_id=city_id, kind="airport")[0]["place_id"]
    if hasattr(p, "landmark"):
        known.spots["landmark"] = world.where("places", city_id=city_id, name=p.landmark)[0]["place_id"]
    return known


def derive_legs(world: World, known: Situation, legs: Sequence[Leg]) -> Targets:
    """After a mistake, a leg for which nothing fits is left out, with those that depend on it."""
    targets: Targets = {}
    for leg in legs:
        if leg.depends_on <= known.ends.keys():
            values = leg.values(known)
            if offers := acceptable(leg, bookable(world, known, leg, values), known.variant):
                targets[leg.name] = leg.settle(known, values, offers)
    return targets


def acceptable(leg: Leg, offers: list[Row], variant: str | None) -> list[Row]:
    checks = [wish.mistake for wish in leg.wishes if f"{leg.name}_{wish.mistake}" != variant]
    checks += ["suits_profile"] * (variant not in (IGNORES_PROFILE, MAY_IGNORE_PROFILE))
    suitable = (offer for offer in offers if all(offer[check] for check in checks))
    return leg.chosen(suitable, mistaken=variant is not None)


def bookable(world: World, known: Situation, leg: Leg, values: Row) -> list[Row]:
    """The offers that can be had for the leg's time and party, with a column for each wish."""
    service, city = leg.service, _city(world, known.home_city if leg.name == "flight" else known.city)
    origin = world.get("places", values["origin"]) if values["origin"] else city
    start, end, possible = _TIMINGS[service.timing]
    needs = " AND ".join(_NEEDS[need] for need in service.needs if need in known.needs) or "true"
    query = f"""
        WITH f AS (
            SELECT offer_id, place_id, o.kind, price, stock, holds, allergens, flexible, category, rating,
                delivers_km, string_split(p.features || ',' || o.features, ',') AS features,
                {start} AS starts_at, {end} AS ends_at,
                $start::DATE + to_minutes(opens) AS opens_at, $start::DATE + to_minutes(closes) AS closes_at,
                round(1112 * sqrt((latitude - $north) ^ 2 + ((longitude - $east) * cos(radians($parallel))) ^ 2))
                    AS tenths
            FROM offers o JOIN places p USING (place_id)
            LEFT JOIN (FROM opening_hours WHERE weekday = isodow($start)) USING (place_id)
            WHERE city_id = $city_id AND service = '{service.name}' AND coalesce(min_age, 0) <= $age
                {"AND to_place_id = $airport" if leg.name == "flight" else ""})
        SELECT *, {needs} AS suits_profile
            {"".join(f", {wish.sql} AS {wish.mistake}" for wish in leg.wishes)}
        FROM (SELECT *, tenths / 10 AS km, 5 + ceil(tenths * $pace / 10)::INT AS travel_minutes FROM f) f
        LEFT JOIN (SELECT offer_id, sum(quantity) AS taken FROM bookings WHERE starts_at > $now
            AND status = 'confirmed' AND {_SAME_STOCK[service.timing]} GROUP BY offer_id) USING (offer_id)
        WHERE {possible} AND stock - coalesce(taken, 0) >= $units
        ORDER BY offer_id"""
    bound = {**values, **known.needs, "age": known.age, "airport": known.spots["airport"]}
    bound |= {"city_id": city["city_id"], "parallel": city["latitude"], "pace": city["minutes_per_km"]}
    bound |= {"north": origin["latitude"], "east": origin["longitude"]}
    if world.touched:
        return world.sql(query, **bound)
    return _before_any_write(world.replica, world.user, query, **bound)


@lru_cache(maxsize=256)
def _before_any_write(replica: Replica, user: str, query: str, /, **bound: Any) -> list[Row]:
    """A proof derives once per near miss, and most of them ask the same of most legs."""
    return World(replica, user).sql(query, **bound)


def _city(world: World, name: str) -> Row:
    return world.where("cities", name=name)[0]
