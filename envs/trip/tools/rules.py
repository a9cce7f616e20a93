"""What every service checks and charges."""

from datetime import timedelta
from typing import Any

from ebench.world import Row, ToolError, World

from .geography import WEEKDAYS, is_open, journey, known_place, local_now, weekly_hours
from .services import Service
from .timing import Span

CHANGE_FEE = 15
FREE_UNTIL = timedelta(hours=24)
GRACE = timedelta(hours=1)


def offer_in(world: World, service: Service, offer_id: str) -> Row:
    offer = world.get("offers", offer_id)
    if offer["service"] != service.name:
        raise ToolError(f"{offer_id} is an offer in {offer['service']}, not in {service.name}.")
    return offer


def units_left(world: World, service: Service, offer: Row, span: Span, but: str = "") -> int:
    taken = sum(
        booking["quantity"]
        for booking in world.where("bookings", offer_id=offer["offer_id"])
        if booking["status"] == "confirmed"
        and booking["booking_id"] != but
        and service.timing.competes(span, booking)
    )
    return int(max(0, offer["stock"] - taken))


def age_of(world: World, user: Row) -> int:
    today, born = world.now.date(), user["born_on"]
    return int(today.year - born.year - ((today.month, today.day) < (born.month, born.day)))


def terms(world: World, service: Service, asked: Row, replacing: str = "") -> dict[str, Any]:
    """The columns of a booking with these arguments, if the product allows one."""
    offer, quantity = offer_in(world, service, asked["offer_id"]), asked[service.quantity]
    place = world.get("places", offer["place_id"])
    span = service.timing.span(offer, asked)
    if quantity < 1:
        raise ToolError(f"{service.quantity} must be at least 1.")
    if span[0] <= (now := local_now(world, place["place_id"])):
        raise ToolError(f"That is in the past: the local time is {now:%Y-%m-%dT%H:%M}.")
    for start, end in service.timing.needs_open(span):
        if not is_open(world, place["place_id"], start, end):
            day = WEEKDAYS[start.weekday()]
            hours = weekly_hours(world, place["place_id"])[day]
            raise ToolError(f"{place['name']} is not open for all of that time. {day}: {hours}.")
    if age_of(world, world.get("users", world.user)) < (offer["min_age"] or 0):
        raise ToolError(f"You must be at least {offer['min_age']} to book this.")
    if service.delivers:
        km = journey(world, place, known_place(world, asked["deliver_to"]))["km"]
        if km > place["delivers_km"]:
            raise ToolError(f"{place['name']} delivers up to {place['delivers_km']} km, and that is {km} km.")
    if quantity > (left := units_left(world, service, offer, span, replacing)):
        raise ToolError(f"Only {left} left for that time.")
    return {
        "offer_id": offer["offer_id"],
        "quantity": quantity,
        "starts_at": span[0],
        "ends_at": span[1],
        "deliver_to": asked.get("deliver_to"),
        "total": offer["price"] * quantity * service.timing.periods(span),
    }


def notice(world: World, booking: Row) -> timedelta:
    """The time until a booking starts."""
    place_id = world.get("offers", booking["offer_id"])["place_id"]
    left: timedelta = booking["starts_at"] - local_now(world, place_id)
    return left


def open_booking(world: World, service: Service, booking_id: str) -> Row:
    booking = world.first("bookings", booking_id=booking_id, user_id=world.user)
    if booking is None:
        raise ToolError(f"You have no booking {booking_id}.")
    if (actual := world.get("offers", booking["offer_id"])["service"]) != service.name:
        raise ToolError(f"{booking_id} is a booking in {actual}, not in {service.name}.")
    if booking["status"] == "cancelled":
        raise ToolError(f"{booking_id} has been cancelled.")
    if notice(world, booking) <= timedelta():
        raise ToolError(f"{booking_id} has already started.")
    return booking


def just_made(world: World, booking: Row) -> bool:
    return bool(world.now - booking["booked_at"] < GRACE)


def free_to_alter(world: World, booking: Row) -> bool:
    flexible = world.get("offers", booking["offer_id"])["flexible"]
    return just_made(world, booking) or (flexible and notice(world, booking) >= FREE_UNTIL)


def cancel_fee(world: World, booking: Row) -> int:
    return 0 if free_to_alter(world, booking) else int(booking["total"] // 2)
