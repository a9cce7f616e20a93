"""What names and prose are made of."""

from random import Random


def _each(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


ADJECTIVES = _each("""Borrowed, Crooked, Salted, Unlit, Tidal, Threadbare, Overcast, Copper, Sleepless, Inland,
    Folded, Rented, Patient, Brackish, Leftover, Northbound, Mossy, Tin, Amber, Drowsy, Uphill, Secondhand,
    Chalk, Humming, Frosted, Lopsided, Marble, Wayward, Linen, Dented, Evening, Thawing, Gravel, Unsent""")
NOUNS = _each("""Lantern, Orchard, Ferry, Postcard, Stairwell, Heron, Turnstile, Almanac, Harbour, Kettle, Antenna,
    Meadow, Awning, Compass, Overpass, Thimble, Greenhouse, Timetable, Magpie, Balcony, Satchel, Reservoir,
    Carousel, Doorbell, Glacier, Matchbook, Pylon, Courtyard, Raincoat, Sundial, Tramline, Windmill, Attic""")
VERBS = _each("Mind, Paint, Carry, Follow, Mend, Count, Leave, Wake, Circle, Outrun, Sell, Forgive, Live by")
COUNTRIES = _each("Australia, Brazil, Canada, France, Germany, Ireland, Japan, Nigeria, Sweden, UK, USA")
PLAYLISTS = _each("""Road Trip, Sunday Morning, Deep Focus, Kitchen Dancing, Rainy Days, Gym, Commute, Dinner Party,
    Wind Down, Summer Porch, Old Flames, Long Run, Study Hall, House Move, Campfire, Friday Night, Slow Coffee,
    Night Bus, Allotment, Wedding Ideas, Cleaning Day, Beach Bag, Office Safe, Winter Walks""")
DESCRIPTIONS = _each("""Work in progress., Best on shuffle., Add whatever fits., For the long way home.,
    Started as a joke and got out of hand., Nothing too loud please., Needs a tidy some day.""")
BIOS = _each("""Mostly here for the B-sides., Plays bass badly., Headphones on since breakfast., Send me anything slow.,
    Collects ticket stubs., Night shift listener., Will defend any key change., Albums front to back or not at all.""")
NOTES = _each("""Made me think of you., Wait for the second chorus., Heard this in a cafe today., Trust me on this one.,
    For your commute., This is the one I was humming., Not my usual thing but wow., Play it loud.""")
REVIEWS = {
    1: _each("Gave up halfway., Not for me at all., Sounds unfinished."),
    2: _each("One good track and a lot of filler., The mix buries the vocals., Expected more."),
    3: _each("Fine in the background., Strong start but it drifts., Might grow on me."),
    4: _each("Better with each listen., Only one track I skip., Lovely on headphones."),
    5: _each("Not a wasted second., My record of the year., I know every word by now."),
}
REPLIES = _each("""Same here., Could not agree more., Really? I hear the opposite., Try it on good headphones.,
    Came here to say this., The rest of the album is as good., Which part do you mean?, Now I can't unhear it.""")
_PARTS = _each("bass line, bridge, last chorus, intro, drum fill, second verse, harmony, outro, piano part")
_VERDICTS = _each("""gets me every time, is far too short, deserves more credit, goes on a bit, sounds like rain,
    is why I keep coming back, took me ten listens to notice, got me through a long winter, is mixed too low""")


def song_title(rng: Random) -> str:
    adjective, verb, (noun, other) = rng.choice(ADJECTIVES), rng.choice(VERBS), rng.sample(NOUNS, 2)
    shapes = [
        f"{adjective} {noun}",
        f"{verb} the {noun}",
        f"{noun} and {other}",
        f"{verb} My {adjective} {noun}",
    ]
    return rng.choice(shapes)


def album_title(rng: Random) -> str:
    adjective, noun = rng.choice(ADJECTIVES), rng.choice(NOUNS)
    return rng.choice(
        [f"The {adjective} {noun}", f"Notes from the {noun}", f"{adjective} Years", f"{noun} Season"]
    )


def band_name(rng: Random) -> str:
    adjective, noun = rng.choice(ADJECTIVES), rng.choice(NOUNS)
    return rng.choice(
        [
            f"{adjective} {noun} Club",
            f"{noun} Committee",
            f"The {adjective} {noun} Band",
            f"{adjective} {noun}",
        ]
    )


def comment(rng: Random) -> str:
    return f"{rng.choice(['The', 'That', 'Honestly the', 'For me the'])} {rng.choice(_PARTS)} {rng.choice(_VERDICTS)}."
