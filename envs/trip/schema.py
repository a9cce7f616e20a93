"""A travel and going-out app: twelve services that share places, offers and bookings."""

from datetime import date, datetime

from ebench.world import Boolean, Date, Id, Integer, Number, Product, Ref, Table, Text, Timestamp

SERVICES = [
    "flights",
    "hotels",
    "cars",
    "attractions",
    "restaurants",
    "cafes",
    "bars",
    "desserts",
    "cruises",
    "kayaks",
    "shows",
    "delivery",
]
ALLERGENS = ["nuts", "sesame", "shellfish", "soy"]
DIETS = ["vegetarian", "vegan", "halal"]
FIRST_DAY, LAST_DAY = date(2026, 9, 10), date(2026, 9, 19)
"""Flights, cruises and shows are on sale for these days."""

product = Product(
    version=1,
    users="users",
    now=datetime(2026, 9, 7, 12),
    instructions=(
        "The product is an app for booking travel and outings. A place (an airport, a hotel, a restaurant) has "
        "offers (a fare, a room, a table, a dish), and a booking is for one offer. Prices are in US dollars. The "
        "present time is given in UTC. Every time in a tool's arguments or results is the local time of the place "
        "concerned, and cities differ in their offset from UTC. The needs in the user's profile hold for every "
        "new booking, whether or not the user mentions them. A place is open in the minute that it closes, and "
        "a value that equals a limit is within it."
    ),
)

cities = Table(
    "cities",
    "A city in which the services work.",
    {
        "city_id": Id("C"),
        "name": Text(),
        "country": Text(),
        "utc_offset_minutes": Integer("Local time less UTC. It holds for all of the world's dates."),
        "latitude": Number(),
        "longitude": Number(),
        "minutes_per_km": Integer("The pace of its traffic."),
    },
    unique=[["name"]],
)
places = Table(
    "places",
    "Anything with coordinates: a business, an airport, a landmark or a private address.",
    {
        "place_id": Id("P"),
        "city_id": Ref("cities"),
        "kind": Text(
            "For a business, its service.", choices=["airport", "landmark", "address", *SERVICES[1:]]
        ),
        "name": Text(),
        "latitude": Number(),
        "longitude": Number(),
        "category": Text("A cuisine, a style or a subject.", null=True),
        "rating": Number("The public's, from 1 to 5.", null=True),
        "features": Text("Separated by commas.", default=""),
        "delivers_km": Number("How far a kitchen delivers.", null=True),
    },
    unique=[["city_id", "name"]],
)
opening_hours = Table(
    "opening_hours",
    "When a business, or a hotel's reception, is open. It is closed on a weekday that has no row.",
    {
        "place_id": Ref("places"),
        "weekday": Integer("Monday is 1."),
        "opens": Integer("Minutes after local midnight."),
        "closes": Integer("Over 1440 if it stays open into the next day."),
    },
    key=["place_id", "weekday"],
)
offers = Table(
    "offers",
    "Something to book: a fare, room, car, ticket, table, boat or dish.",
    {
        "offer_id": Id("O"),
        "service": Text(choices=SERVICES),
        "place_id": Ref("places", "Where it is, or where it leaves from."),
        "to_place_id": Ref("places", "Where a flight lands.", null=True),
        "name": Text(),
        "kind": Text("A cabin, a class of car, a genre, a sort of dish."),
        "price": Integer("For one unit, and for a room or car one night or day."),
        "stock": Integer("The units that can be booked for one time."),
        "holds": Integer("The people that a room, car or boat takes.", null=True),
        "minutes": Integer("How long a visit lasts.", null=True),
        "starts_at": Timestamp("Local, for something scheduled.", null=True),
        "ends_at": Timestamp("Local to where it ends.", null=True),
        "features": Text("Separated by commas.", default=""),
        "allergens": Text("In a dish, separated by commas.", null=True),
        "min_age": Integer("Of the person who books.", null=True),
        "flexible": Boolean("Free to change or cancel until a day before."),
    },
)
users = Table(
    "users",
    "A customer and their standing needs.",
    {
        "user_id": Id("U"),
        "name": Text(),
        "email": Text(),
        "born_on": Date(),
        "occupation": Text(),
        "city_id": Ref("cities", "Where they live."),
        "home_id": Ref("places"),
        "work_id": Ref("places"),
        "allergy": Text(choices=ALLERGENS, null=True),
        "diet": Text(choices=DIETS, null=True),
        "step_free": Boolean("Needs step-free access."),
        "checked_bag": Boolean("Always flies with a checked bag."),
        "automatic_only": Boolean("Licensed for automatic cars only."),
        "non_swimmer": Boolean("Paddles only with a guide."),
        "joined_on": Date(),
    },
    unique=[["email"]],
)
bookings = Table(
    "bookings",
    "A booking or order in any service, past or to come.",
    {
        "booking_id": Id("B"),
        "user_id": Ref("users"),
        "offer_id": Ref("offers"),
        "quantity": Integer("Units of the offer: seats, rooms, cars, boats or portions."),
        "starts_at": Timestamp("Local."),
        "ends_at": Timestamp("Local to where it ends."),
        "deliver_to": Ref("places", null=True),
        "total": Integer("The price, without fees."),
        "fee": Integer("Charged for changing or cancelling.", default=0),
        "status": Text(choices=["confirmed", "cancelled"], default="confirmed"),
        "booked_at": Timestamp("UTC."),
        "rating": Integer("The user's own, from 1 to 5, given afterwards.", null=True),
    },
)
