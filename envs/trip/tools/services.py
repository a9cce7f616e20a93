"""What sets each service apart. Its six tools are made from this."""

from dataclasses import dataclass

from .timing import Hire, Order, Stay, Timing, Visit


@dataclass(frozen=True)
class Service:
    name: str
    noun: str
    """One of its things, as in `book_hotel`."""
    places: str
    offers: str
    quantity: str
    """The name of the argument that counts units."""
    timing: Timing

    @property
    def scheduled(self) -> bool:
        return not self.timing.arguments

    @property
    def delivers(self) -> bool:
        return self.name == "delivery"


_TABLES = "seating, priced per person"
BY_NAME = {
    service.name: service
    for service in (
        Service("flights", "flight", "airports", "fares, priced per passenger", "passengers", Timing()),
        Service("hotels", "hotel", "hotels", "rooms, priced per night", "rooms", Stay()),
        Service("cars", "car", "car hire branches", "cars, priced per day", "cars", Hire()),
        Service("attractions", "attraction", "attractions", "visits, priced per ticket", "tickets", Visit()),
        Service("restaurants", "restaurant", "restaurants", _TABLES, "people", Visit()),
        Service("cafes", "cafe", "cafes", _TABLES, "people", Visit()),
        Service("bars", "bar", "bars", _TABLES, "people", Visit()),
        Service(
            "desserts", "dessert", "dessert shops", "desserts to collect, priced each", "portions", Order()
        ),
        Service("cruises", "cruise", "piers", "round trips, priced per ticket", "tickets", Timing()),
        Service("kayaks", "kayak", "kayak centres", "outings, priced per boat", "boats", Visit()),
        Service("shows", "show", "venues", "performances, priced per ticket", "tickets", Timing()),
        Service("delivery", "delivery", "kitchens that deliver", "dishes, priced each", "portions", Order()),
    )
}
