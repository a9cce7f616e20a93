"""How a user asks for each service, and what they may wish of it."""

from .legs import Service
from .wishes import amenity, category, extra, kind


def _seats(name: str, noun: str, *needs: str) -> Service:
    wordings = [
        f"Book seats for all of us at a {noun}, starting WHEN.",
        f"I'd like a {noun} reservation for the whole group that starts WHEN.",
        f"We all want to sit down at a {noun} WHEN.",
    ]
    return Service(name, noun, "visit", "people", needs, wordings)


def _tickets(name: str, noun: str, verb: str) -> Service:
    wordings = [
        f"Get us a ticket each for a {noun} that starts no earlier than WHEN, but on that same local day.",
        f"I'd like {noun} tickets for all of us. The earliest start we can do is WHEN, and no later day works.",
        f"We all want to {verb} a {noun}, starting any time from WHEN to the end of that local day.",
    ]
    return Service(name, noun, "scheduled", "tickets", ["step_free"], wordings)


FLIGHT = Service(
    "flights",
    "flight",
    "scheduled",
    "passengers",
    ["checked_bag"],
    [
        "Book us all on a one-way flight there that leaves no earlier than WHEN, but on that same day.",
        "We all need a flight out, one way. The earliest departure we can do is WHEN, and no later day works.",
        "Find us seats on an outbound flight that leaves any time from WHEN to the end of that day.",
    ],
)
HOTEL = Service(
    "hotels",
    "hotel",
    "stay",
    "rooms",
    ["step_free"],
    [
        "We get in WHEN. Book one hotel room that sleeps all of us, for {@_nights} nights from our local arrival day.",
        "We arrive WHEN, and need one hotel room big enough for everyone, for {@_nights} nights from our "
        "local arrival day.",
        "I want a hotel for {@_nights} nights, all of us in one room. We get there WHEN, and check in on our "
        "local arrival day.",
    ],
    {"nights": [6, 7]},
)
CAR = Service(
    "cars",
    "car",
    "hire",
    "cars",
    ["automatic_only"],
    [
        "Hire me one car that seats all of us, to pick up WHEN and drop off {@_hours} hours later.",
        "I'll be driving, so we need one hire car big enough for everyone, for {@_hours} hours starting WHEN.",
        "I want to rent a car with room for the whole group. Pick-up is WHEN, and drop-off {@_hours} hours on.",
    ],
    {"hours": [24, 26, 46, 48]},
)
ATTRACTION = Service(
    "attractions",
    "attraction",
    "visit",
    "tickets",
    ["step_free"],
    [
        "Get us a ticket each for an attraction, going in WHEN.",
        "I'd like all of us booked into an attraction for a visit that starts WHEN.",
        "We all want to see one of the attractions, with entry WHEN.",
    ],
)
RESTAURANT = _seats("restaurants", "restaurant", "diet", "step_free")
CAFE = _seats("cafes", "cafe", "diet", "step_free")
BAR = _seats("bars", "bar", "step_free")
DESSERT = Service(
    "desserts",
    "dessert",
    "order",
    "portions",
    ["allergy"],
    [
        "Order a portion for each of us of one dessert, to collect WHEN.",
        "I'd like to pick up dessert WHEN, the same one for everybody, a portion each.",
        "We want one kind of dessert from a shop, a portion per person, ready for collection WHEN.",
    ],
)
CRUISE = _tickets("cruises", "cruise", "go on")
KAYAK = Service(
    "kayaks",
    "kayak",
    "visit",
    "boats",
    ["non_swimmer"],
    [
        "Book a single kayak for each of us, setting off WHEN.",
        "We'd like a kayak outing that starts WHEN, everyone in a single kayak of their own.",
        "We all want to go kayaking WHEN, in singles, one boat per person.",
    ],
)
SHOW = _tickets("shows", "show", "see")
DELIVERY = Service(
    "delivery",
    "delivery",
    "order",
    "portions",
    ["allergy", "diet"],
    [
        "Have a portion for each of us of one dish delivered to ORIGIN, arriving WHEN.",
        "I'd like food brought to ORIGIN WHEN, the same dish for everybody, a portion each.",
        "We want one dish delivered, a portion per person. It should reach ORIGIN WHEN.",
    ],
)

NONSTOP = kind("be [nonstop]")
ON_BOARD = extra("have [wifi]", "include a [meal]")
HOTEL_AMENITY = amenity("have a [pool]", "have a [gym]", "have a [spa]", "have [parking]")
ROOM_EXTRA = extra("include [breakfast]", "come with a [balcony]")
CAR_EXTRA = extra("come with [unlimited mileage]", "come with a [child seat]")
SIGHT = category("be a [museum]", "be a [gallery]", "be a [garden]")
VISITOR_AMENITY = amenity("have an [audio guide]", "have a [cloakroom]", "have a [gift shop]")
CUISINE = category("be [Italian]", "be [Japanese]", "be [Lebanese]")
ATMOSPHERE = amenity("have [live music]", "have a [sea view]")
SEATING = kind("be an [outdoor] table", "be an [indoor] table")
CAFE_AMENITY = amenity("have [wifi]", "have a [quiet room]")
BAR_STYLE = category("be a [cocktail bar]", "be a [wine bar]", "be a [pub]")
BAR_AMENITY = amenity("have [live music]", "have a [rooftop]", "have an [alcohol-free list]")
SWEET = kind("be a [cake]", "be a [tart]", "be a [pudding]")
RECIPE = extra("be [gluten-free]", "be [low sugar]")
SAILING = kind("be a [wildlife] cruise", "be a [sightseeing] cruise")
ON_DECK = extra("have [commentary]", "have a [covered deck]")
WATER = category("be on the [sea]", "be on [sheltered water]")
CHANGING = amenity("have [lockers]", "have [showers]")
GENRE = kind("be [comedy]", "be [jazz]")
IN_THE_HALL = extra("have [reserved seats]", "include an [interval drink]")
DISH = kind("be a [curry]", "be [noodles]", "be a [pizza]")
PACKAGING = amenity("come in [plastic-free packaging]")
