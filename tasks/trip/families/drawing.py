"""Draws parameters, leg by leg, until every wish has a distractor that fails it alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import product
from random import Random

from ebench.tasks import Params, Unfit
from ebench.world import Row, World

from .deriving import IGNORES_PROFILE, acceptable, bookable, situation
from .legs import ANY, Leg
from .situation import IGNORES_TIME_ZONES, Situation
from .wishes import NEW_TO_ME, RECEPTION_AFTER_TAXI

NO_TRIP_BOOKED = "FROM users WHERE user_id NOT IN (SELECT user_id FROM bookings WHERE starts_at > $now)"

_FIRST_DAY, _DAYS_ON_SALE = date(2026, 9, 10), 10
_TIMES_PER_LEG, _WISHES_PER_TIME, _MOST_DEAD_ENDS = 3, 20, 30
_MOST_OPTIONS = 3
# After a landing in these hours, the hotel is reached on the same date.
_WAKING_HOURS = range(5, 21)
_LONGEST_TRANSFER = timedelta(hours=2)


def draw_legs(
    world: World, rng: Random, legs: Sequence[Leg], *, at_home: bool, profile_decides: str
) -> Params:
    p = Params(party=rng.randint(2, 4))
    if not at_home:
        home = world.get("users", world.user)["city_id"]
        city = rng.choice([city for city in world.where("cities") if city["city_id"] != home])
        p.city = city["name"]
        if any(leg.origin == "landmark" for leg in legs):
            p.landmark = rng.choice(world.where("places", city_id=city["city_id"], kind="landmark"))["name"]
    first_day = _FIRST_DAY + timedelta(days=rng.randrange(_DAYS_ON_SALE - max(leg.when.day for leg in legs)))
    _Search(world, rng, situation(world, p, None), first_day, profile_decides).complete(legs)
    return p


@dataclass
class _Search:
    """Goes back a leg when the next has no telling draw, since a long errand rarely succeeds in one pass."""

    world: World
    rng: Random
    known: Situation
    first_day: date
    profile_decides: str
    dead_ends: int = 0

    def complete(self, legs: Sequence[Leg]) -> None:
        if not legs:
            return
        for tries_left in reversed(range(_TIMES_PER_LEG)):
            try:
                legs[0].settle(self.known, *self._draw(legs[0]))
                self.complete(legs[1:])
                return
            except Unfit:
                self.dead_ends += 1
                if not tries_left or self.dead_ends > _MOST_DEAD_ENDS:
                    raise

    def _draw(self, leg: Leg) -> tuple[Row, list[Row]]:
        """Draws a time, and then tries wishes on what can be booked at that time, which costs no more SQL."""
        self._state(leg, leg.when.draw(self.known, self.first_day, self.rng))
        self._state(leg, {name: self.rng.choice(options) for name, options in leg.service.options.items()})
        values, plain = leg.values(self.known), leg.without_wishes()
        options = {name: given for wish in leg.wishes for name, given in wish.options.items()}
        offers = bookable(
            self.world, self.known, plain, {k: v for k, v in values.items() if k not in options}
        )
        draws = list(product(*(one(offers, values) if callable(one) else one for one in options.values())))
        reason = Unfit(f"no {leg.name} fits")
        for draw in self.rng.sample(draws, min(len(draws), _WISHES_PER_TIME)):
            self._state(leg, dict(zip(options, draw, strict=True)))
            values = leg.values(self.known)
            try:
                return values, self._telling_answer(leg, values, offers)
            except Unfit as unfit:
                reason = unfit
        raise reason

    def _telling_answer(self, leg: Leg, values: Row, offers: list[Row]) -> list[Row]:
        if values.get("by", values["start"]).date() != values["start"].date():
            raise Unfit("a time of day falls on the next date")
        checked = self._checked(leg, values, offers)
        right = acceptable(leg, checked, None)
        if leg.choose is ANY and not 2 <= len(right) <= _MOST_OPTIONS:
            raise Unfit(f"too few or too many options for the {leg.name}")
        if leg.name == "flight" and right[0]["ends_at"].hour not in _WAKING_HOURS:
            raise Unfit("the flight lands at night")
        if leg.name == "hotel" and leg.when.follows and RECEPTION_AFTER_TAXI not in leg.wishes:
            arrivals = (values["start"], values["start"] + _LONGEST_TRANSFER)
            if not all(right[0]["opens_at"] <= arrival <= right[0]["closes_at"] for arrival in arrivals):
                raise Unfit("a careful agent could fairly avoid a hotel whose reception is shut")
        mistakes = [f"{leg.name}_{wish.mistake}" for wish in leg.wishes]
        for mistake in mistakes + [IGNORES_PROFILE] * (leg.name == self.profile_decides):
            if acceptable(leg, checked, mistake) == right:
                raise Unfit(f"no distractor for {mistake}")
        if leg.zoned and leg.service.timing == "scheduled":
            naive = replace(self.known, variant=IGNORES_TIME_ZONES)
            taken = acceptable(leg, bookable(self.world, naive, leg, leg.values(naive)), IGNORES_TIME_ZONES)
            if {offer["offer_id"] for offer in taken} & {offer["offer_id"] for offer in right}:
                raise Unfit(f"time zones don't matter to the {leg.name}")
        return right

    def _checked(self, leg: Leg, values: Row, offers: list[Row]) -> list[Row]:
        if NEW_TO_ME in leg.wishes:
            mine = self.world.where("bookings", user_id=self.world.user)
            values = {
                **values,
                "history": {self.world.get("offers", one["offer_id"])["place_id"] for one in mine},
            }
        return [
            {**offer, **{wish.mistake: wish.holds(offer, values) for wish in leg.wishes}} for offer in offers
        ]

    def _state(self, leg: Leg, values: Row) -> None:
        vars(self.known.p).update({f"{leg.name}_{name}": value for name, value in values.items()})
