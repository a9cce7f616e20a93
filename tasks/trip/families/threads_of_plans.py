"""Threads in which the user makes new plans."""

from collections.abc import Sequence
from datetime import timedelta
from random import Random
from typing import Any

from ebench.tasks import Ask, AskQuestion, AskVaguely, Params, SmallTalk, Thread, Tools, best, only
from ebench.world import Row, World

from . import services as s
from . import wishes as w
from .deriving import IGNORES_PROFILE, derive_legs, situation
from .drawing import NO_TRIP_BOOKED, draw_legs
from .finding import book, find_legs
from .follow_ups import HalfAnHourLater, OneFewerNextTime
from .legs import Leg, Targets
from .moments import DINNER, After, AfterCall, At
from .persona import Traveller
from .situation import IGNORES_TIME_ZONES


class BookLast(Ask):
    """Books the last of some legs. The others, which it depends on, were booked earlier in the thread."""

    def __init__(self, legs: Sequence[Leg], *wordings: str) -> None:
        self.legs, self.wordings = legs, wordings

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        # Choosing the earlier legs again needs the stock as it was before they were booked.
        untouched = World(world.replica, world.user)
        return self._last(derive_legs(untouched, situation(untouched, p, variant), self.legs))

    def find(self, tools: Tools, p: Params) -> Targets:
        booked = {name: card for made in p.made for name, card in (made or {}).items()}
        return find_legs(tools, p, self.legs[-1:], booked)

    def act(self, tools: Tools, p: Params, targets: Targets) -> dict[str, Any]:
        return book(tools, targets)

    def _last(self, targets: Targets) -> Targets:
        return {name: target for name, target in targets.items() if name == self.legs[-1].name}


class BookOnceTold(BookLast, AskVaguely):
    kind = AskVaguely.kind


FLY = Leg(s.FLIGHT, At([1, 3, 5]), w.SHORT_FLIGHT)
STAY = Leg(s.HOTEL, After("flight"), s.HOTEL_AMENITY, w.RATED)


