import pytest
from support.worlds import opened

from ebench.errors import MalformedCall
from ebench.tasks.statements import ANSWER_TOOLS
from ebench.world import World
from ebench.world.change import change_in


def stored(answer):
    world = World(opened("library")[1])
    ANSWER_TOOLS["any"].run(world, {"answer": answer})
    return change_in(world)


@pytest.mark.parametrize(
    ("right", "given", "same"),
    [
        ("1300", 1300, True),
        ("1300", "1,300.0", True),
        ("1300", "1300.", True),
        ("1300", "$1,300.00", True),
        ("1300", '"1300"', True),
        ("1300", "1.300", False),
        ("Ann Lee, Bo Wu", "bo wu, Ann  Lee.", True),
        ("Ann Lee, Bo Wu", "Ann Lee", False),
    ],
)
def test_an_answer_of_any_type_is_compared_by_value(right, given, same):
    assert (stored(right) == stored(given)) == same


@pytest.mark.parametrize("given", [0, 86400, "86400", -86400])
def test_a_number_is_not_taken_for_a_date(given):
    with pytest.raises(MalformedCall, match="write it as 2026-03-31"):
        ANSWER_TOOLS["date"].run(World(opened("library")[1]), {"answer": given})
