"""The short forms in which rows are shown. Agents pay for every token of them."""

from datetime import timedelta
from typing import Any

from ebench.world import Row, World

from .geography import city_of
from .rules import cancel_fee, notice
from .services import Service

_LISTS = ("features", "allergens")


def fields(row: Row, *names: str) -> dict[str, Any]:
    """Leaves out what does not apply to this row's service."""
    card = {name: row[name] for name in names if row[name] is not None}
    return card | {name: card[name].split(",") if card[name] else [] for name in _LISTS if name in card}


def place_card(place: Row) -> dict[str, Any]:
    return fields(place, "place_id", "name", "category", "rating", "features", "delivers_km")


def offer_card(offer: Row) -> dict[str, Any]:
    described = ("name", "kind", "price", "holds", "minutes", "starts_at", "ends_at")
    return fields(offer, "offer_id", *described, "features", "allergens", "min_age", "flexible")


def booking_card(world: World, service: Service, booking: Row) -> Row:
    offer = world.get("offers", booking["offer_id"])
    card = {
        **fields(booking, "booking_id", "status", "offer_id"),
        "offer": offer["name"],
        "place_id": offer["place_id"],
        "place": world.get("places", offer["place_id"])["name"],
        "city": city_of(world, offer["place_id"])["name"],
        **(service.timing.when(booking) or fields(booking, "starts_at", "ends_at")),
        service.quantity: booking["quantity"],
        **fields(booking, "deliver_to", "total", "fee", "rating"),
    }
    if offer["to_place_id"]:
        card |= {"to_place_id": offer["to_place_id"], "to_city": city_of(world, offer["to_place_id"])["name"]}
    if booking["status"] == "confirmed" and notice(world, booking) > timedelta():
        card["fee_to_cancel"] = cancel_fee(world, booking)
    return card