class FlyThenStay(Traveller, Thread):
    """The hotel's city and date are left to be understood, and a new conversation goes back to the flight."""

    services = ["flights", "hotels"]
    users = f"SELECT user_id {NO_TRIP_BOOKED} AND checked_bag"
    capabilities = ["filtering", "dependency"]
    requests = [
        BookLast(
            [FLY],
            """Book {party} seats on the cheapest flight from my home city to {city} that leaves on {flight_at} or
            later that day and takes no more than {flight_hours:g} hours.""",
            """{party} of us are flying from where I live to {city}, on {flight_at} or any time after that on the
            same day. Book the lowest fare with a journey of at most {flight_hours:g} hours.""",
            """I need the cheapest way to fly {party} people from home to {city} in {flight_hours:g} hours or less,
            leaving no earlier than {flight_at} and on that date. Please book it.""",
        ),
        BookOnceTold(
            [FLY, STAY],
            """We'll need somewhere to sleep there, from the day we land: the cheapest room that takes us
            all. The hotel must {hotel_amenity} and be rated {hotel_rating} or higher. || For {hotel_nights}
            nights.""",
        ),
        SmallTalk("Lovely. I haven't had a proper holiday in ages.", "Thanks, you've made my afternoon."),
        OneFewerNextTime(
            s.FLIGHT, "One of the people on my upcoming flight is travelling separately. Drop a seat."
        ),
    ]
    near_misses = {
        IGNORES_PROFILE: "Books a fare with no checked bag.",
        IGNORES_TIME_ZONES: "Takes the difference of two local times for the flight's length.",
        "hotel_wrong_amenity": "Overlooks the amenity that the hotel must have.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return draw_legs(world, rng, [FLY, STAY], at_home=False, profile_decides="flight")


DINE = Leg(s.RESTAURANT, AfterCall(DINNER), s.CUISINE, w.NEARBY, origin="landmark")


class RideThere(AskQuestion):
    wordings = ["How many minutes is it by taxi from the airport to that place?"]

    def derive(self, world: World, p: Params, variant: str | None) -> int:
        known = situation(world, p, variant)
        offer = world.get("offers", p.earlier[0]["restaurant"]["offer_id"])
        minutes = world.column(
            """SELECT 5 + ceil(minutes_per_km * round(1112 * sqrt((a.latitude - b.latitude) ^ 2
                   + ((a.longitude - b.longitude) * cos(radians(c.latitude))) ^ 2)) / 10)
               FROM places a JOIN cities c USING (city_id), places b WHERE a.place_id = $a AND b.place_id = $b""",
            a=known.spots["airport"],
            b=known.spots["landmark"] if variant == "ride_to_landmark" else offer["place_id"],
        )
        return int(only(minutes))

    def find(self, tools: Tools, p: Params) -> int:
        airport = only(city["airport_id"] for city in tools.call("list_cities") if city["name"] == p.city)
        ends = {"from_place_id": airport, "to_place_id": p.made[0]["restaurant"]["place_id"]}
        return int(tools.call("get_travel_time", **ends)["travel_minutes"])


class DinnerThenQuestions(Traveller, Thread):
    """A request that lacks the party's size, then "that place", and a change of mind from three turns back."""

    services = ["restaurants"]
    users = f"SELECT user_id {NO_TRIP_BOOKED}"
    capabilities = ["filtering", "dependency"]
    requests = [
        BookOnceTold(
            [DINE],
            """Book my group the cheapest dinner in {city} at most {restaurant_km} km from {landmark}. It must
            {restaurant_category} and start 45 minutes after my call ends, which is on {restaurant_at},
            {restaurant_zone} time. || We are {party} in all.""",
            """Some colleagues and I want to eat in {city} 45 minutes after a call that ends on {restaurant_at},
            {restaurant_zone} time. Reserve the cheapest table within {restaurant_km} km of {landmark}; the place
            has to {restaurant_category}. || {party}, including me.""",
            """I'm taking a few friends out in {city}. The restaurant must {restaurant_category} and be no more than
            {restaurant_km} km from {landmark}. Book the cheapest, starting 45 minutes after {restaurant_at},
            {restaurant_zone} time, when my call ends. || Make it {party} people altogether.""",
        ),
        RideThere(),
        SmallTalk("Good to know. Airport taxis always make me nervous.", "Ha, I'll be starving by then."),
        HalfAnHourLater(s.RESTAURANT, "On reflection, keep what you booked but push it back half an hour."),
    ]
    near_misses = {
        IGNORES_TIME_ZONES: "Takes the call's time for local.",
        "restaurant_too_far": "Overlooks the distance.",
        "ride_to_landmark": 'Takes "that place" for the landmark.',
    }

    def sample(self, world: World, rng: Random) -> Params:
        return draw_legs(world, rng, [DINE], at_home=False, profile_decides="")


def _last_liked(world: World, p: Params, variant: str | None) -> Row:
    orders = world.sql(
        """SELECT offer_id, b.starts_at, p.name FROM bookings b JOIN offers USING (offer_id)
           JOIN places p USING (place_id) WHERE user_id = $user AND service = 'delivery' AND b.rating >= $stars""",
        stars=1 if variant == "any_rating" else p.stars,
    )
    return best(orders, lambda order: order["starts_at"])


def _last_liked_card(tools: Tools, p: Params) -> Row:
    orders = [card for card in tools.pages("list_delivery_bookings") if card.get("rating", 0) >= p.stars]
    return dict(best(orders, lambda card: card["time"]))


class WhichKitchen(AskQuestion):
    wordings = [
        "Which kitchen sent the most recent delivery that I rated {stars} or higher? Just its name.",
        "Of the deliveries that I gave at least {stars} stars, take the latest. What is the kitchen called?",
        "Name the place behind my last delivery with a rating from me of {stars} or more.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        return str(_last_liked(world, p, variant)["name"])

    def find(self, tools: Tools, p: Params) -> str:
        return str(_last_liked_card(tools, p)["place"])


class SameAgain(AskVaguely):
    wordings = [
        """Have that same dish sent to my home on {at}, a portion for everyone who's coming. || {party} portions.""",
        """Order {party} portions of that dish again, to my home, for when my guests get here. || They arrive on
        {at}, so exactly then.""",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> tuple[str, str]:
        return _last_liked(world, p, variant)["offer_id"], world.get("users", world.user)["home_id"]

    def find(self, tools: Tools, p: Params) -> tuple[str, str]:
        return _last_liked_card(tools, p)["offer_id"], tools.call("get_profile")["home"]["place_id"]

    def act(self, tools: Tools, p: Params, targets: tuple[str, str]) -> Row:
        order = {"offer_id": targets[0], "time": p.at, "portions": p.party, "deliver_to": targets[1]}
        return dict(tools.call("book_delivery", **order))


class ToWorkInstead(Ask):
    wordings = ["Actually we'll eat at my office. Send it there, an hour earlier."]

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        return str(world.get("users", world.user)["home_id" if variant == "keeps_address" else "work_id"])

    def find(self, tools: Tools, p: Params) -> str:
        return str(tools.call("get_profile")["work"]["place_id"])

    def act(self, tools: Tools, p: Params, targets: str) -> None:
        changed = {"deliver_to": targets, "time": p.at - timedelta(hours=1)}
        tools.call("change_delivery_booking", booking_id=p.made[1]["booking_id"], **changed)


class OrderAgain(Traveller, Thread):
    """From the history to "that dish", and then to another address in the profile."""

    services = ["delivery"]
    users = f"SELECT user_id {NO_TRIP_BOOKED} AND diet IS NULL"
    capabilities = ["filtering", "dependency"]
    requests = [WhichKitchen(), SameAgain(), SmallTalk("Honestly, who has time to cook?"), ToWorkInstead()]
    near_misses = {
        "any_rating": "Takes the latest rated order, however it was rated.",
        "keeps_address": "Moves the time but not the address.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        at = world.now.replace(hour=rng.choice([19, 20])) + timedelta(days=rng.randint(2, 9))
        return Params(stars=rng.choice([4, 5]), party=rng.randint(2, 5), at=at)
