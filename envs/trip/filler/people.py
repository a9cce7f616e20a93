"""Customers, what they have booked in the past, and the trips that some have coming."""

from datetime import date, datetime, time, timedelta

from ebench.world import Filling, Row, ToolError, fills

from ..schema import ALLERGENS, DIETS, FIRST_DAY
from ..tools.rules import terms
from ..tools.services import BY_NAME
from . import words
from .catalogue import add_place

_AT_HOME = ["delivery"] * 4 + ["restaurants", "cafes", "desserts"] * 2 + ["bars"]
_AWAY = ["restaurants", "restaurants", "attractions", "cafes", "bars", "kayaks", "shows", "cruises", "cars"]
_HOURS = {"restaurants": [18, 19, 20], "bars": [20, 21], "delivery": [12, 18, 19, 20], "cafes": [9, 10, 11]}


@fills("users")
def users(f: Filling) -> None:
    cities = f.world.where("cities")
    for index in range(max(16, f.count(200))):
        city, first, last = cities[index % len(cities)], f.fake.first_name(), f.fake.last_name()
        home, work = (
            f"{f.rng.randint(1, 240)} {f.rng.choice(words.NOUNS)} {f.rng.choice(words.STREETS)}"
            for _ in range(2)
        )
        step_free = f.rng.random() < 0.3
        f.world.insert(
            "users",
            name=f"{first} {last}",
            email=f"{first}.{last}{index}@example.com".lower(),
            born_on=date(2004, 6, 1) - timedelta(days=int(f.rng.triangular(0, 18000, 2000))),
            occupation=f.rng.choice(words.OCCUPATIONS),
            city_id=city["city_id"],
            home_id=add_place(f, city, "address", home, f.rng.uniform(1, 5))["place_id"],
            work_id=add_place(f, city, "address", work, f.rng.uniform(0.3, 3))["place_id"],
            allergy=f.rng.choice(ALLERGENS) if f.rng.random() < 0.45 else None,
            diet=f.rng.choice(DIETS) if f.rng.random() < 0.4 else None,
            step_free=step_free,
            checked_bag=f.rng.random() < 0.5,
            automatic_only=step_free or f.rng.random() < 0.3,
            non_swimmer=f.rng.random() < 0.35,
            joined_on=date(2026, 3, 1) - timedelta(days=f.rng.randrange(1500)),
        )


@fills("bookings")
def bookings(f: Filling) -> None:
    today = f.world.now
    for user in f.world.where("users"):
        diary = _Diary(f, user, today)
        for _ in range(f.rng.randint(10, 24)):
            day = today.date() - timedelta(days=f.rng.randint(2, 130))
            diary.outing(f.rng.choice(_AT_HOME), user["city_id"], day, f.rng.randint(1, 4))
        # Whole weeks back, so that the timetable repeats.
        for weeks in f.rng.sample(range(3, 19, 2), f.rng.randint(1, 2)) + [0] * (f.rng.random() < 0.4):
            diary.trip(timedelta(weeks=weeks))
    f.world.user, f.world.now = "", today


class _Diary:
    """Books as the user would have, at the time, through the product's own rules."""

    def __init__(self, f: Filling, user: Row, today: datetime) -> None:
        self.world, self.rng, self.user, self.today = f.world, f.rng, user, today
        self.world.user = user["user_id"]

    def trip(self, ago: timedelta) -> None:
        airports = {
            place["city_id"]: place["place_id"] for place in self.world.where("places", kind="airport")
        }
        home = airports.pop(self.user["city_id"])
        city_id, away = self.rng.choice(list(airports.items()))
        leaves, party = FIRST_DAY + timedelta(days=self.rng.randint(0, 3)) - ago, self.rng.randint(1, 3)
        out = self._scheduled(self.world.where("offers", place_id=home, to_place_id=away), leaves, party)
        if out is None:
            return
        lands, nights = out["ends_at"].date(), self.rng.randint(3, 4)
        returns = lands + timedelta(days=nights)
        self._scheduled(self.world.where("offers", place_id=away, to_place_id=home), returns, party)
        stay = {"check_in": lands, "check_out": returns}
        self._first_allowed(self._offers("hotels", city_id), lands, 1 + (party > 2), stay)
        for index, service in enumerate(self.rng.sample(_AWAY, self.rng.randint(5, 8))):
            self.outing(service, city_id, lands + timedelta(days=1 + index % (nights - 1)), party)

    def outing(self, service: str, city_id: str, day: date, party: int) -> None:
        offers = self._offers(service, city_id)
        if BY_NAME[service].scheduled:
            self._scheduled(offers, day, party)
            return
        hour = self.rng.choice(_HOURS.get(service, [11, 12, 13, 14]))
        start = datetime.combine(day, time(hour, self.rng.choice([0, 30])))
        details: dict[str, object] = {"time": start, "pick_up": start, "drop_off": start + timedelta(days=1)}
        if service == "delivery":
            details["deliver_to"] = self.user["work_id" if hour < 17 else "home_id"]
        self._first_allowed(offers, day, 1 if service == "cars" else party, details)

    def _offers(self, service: str, city_id: str) -> list[Row]:
        places = self.world.where("places", city_id=city_id, kind=service)
        chosen = self.rng.sample(places, 4)
        return [offer for place in chosen for offer in self.world.where("offers", place_id=place["place_id"])]

    def _scheduled(self, timetable: list[Row], day: date, party: int) -> Row | None:
        ago = timedelta(weeks=max(0, (FIRST_DAY - day).days + 6) // 7)
        offers = [o for o in timetable if o["starts_at"].date() == day + ago and o["stock"] >= party]
        if ago and offers:
            offer = self.rng.choice(offers)
            earlier = {name: offer[name] - ago for name in ("starts_at", "ends_at")}
            columns = {name: value for name, value in offer.items() if name != "offer_id"}
            offers = [self.world.insert("offers", **columns | earlier)]
        return self._first_allowed(offers, day, party, {})

    def _first_allowed(self, offers: list[Row], day: date, quantity: int, details: Row) -> Row | None:
        lead = timedelta(days=1, minutes=self.rng.randrange(20 * 1440))
        self.world.now = min(self.today, datetime.combine(day, time())) - lead
        for offer in self.rng.sample(offers, len(offers)):
            service = BY_NAME[offer["service"]]
            if self.user["allergy"] in (offer["allergens"] or "").split(","):
                continue
            try:
                asked = {**details, "offer_id": offer["offer_id"], service.quantity: quantity}
                columns = terms(self.world, service, asked)
            except ToolError:
                continue
            if service.name not in ("flights", "hotels") and self.rng.random() < 0.08:
                columns |= {"status": "cancelled", "fee": 0 if offer["flexible"] else columns["total"] // 2}
            elif day < self.today.date() and self.rng.random() < 0.7:
                columns["rating"] = self.rng.choices([1, 2, 3, 4, 5], [1, 2, 4, 6, 3])[0]
            return self.world.insert("bookings", **columns, user_id=self.world.user, booked_at=self.world.now)
        return None
