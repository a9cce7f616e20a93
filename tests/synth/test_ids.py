"""Ids as imported tables have them: plain numbers under any name, and text with no prefix."""

from datetime import datetime

import pytest

from ebench.synth.ids import ShownIds
from ebench.synth.rewriting import leak_of
from ebench.world import Id, Integer, IntegerId, Ref, Table, World
from ebench.world.change import change_in
from ebench.world.frozen import save_world
from ebench.world.replica import Replica
from ebench.world.schema import Schema

ROOM = "3f2a/east wing"
SCHEMA = Schema(
    [
        Table("staff", "", {"staff_num": IntegerId()}),
        Table("rooms", "", {"room": Id("R-")}),
        Table("patients", "", {"pat_num": IntegerId()}),
        Table("visits", "", {"visit_num": IntegerId(), "pat_num": Ref("patients"), "minutes": Integer()}),
    ]
)


@pytest.fixture(scope="module")
def replica(tmp_path_factory):
    world, folder = World(Replica(SCHEMA, datetime(2026, 3, 23))), tmp_path_factory.mktemp("world")
    world.insert("rooms", room=ROOM)
    world.insert("patients", pat_num=30)
    for number in (7, 2026, 10411):
        world.insert("visits", visit_num=number, pat_num=30, minutes=15)
    save_world(world, folder)
    return Replica(SCHEMA, world.now, {name: folder / f"{name}.parquet" for name in SCHEMA.tables})


@pytest.mark.parametrize(
    ("result", "arguments", "missing"),
    [
        ({}, {"visit_num": 7, "minutes": 30, "staff_num": 1, "page": 2}, ["visit_num 7"]),
        ({}, {"visit_nums": ["7"], "patient_id": 30}, ["visit_nums 7", "patient_id 30"]),
        ({"items": [{"visit_num": 7}]}, {"visit_num": 7, "visit_id": "7"}, []),
        (
            {"total": 7, "minutes": 7, "pat_num": 7, "at": "2026-03-23T09:07"},
            {"visit_num": 7},
            ["visit_num 7"],
        ),
        ({"next_visit": 7, "title": "Like #2026"}, {"visit_nums": [7, 2026]}, []),
        ({"minutes_by_visit": {"7": 15}}, {"visit_num": 7}, []),
        ({}, {"where": ROOM}, [ROOM]),
        ({"room": ROOM}, {"where": ROOM}, []),
    ],
)
def test_an_id_must_have_been_shown_as_one(replica, result, arguments, missing):
    shown = ShownIds(replica, "staff", 1)
    shown.add(result)
    assert list(shown.missing_from(arguments)) == missing


@pytest.mark.parametrize(
    ("text", "leak"),
    [
        ("Shorten 10411, please.", "10411"),
        ("Shorten visit 7.", "7"),
        ("Shorten no. 2026 too.", "2026"),
        ("Shorten #7 too.", "#7"),
        ("Shorten my visits of 7 April 2026 to 7 minutes.", None),
        ("Shorten my visits 7.5 minutes, if they cost over 10411.50.", None),
    ],
)
def test_a_number_leaks_where_it_reads_as_an_id(replica, text, leak):
    world = World(replica, 1)
    for visit in world.where("visits"):
        world.update("visits", visit, minutes=7)
    found = leak_of(text, world, change_in(world), [])
    assert found is None if leak is None else f"shows the id {leak}" in found
