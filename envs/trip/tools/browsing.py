"""Searching and looking closer, for every service."""

from collections.abc import Iterator
from typing import Annotated

from ebench.world import Day, Page, Row, ToolError, World
from ebench.world.tool import Tool

from .cards import offer_card, place_card
from .generating import service_tool
from .geography import city_named, city_of, journey, known_place, weekly_hours
from .rules import offer_in, units_left
from .services import BY_NAME, Service

Near = Annotated[str, "A place_id in the city. Each result then has its km and travel_minutes from there."]


def _places(world: World, service: Service, asked: Row) -> list[Row]:
    """The service's places in the city, as cards, with the journey to each if one is asked for."""
    places = world.where("places", city_id=city_named(world, asked["city"])["city_id"], kind=service.name)
    near = known_place(world, asked["near"]) if asked.get("near") else None
    return [{**place_card(place), **(journey(world, near, place) if near else {})} for place in places]


def _search_places(world: World, service: Service, asked: Row) -> Page[Row]:
    query = asked.get("query", "").strip().casefold()
    return Page(
        [
            card
            for card in _places(world, service, asked)
            if any(query in text.casefold() for text in (card["name"], card["category"], *card["features"]))
        ]
    )


def _get_place(world: World, service: Service, asked: Row) -> Row:
    place = world.get("places", asked["place_id"])
    if place["kind"] != service.name:
        raise ToolError(f"{place['place_id']} is not one of the {service.places}.")
    given = asked.keys() & service.timing.arguments.keys()
    if given and len(given) < len(service.timing.arguments):
        raise ToolError(f"Give both {' and '.join(service.timing.arguments)}, or neither.")
    offers = [
        _with_stock(world, service, offer, asked) if given else offer_card(offer)
        for offer in world.where("offers", place_id=place["place_id"])
    ]
    return {**place_card(place), "hours": weekly_hours(world, place["place_id"]), "offers": offers}


def _with_stock(world: World, service: Service, offer: Row, when: Row) -> Row:
    return {**offer_card(offer), "left": units_left(world, service, offer, service.timing.span(offer, when))}


def _search_flights(world: World, service: Service, asked: Row) -> Page[Row]:
    origin, destination = (
        world.where("places", city_id=city_named(world, asked[end])["city_id"], kind="airport")[0]["place_id"]
        for end in ("from_city", "to_city")
    )
    route = world.where("offers", place_id=origin, to_place_id=destination)
    return Page(_on(route, asked), lambda offer: _with_stock(world, service, offer, {}))


def _search_events(world: World, service: Service, asked: Row) -> Page[Row]:
    places = {card["place_id"]: card for card in _places(world, service, asked)}
    offers = [offer for place_id in places for offer in world.where("offers", place_id=place_id)]
    return Page(
        _on(offers, asked),
        lambda offer: {**_with_stock(world, service, offer, {}), "place": places[offer["place_id"]]},
    )


def _on(offers: list[Row], asked: Row) -> list[Row]:
    that_day = (offer for offer in offers if offer["starts_at"].date() == asked["date"])
    return sorted(that_day, key=lambda offer: offer["starts_at"])


def _get_scheduled(world: World, service: Service, asked: Row) -> Row:
    offer = offer_in(world, service, asked["offer_id"])
    ends = {
        name: {**place_card(world.get("places", place_id)), "city": city_of(world, place_id)["name"]}
        for name, place_id in (("place", offer["place_id"]), ("to_place", offer["to_place_id"]))
        if place_id
    }
    return {**_with_stock(world, service, offer, {}), **ends}


def _tools(service: Service) -> Iterator[Tool]:
    search, get = f"search_{service.name}", f"get_{service.noun}"
    if not service.scheduled:
        yield service_tool(
            service,
            search,
            f"List a city's {service.places}, with their public ratings.",
            _search_places,
            {"city": str},
            {"query": Annotated[str, "Part of a name, category or feature."], "near": Near},
        )
        yield service_tool(
            service,
            get,
            f"""Get the opening hours and the offers ({service.offers}) of one of the {service.places}. Give
            {" and ".join(service.timing.arguments)} to see how many {service.quantity} each has left then.""",
            _get_place,
            {"place_id": str},
            service.timing.arguments,
        )
        return
    if service.name == "flights":
        about = f"""List the {service.offers}, that leave on a date, with the seats left. starts_at is local to
            the city of departure, and ends_at to the city of arrival."""
        route = {"from_city": str, "to_city": str, "date": Day}
        yield service_tool(service, search, about, _search_flights, route, {})
    else:
        about = f"List a city's {service.offers}, that start on a date, with their {service.places} and tickets left."
        yield service_tool(service, search, about, _search_events, {"city": str, "date": Day}, {"near": Near})
    about = f"Get one {service.noun}, with where it is and how many {service.quantity} it has room for."
    yield service_tool(service, get, about, _get_scheduled, {"offer_id": str}, {})


browsing_tools = [made for service in BY_NAME.values() for made in _tools(service)]
