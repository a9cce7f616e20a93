from datetime import datetime

from ebench.world import Boolean, Id, Product, Ref, Table, Text

product = Product(version=1, users="people", now=datetime(2026, 6, 15, 10), instructions="A notebook.")

people = Table("people", "Someone with a notebook.", {"person_id": Id("P"), "name": Text()})
notes = Table(
    "notes",
    "A line in a notebook.",
    {"note_id": Id("N"), "person_id": Ref("people"), "text": Text(), "pinned": Boolean(default=False)},
)
