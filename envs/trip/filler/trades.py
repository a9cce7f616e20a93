"""What the businesses of each service are like, and what they sell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..schema import DIETS


class Line(NamedTuple):
    """A sort of offer, with its usual price."""

    kind: str
    names: Sequence[str]
    price: int
    holds: int | None = None
    minutes: Sequence[int] = ()


@dataclass(frozen=True)
class Trade:
    endings: dict[str, str]
    """Each category, with the last word of its businesses' names."""
    features: Sequence[str]
    opens: Sequence[float]
    closes: Sequence[float]
    """Hours of the day. For something scheduled, `opens` holds its starting times."""
    lines: Sequence[Line]
    offer_features: Sequence[str] = ()
    stock: Sequence[int] = (1, 2, 3, 4, 6, 8, 12, 20, 30)
    count: int = 24


TRADES = {
    "hotels": Trade(
        {"business": "Hotel", "boutique": "House", "resort": "Resort"},
        ["step-free", "pool", "gym", "parking", "spa"],
        [0, 0, 7, 8, 13],
        [18, 20, 22, 24, 24],
        [
            Line("double", ["Double room", "Queen room"], 95, 2),
            Line("triple", ["Triple room"], 125, 3),
            Line("family", ["Family room", "Family suite"], 160, 4),
        ],
        ["breakfast", "balcony"],
        (1, 1, 2, 3, 5),
    ),
    "cars": Trade(
        {"national chain": "Car Hire", "independent": "Motors"},
        ["roadside help", "free second driver"],
        [6, 7, 8, 9, 10],
        [17, 18, 20, 22, 23],
        [
            Line("compact", ["City hatchback", "Small saloon"], 38, 4),
            Line("estate", ["Estate", "Crossover"], 55, 5),
            Line("van", ["People carrier"], 80, 7),
        ],
        ["automatic", "unlimited mileage", "child seat"],
        (1, 1, 2, 3),
    ),
    "attractions": Trade(
        {"museum": "Museum", "gallery": "Gallery", "garden": "Gardens"},
        ["step-free", "audio guide", "cloakroom", "gift shop"],
        [8, 9, 9, 10, 11],
        [15, 16, 17, 18, 20],
        [
            Line("entry", ["General entry"], 18, None, [60, 90, 120]),
            Line("tour", ["Tour"], 30, None, [90, 120]),
        ],
    ),
    "restaurants": Trade(
        {"Italian": "Trattoria", "Japanese": "Kitchen", "Lebanese": "Grill"},
        ["step-free", *DIETS, "live music", "sea view"],
        [11, 12, 12, 17, 18],
        [21, 22, 22.5, 23, 24],
        [
            Line("indoor", ["Dining room, set menu"], 42, None, [90, 120]),
            Line("outdoor", ["Terrace, set menu"], 48, None, [90, 120]),
        ],
    ),
    "cafes": Trade(
        {"roastery": "Roasters", "tea room": "Tea Room", "bakery": "Bakery"},
        ["step-free", *DIETS, "wifi", "quiet room"],
        [7, 7, 8, 9, 10],
        [14, 15, 17, 18, 19],
        [
            Line("indoor", ["Table inside, with a drink and a bite"], 16, None, [45, 60]),
            Line("outdoor", ["Table outside, with a drink and a bite"], 18, None, [45, 60]),
        ],
    ),
    "bars": Trade(
        {"cocktail bar": "Lounge", "wine bar": "Cellar", "pub": "Tavern"},
        ["step-free", "live music", "rooftop", "alcohol-free list"],
        [16, 17, 18, 20],
        [22, 23, 24, 25, 26],
        [
            Line("counter", ["Counter seat, with two drinks"], 24, None, [60, 90]),
            Line("booth", ["Booth, with two drinks"], 32, None, [90, 120]),
        ],
    ),
    "desserts": Trade(
        {"patisserie": "Patisserie", "sweet shop": "Sweets"},
        ["gift wrapping", "parking"],
        [8, 9, 10, 12],
        [16, 17, 19, 21],
        [
            Line("cake", ["Lemon cake", "Chocolate cake", "Honey cake", "Carrot cake"], 22),
            Line("tart", ["Plum tart", "Custard tart", "Fig tart"], 16),
            Line("pudding", ["Rice pudding", "Mango pudding", "Bread pudding"], 12),
        ],
        ["low sugar", "gluten-free"],
    ),
    "cruises": Trade(
        {"harbour": "Pier", "marina": "Quay"},
        ["step-free", "parking"],
        [10, 11, 12, 13, 14, 14.5, 15, 16, 17],
        [],
        [
            Line("sightseeing", ["Skyline loop", "Old port tour", "Bridges cruise"], 35, None, [60, 90, 120]),
            Line("wildlife", ["Seabird watch", "Dolphin watch"], 55, None, [90, 120, 180]),
        ],
        ["commentary", "covered deck"],
        count=8,
    ),
    "kayaks": Trade(
        {"sea": "Sea Kayaks", "sheltered water": "Paddle Club"},
        ["lockers", "showers"],
        [7, 8, 9, 10],
        [14, 16, 17, 19],
        [
            Line("single", ["Single kayak"], 28, 1, [60, 90, 120]),
            Line("tandem", ["Tandem kayak"], 44, 2, [60, 90, 120]),
        ],
        ["guided", "wetsuits"],
        (1, 2, 3, 4, 6),
    ),
    "shows": Trade(
        {"theatre": "Theatre", "concert hall": "Hall"},
        ["step-free", "hearing loop"],
        [17, 18, 18.5, 19, 19.5, 20, 20.5, 21],
        [],
        [
            Line("comedy", ["Second Thoughts", "The Spare Key", "Mind the Step"], 36, None, [75, 90, 120]),
            Line("jazz", ["Brass at Dusk", "Slow Ferry Trio", "Blue Hour Quintet"], 48, None, [90, 120, 150]),
        ],
        ["reserved seats", "interval drink"],
        count=8,
    ),
    "delivery": Trade(
        {"takeaway": "Express", "home cooking": "Canteen"},
        ["contactless", "plastic-free packaging"],
        [10, 11, 12, 17],
        [21, 22, 23, 25],
        [
            Line("curry", ["Green curry", "Korma", "Madras curry"], 17),
            Line("noodles", ["Fried noodles", "Ramen", "Glass noodles"], 15),
            Line("pizza", ["Garden pizza", "Stone-baked pizza", "Calzone"], 16),
        ],
        [*DIETS, "spicy"],
    ),
}
