"""The right bookings for some legs, from the read tools alone, and the calls that book them."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from itertools import islice
from typing import Any

from ebench.tasks import Params, Tools, only
from ebench.world import Row

from .legs import Leg, Targets
from .situation import Situation
from .wishes import NEW_TO_ME, minutes

Call = tuple[str, Row]

_WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def find_legs(tools: Tools, p: Params, legs: Sequence[Leg], booked: Row | None = None) -> Targets:
    """Legs that don't depend on each other are searched in the same turns. `booked` has earlier legs' results."""
    known, histories = _look_around(tools, p, legs)
    for name, card in (booked or {}).items():
        known.spots[name] = card.get("to_place_id", card["place_id"])
        known.ends[name] = datetime.fromisoformat(card["ends_at"])
    targets: Targets = {}
    while ready := [leg for leg in legs if leg.name not in targets and leg.depends_on <= known.ends.keys()]:
        values = {leg: {**leg.values(known), "history": histories.get(leg.name)} for leg in ready}
        found = tools.pages_together(_search(known, leg, values[leg]) for leg in ready)
        closer = [
            _closer_looks(known, leg, values[leg], cards) for leg, cards in zip(ready, found, strict=True)
        ]
        details = iter(tools.together(call for calls in closer for call in calls))
        for leg, cards, calls in zip(ready, found, closer, strict=True):
            offers = _offers(leg, values[leg], cards, islice(details, len(calls)))
            suitable = (offer for offer in offers if _suitable(known, leg, values[leg], offer))
            targets[leg.name] = leg.settle(known, values[leg], leg.chosen(suitable, mistaken=False))
    return targets


def book(tools: Tools, targets: Targets) -> dict[str, Any]:
    made = tools.together((f"book_{name}", arguments) for name, arguments in targets.items())
    return dict(zip(targets, made, strict=True))


def _look_around(tools: Tools, p: Params, legs: Sequence[Leg]) -> tuple[Situation, dict[str, set[str]]]:
    calls: dict[str, Row] = {"get_profile": {}}
    if any(leg.zoned or leg.name == "flight" for leg in legs):
        calls["list_cities"] = {}
    if any(leg.origin == "landmark" for leg in legs):
        calls["find_places"] = {"city": p.city, "query": p.landmark}
    results = dict(zip(calls, tools.together(calls.items()), strict=True))
    profile, cities = results["get_profile"], results.get("list_cities", [])
    spots = {end: profile[end]["place_id"] for end in ("home", "work")}
    if "find_places" in results:
        spots["landmark"] = only(results["find_places"]["items"])["place_id"]
    offsets = {city["name"]: city["utc_offset_minutes"] for city in cities}
    known = Situation(p, profile["home_city"], profile["age"], profile["needs"], offsets, spots)
    if cities:
        spots["airport"] = only(city["airport_id"] for city in cities if city["name"] == known.city)
    names = [leg.name for leg in legs if NEW_TO_ME in leg.wishes]
    lists = tools.pages_together((f"list_{name}_bookings", {}) for name in names)
    return known, {name: {one["place_id"] for one in past} for name, past in zip(names, lists, strict=True)}


def _search(known: Situation, leg: Leg, values: Row) -> Call:
    where = (
        {"from_city": known.home_city, "to_city": known.city}
        if leg.name == "flight"
        else {"city": known.city}
    )
    day = {"date": values["start"].date()} if leg.service.timing == "scheduled" else {}
    near = {"near": values["origin"]} if values["origin"] else {}
    return f"search_{leg.service.name}", {**where, **day, **near}


def _closer_looks(known: Situation, leg: Leg, values: Row, cards: list[Row]) -> list[Call]:
    if leg.service.timing == "scheduled":
        return []
    return [
        (f"get_{leg.name}", {"place_id": card["place_id"], **leg.timing(values)})
        for card in sorted(cards, key=lambda card: card["place_id"])
        if all(wish.holds(card, values) for wish in leg.wishes if wish.of_place)
        and (leg.name == "delivery" or _meets_needs(known, leg, card, ("diet", "step_free")))
        and card.get("km", 0) <= card.get("delivers_km", float("inf"))
    ]


def _offers(leg: Leg, values: Row, cards: list[Row], details: Iterable[Row]) -> list[Row]:
    """Each offer with its place's fields, and when it would start and end."""
    if leg.service.timing == "scheduled":
        return [
            _merged(card.get("place", {}), card)
            | {edge: datetime.fromisoformat(card[edge]) for edge in ("starts_at", "ends_at")}
            for card in cards
        ]
    by_id, start = {card["place_id"]: card for card in cards}, values.get("from", values["start"])
    return [
        _merged({**by_id[place["place_id"]], "hours": place["hours"]}, offer)
        | dict(zip(("opens_at", "closes_at"), _opening(place, start.date()), strict=True))
        | {"starts_at": start, "ends_at": values.get("until") or start + minutes(offer.get("minutes", 0))}
        for place in details
        for offer in place["offers"]
    ]


def _merged(place: Row, offer: Row) -> dict[str, Any]:
    return {**place, **offer, "features": place.get("features", []) + offer["features"]}


def _suitable(known: Situation, leg: Leg, values: Row, offer: Row) -> bool:
    return (
        offer["left"] >= values["units"]
        and offer.get("min_age", 0) <= known.age
        and (offer["holds"] >= values["party"] if leg.service.one_for_all else offer.get("holds", 1) == 1)
        and _meets_needs(known, leg, offer, leg.service.needs)
        and all(wish.holds(offer, values) for wish in leg.wishes)
        and _times_work(leg, values, offer)
    )


def _times_work(leg: Leg, values: Row, offer: Row) -> bool:
    start, end = offer["starts_at"], offer["ends_at"]
    if leg.service.timing in ("scheduled", "stay"):
        return leg.service.timing == "stay" or bool(start >= values["start"])
    opens, closes = _opening(offer, end.date() if leg.service.timing == "hire" else start.date())
    return bool(offer["opens_at"] <= start <= offer["closes_at"] and opens <= end <= closes)


def _opening(place: Row, day: date) -> tuple[datetime, datetime]:
    """When the place opens and closes on a day. If it stays shut, no moment lies between the two."""
    if (hours := place["hours"][_WEEKDAYS[day.weekday()]]) == "closed":
        return datetime.max, datetime.min
    midnight = datetime(day.year, day.month, day.day)
    opens, closes = (midnight + minutes(60 * int(clock[:2]) + int(clock[3:])) for clock in hours.split("-"))
    return opens, closes + timedelta(days=closes <= opens)


def _meets_needs(known: Situation, leg: Leg, offer: Row, needs: Iterable[str]) -> bool:
    """The profile names an allergen, or quotes the feature that is needed."""
    for need in (need for need in needs if need in known.needs and need in leg.service.needs):
        text = known.needs[need]
        if need == "allergy":
            if any(allergen in text for allergen in offer["allergens"]):
                return False
        elif text.split('"')[1] not in offer["features"]:
            return False
    return True
