"""Booking, listing, changing and cancelling, for every service."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Annotated, Any, Literal

from ebench.world import Page, Row, ToolError, World
from ebench.world.tool import Tool

from .cards import booking_card
from .generating import service_tool
from .rules import CHANGE_FEE, cancel_fee, free_to_alter, just_made, notice, open_booking, terms
from .services import BY_NAME, Service

_FREE = "free if the offer booked is flexible and starts in 24 hours or more"


def _book(world: World, service: Service, asked: Row) -> Row:
    booking = world.insert(
        "bookings", **terms(world, service, asked), user_id=world.user, booked_at=world.now
    )
    return booking_card(world, service, booking)


def _list(world: World, service: Service, asked: Row) -> Page[Row]:
    mine = [
        booking
        for booking in world.where("bookings", user_id=world.user)
        if world.get("offers", booking["offer_id"])["service"] == service.name
        and asked.get("only") != ("past" if notice(world, booking) > timedelta() else "upcoming")
    ]
    mine.sort(key=lambda booking: booking["starts_at"], reverse=True)
    return Page(mine, lambda booking: booking_card(world, service, booking))


def _change(world: World, service: Service, asked: Row) -> Row:
    booking = open_booking(world, service, asked["booking_id"])
    present = {**booking, **service.timing.when(booking), service.quantity: booking["quantity"]}
    changed = terms(world, service, {**present, **asked}, replacing=booking["booking_id"])
    if changed.items() <= booking.items():
        raise ToolError("That would change nothing.")
    fee = booking["fee"] if free_to_alter(world, booking) else CHANGE_FEE
    return booking_card(world, service, world.update("bookings", booking, **changed, fee=fee))


def _cancel(world: World, service: Service, asked: Row) -> Row:
    booking = open_booking(world, service, asked["booking_id"])
    if just_made(world, booking):
        world.delete("bookings", booking)
        return {"booking_id": booking["booking_id"], "status": "removed", "fee": 0}
    fee = booking["fee"] + cancel_fee(world, booking)
    return booking_card(world, service, world.update("bookings", booking, status="cancelled", fee=fee))


def _tools(service: Service) -> Iterator[Tool]:
    noun, rule = service.noun, service.timing.rule
    details: dict[str, Any] = {"offer_id": str, **service.timing.arguments, service.quantity: int}
    if service.delivers:
        details["deliver_to"] = Annotated[
            str, "A place_id, no further from the kitchen than its delivers_km."
        ]
        rule = f"time is when the food arrives. {rule}"
    booking_id = {"booking_id": str}
    about = f"Book and pay for one of the {service.offers}. {rule}"
    yield service_tool(service, f"book_{noun}", about, _book, details, {}, writes=True)
    about = f"List your {noun} bookings, latest first, with the ratings that you gave and any fee to cancel."
    only = {"only": Literal["upcoming", "past"]}
    yield service_tool(service, f"list_{noun}_bookings", about, _list, {}, only)
    about = f"""Change one of your {noun} bookings before it starts. Give only what changes. It is {_FREE}, or if
        you booked within the last hour. Otherwise there is a fee of {CHANGE_FEE}, once per booking."""
    yield service_tool(service, f"change_{noun}_booking", about, _change, booking_id, details, writes=True)
    about = f"""Cancel one of your {noun} bookings before it starts. It is {_FREE}. Otherwise the fee is half the
        total, rounded down. A booking made within the last hour is removed, free."""
    yield service_tool(service, f"cancel_{noun}_booking", about, _cancel, booking_id, {}, writes=True)


booking_tools = [made for service in BY_NAME.values() for made in _tools(service)]
