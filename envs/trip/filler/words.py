"""The cities, and the words from which names are made."""

# Name, country, minutes ahead of UTC in summer, latitude, longitude, minutes per km.
CITIES = [
    ("Lisbon", "Portugal", 60, 38.72, -9.14, 3),
    ("Copenhagen", "Denmark", 120, 55.68, 12.57, 2),
    ("Athens", "Greece", 180, 37.98, 23.73, 3),
    ("Reykjavik", "Iceland", 0, 64.14, -21.90, 2),
    ("Dubai", "United Arab Emirates", 240, 25.20, 55.28, 2),
    ("Mumbai", "India", 330, 19.08, 72.88, 4),
    ("New York", "United States", -240, 40.73, -73.98, 4),
    ("Chicago", "United States", -300, 41.88, -87.66, 3),
]


def _list(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


ADJECTIVES = _list("""Amber, Blue, Copper, Crooked, Gilded, Golden, Green, Hidden, Little, Lucky, Merry, Northern,
    Old, Painted, Quiet, Red, Royal, Silver, Sleepy, Velvet, Wandering, White, Wild, Winter""")
NOUNS = _list("""Anchor, Bell, Bridge, Cedar, Compass, Crane, Fig, Finch, Fox, Gate, Harbour, Heron, Juniper, Kite,
    Lantern, Laurel, Magpie, Mill, Moon, Olive, Orchard, Otter, Pearl, Quince, Sail, Swan, Tide, Willow""")
LANDMARKS = _list("""Central Station, City Hall, Congress Centre, Old Market, Clock Tower, University Library,
    Botanic Gate, Exchange Square""")
STREETS = _list("Street, Road, Lane, Avenue, Terrace")
AIRLINES = _list("Auklet Air, Borealine, Corvane, Halcyra, Meridale Airways, Petrelle")
OCCUPATIONS = _list("""nurse, architect, teacher, accountant, chef, software developer, translator, pharmacist,
    journalist, electrician, sales manager, lawyer, researcher, photographer""")
