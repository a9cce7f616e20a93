"""Errands about a trip that is already booked."""

from collections.abc import Sequence
from random import Random

from ebench.tasks import Dialogue, Params, Rubric, Tools, Unfit, pick, rubrics
from ebench.world import Row, World

from . import services as s
from .legs import Service
from .persona import Traveller

OUTINGS = [s.ATTRACTION, s.RESTAURANT, s.CAFE, s.BAR, s.CRUISE, s.KAYAK, s.SHOW]
WITH_A_TRIP = "SELECT user_id FROM bookings WHERE starts_at > $now AND status = 'confirmed'"

Booked = tuple[str, str]
"""A service's noun and a booking's id."""


def coming(world: World, services: Sequence[Service]) -> list[Row]:
    """The user's confirmed bookings to come, each with its service's noun and what cancelling it would cost."""
    rows = world.sql(
        """SELECT booking_id, service, quantity, total, b.starts_at, if(flexible AND b.starts_at
                      >= $now + to_minutes(utc_offset_minutes + 24 * 60), 0, total // 2) AS fee_to_cancel
           FROM bookings b JOIN offers USING (offer_id) JOIN places USING (place_id) JOIN cities USING (city_id)
           WHERE user_id = $user AND status = 'confirmed' AND b.starts_at > $now ORDER BY booking_id"""
    )
    nouns = {service.name: service.noun for service in services}
    return [{**row, "noun": nouns[row["service"]]} for row in rows if row["service"] in nouns]


def listed(tools: Tools, services: Sequence[Service]) -> list[Row]:
    """The same, from the tools."""
    lists = tools.pages_together((f"list_{one.noun}_bookings", {"only": "upcoming"}) for one in services)
    return [
        {**card, "noun": service.noun, "quantity": card[service.quantity]}
        for service, cards in zip(services, lists, strict=True)
        for card in cards
        if card["status"] == "confirmed"
    ]


def cancel(tools: Tools, targets: Sequence[Booked]) -> None:
    tools.together((f"cancel_{noun}_booking", {"booking_id": one}) for noun, one in sorted(targets))


class CallOffOutings(Traveller, Dialogue):
    """Cancels across services under a limit on each fee, which the user then lowers."""

    services = [service.name for service in [*OUTINGS, s.CAR]]
    users = WITH_A_TRIP
    capabilities = ["filtering", "boundary"]
    wordings = [  # type: ignore[misc]
        """My coming trip has turned into a work trip, so I want to cancel my outings and any hire car. || Only
        those whose cancellation fee is ${old} or less, each. Flights and the hotel stay. || On second thoughts,
        the limit is ${limit} each. Tell me the sum of the fees that I end up paying.""",
        """I need to call off what I have booked for my next trip, apart from the flights and the hotel. || Keep
        anything that would cost more than ${old} to cancel. || Actually, keep anything that would cost more than
        ${limit}. And let me know what the fees add up to.""",
        """Please cancel my upcoming tables, tickets, kayaks and cars. || I'll pay a fee of up to ${old} on any one
        booking, so leave the dearer ones. || Sorry, make that up to ${limit}. What is the total in fees?""",
    ]
    near_misses = {
        "first_message_only": "Cancels everything, whatever the fee.",
        "misses_change_of_mind": "Keeps to the first limit.",
        "strictly_under": "Keeps a booking whose fee is exactly the limit.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        fees = sorted({row["fee_to_cancel"] for row in coming(world, [*OUTINGS, s.CAR])} - {0})
        limit = pick(rng, fees[:-1])
        return Params(limit=limit, old=(fees[fees.index(limit) + 1] // 5 + 1) * 5)

    def derive(self, world: World, p: Params, variant: str | None) -> list[Booked]:
        limits = {"first_message_only": 10**6, "misses_change_of_mind": p.old, "strictly_under": p.limit - 1}
        return self._within(coming(world, [*OUTINGS, s.CAR]), limits.get(variant or "", p.limit))

    def find(self, tools: Tools, p: Params) -> list[Booked]:
        return self._within(listed(tools, [*OUTINGS, s.CAR]), p.limit)

    def act(self, tools: Tools, p: Params, targets: list[Booked]) -> None:
        cancel(tools, targets)

    def rubrics(self, world: World, p: Params, targets: list[Booked]) -> list[Rubric]:
        return [rubrics.waits(), rubrics.says(sum(world.get("bookings", one)["fee"] for _, one in targets))]

    def _within(self, bookings: list[Row], limit: int) -> list[Booked]:
        return [(row["noun"], row["booking_id"]) for row in bookings if row["fee_to_cancel"] <= limit]


class CompanionLeavesEarly(Traveller, Dialogue):
    """Changes bookings from a date on, but only those that are free to change."""

    kinds = [s.ATTRACTION, s.RESTAURANT, s.CRUISE, s.SHOW]
    services = [service.name for service in kinds]
    users = WITH_A_TRIP
    capabilities = ["filtering", "boundary"]
    wordings = [  # type: ignore[misc]
        """A friend is leaving our trip early. Change my attraction, restaurant, cruise and show bookings to one
        person fewer. || She is with us until {last} and no longer, so only those after that day. || Skip any for
        which the fee would be ${fee} or more. Don't cancel anything. Tell me the new total of each you change.""",
        """Take one person off my upcoming restaurant, attraction, show and cruise bookings, by changing them, not
        rebooking. || Only from the day after {last}, which is his last with us. || And only where changing costs
        under ${fee}. Then give me each changed booking's new total.""",
        """We'll be one short for part of my next trip, so amend the cruise, show, restaurant and attraction
        bookings by one, without cancelling any. || Up to and including {last} we're all still there. || Leave a
        booking alone if the charge for changing it is ${fee} or above. What are the new totals of the others?""",
    ]
    near_misses = {
        "first_message_only": "Changes every booking, whatever its date and fee.",
        "last_day_too": "Also changes bookings on the companion's last day.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        bookings = coming(world, self.kinds)
        if any(row["quantity"] < 2 for row in bookings):
            raise Unfit("the user travels alone")
        return Params(
            last=pick(rng, {row["starts_at"].date() for row in bookings}), fee=rng.choice([5, 10, 15])
        )

    def derive(self, world: World, p: Params, variant: str | None) -> list[tuple[str, str, int]]:
        return [
            (row["noun"], row["booking_id"], row["quantity"] - 1)
            for row in coming(world, self.kinds)
            if variant == "first_message_only"
            or (not row["fee_to_cancel"] and (row["starts_at"].date() - p.last).days >= (variant is None))
        ]

    def find(self, tools: Tools, p: Params) -> list[tuple[str, str, int]]:
        return [
            (card["noun"], card["booking_id"], card["quantity"] - 1)
            for card in listed(tools, self.kinds)
            if card["fee_to_cancel"] == 0 and (card.get("time") or card["starts_at"])[:10] > str(p.last)
        ]

    def act(self, tools: Tools, p: Params, targets: list[tuple[str, str, int]]) -> None:
        counted = {service.noun: service.quantity for service in self.kinds}
        tools.together(
            (f"change_{noun}_booking", {"booking_id": one, counted[noun]: quantity})
            for noun, one, quantity in sorted(targets)
        )

    def rubrics(self, world: World, p: Params, targets: list[tuple[str, str, int]]) -> list[Rubric]:
        return [rubrics.waits(), rubrics.says_value_of("bookings.total")]
