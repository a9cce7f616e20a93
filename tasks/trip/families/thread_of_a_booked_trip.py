"""A thread about a trip that is already booked."""

from datetime import datetime, timedelta
from random import Random

from ebench.tasks import Ask, AskQuestion, Params, SmallTalk, Thread, Tools, best, only
from ebench.world import World

from .booked_trip import OUTINGS, WITH_A_TRIP, Booked, cancel, coming, listed
from .persona import Traveller
from .services import CAR, FLIGHT, HOTEL
from .situation import IGNORES_TIME_ZONES

EXTRAS = [*OUTINGS, CAR]


class FlightLength(AskQuestion):
    wordings = [
        "How many minutes does my next flight take, from departure to arrival?",
        "In minutes, how long is the journey on the next flight that I have booked?",
        "I'm choosing a film for my next flight. How many minutes pass between leaving and arriving?",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> int:
        lengths = world.column(
            """SELECT date_diff('minute', b.starts_at, b.ends_at)
                      + if($naive, 0, here.utc_offset_minutes - there.utc_offset_minutes)
               FROM bookings b JOIN offers o USING (offer_id)
               JOIN places a ON a.place_id = o.place_id JOIN cities here ON here.city_id = a.city_id
               JOIN places z ON z.place_id = o.to_place_id JOIN cities there ON there.city_id = z.city_id
               WHERE user_id = $user AND status = 'confirmed' AND b.starts_at > $now ORDER BY b.starts_at LIMIT 1""",
            naive=variant == IGNORES_TIME_ZONES,
        )
        return int(only(lengths))

    def find(self, tools: Tools, p: Params) -> int:
        flight = best(listed(tools, [FLIGHT]), lambda card: card["starts_at"], lowest=True)
        offsets = {city["name"]: city["utc_offset_minutes"] for city in tools.call("list_cities")}
        start, end = (datetime.fromisoformat(flight[edge]) for edge in ("starts_at", "ends_at"))
        return int(
            (end - start) // timedelta(minutes=1) + offsets[flight["city"]] - offsets[flight["to_city"]]
        )


class DropFreeOnes(Ask):
    wordings = [
        """I'll have to work all through that trip. Leave the flights and the hotel, but cancel whatever else on it
        can be cancelled for free."""
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> list[Booked]:
        bookings = coming(world, [*EXTRAS, HOTEL, FLIGHT] if variant == "travel_too" else EXTRAS)
        return [(row["noun"], row["booking_id"]) for row in bookings if row["fee_to_cancel"] == 0]

    def find(self, tools: Tools, p: Params) -> list[Booked]:
        return [
            (card["noun"], card["booking_id"]) for card in listed(tools, EXTRAS) if not card["fee_to_cancel"]
        ]

    def act(self, tools: Tools, p: Params, targets: list[Booked]) -> None:
        cancel(tools, targets)


class CostOfTheRest(AskQuestion):
    wordings = [
        "With the same exceptions, what would it cost in fees to cancel the rest too? Only tell me the sum."
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> int:
        bookings = coming(world, [*EXTRAS, HOTEL, FLIGHT] if variant == "sums_travel_too" else EXTRAS)
        return sum(row["fee_to_cancel"] for row in bookings)

    def find(self, tools: Tools, p: Params) -> int:
        return sum(card["fee_to_cancel"] for card in listed(tools, EXTRAS))


class WorkingTrip(Traveller, Thread):
    """Requests lean on "that trip" and, across small talk, on "the same exceptions"."""

    services = [service.name for service in [FLIGHT, HOTEL, *EXTRAS]]
    users = WITH_A_TRIP
    capabilities = ["filtering", "aggregation"]
    requests = [
        FlightLength(),
        DropFreeOnes(),
        SmallTalk("Such a shame. My boss has awful timing."),
        CostOfTheRest(),
    ]
    near_misses = {
        IGNORES_TIME_ZONES: "Takes the difference of two local times for the flight's length.",
        "travel_too": "Also cancels a flight or hotel that is free to cancel.",
        "sums_travel_too": "Counts the fees of the flights and the hotel.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params()
