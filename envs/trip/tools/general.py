"""The tools that come with every service: the profile and the map."""

from typing import Annotated

from ebench.world import Page, Row, World, tool

from .cards import fields
from .geography import city_named, journey, known_place
from .rules import age_of

_NEEDS = {
    "allergy": "Allergic to {}: no delivered dish or dessert may list it among its allergens.",
    "diet": 'Eats {0}: restaurants, cafes and delivered dishes must have the feature "{0}".',
    "step_free": (
        'Uses a wheelchair: hotels, attractions, restaurants, cafes, bars, piers and show venues must be "step-free".'
    ),
    "checked_bag": 'Always flies with a suitcase: fares must include a "checked bag".',
    "automatic_only": 'Has no licence for manual gears: cars must be "automatic".',
    "non_swimmer": 'Cannot swim: kayak outings must be "guided".',
}


@tool(writes=False)
def get_profile(world: World) -> Row:
    """Get your details, your home and work addresses, and the needs that every new booking must meet."""
    user = world.get("users", world.user)
    return {
        **fields(user, "user_id", "name", "email", "born_on", "occupation", "joined_on"),
        "age": age_of(world, user),
        "home_city": world.get("cities", user["city_id"])["name"],
        **{
            end: fields(world.get("places", user[f"{end}_id"]), "place_id", "name")
            for end in ("home", "work")
        },
        "needs": {need: text.format(user[need]) for need, text in _NEEDS.items() if user[need]},
    }


@tool(writes=False)
def list_cities(world: World) -> list[Row]:
    """List the cities, each with its offset from UTC in minutes and its airport's place_id."""
    return [
        {
            **fields(city, "name", "country", "utc_offset_minutes"),
            "airport_id": world.where("places", city_id=city["city_id"], kind="airport")[0]["place_id"],
        }
        for city in world.where("cities")
    ]


@tool(writes=False)
def find_places(world: World, city: str, query: Annotated[str, "Part of a name or kind."]) -> Page[Row]:
    """Find a city's landmarks, airport and businesses, with their coordinates."""
    wanted = query.strip().casefold()
    places = [
        place
        for place in world.where("places", city_id=city_named(world, city)["city_id"])
        if place["kind"] != "address" and (wanted in place["name"].casefold() or wanted in place["kind"])
    ]
    return Page(places, lambda place: fields(place, "place_id", "name", "kind", "latitude", "longitude"))


@tool(writes=False)
def get_travel_time(world: World, from_place_id: str, to_place_id: str) -> Row:
    """Get the km and the minutes by taxi between two places in one city. They are the same both ways."""
    return journey(world, known_place(world, from_place_id), known_place(world, to_place_id))
