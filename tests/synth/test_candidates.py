"""What is checked of a candidate between the launches."""

from types import SimpleNamespace

import pytest
from support.worlds import Account, opened

from ebench.errors import ToolError
from ebench.synth.generating import Generating, generator_assignments
from ebench.synth.rewriting import leak_of
from ebench.synth.synthesis import balanced
from ebench.world import Invariant

INTENT = {"intent": "Start a list called New.", "found_values": [], "capabilities": ["dependency"]}


def generating():
    return Generating(*opened("library"), generator_assignments(*opened("library"), 1, 0, 9)[0])


def test_a_write_after_the_intent_withdraws_it():
    toolbox = generating()
    toolbox.call("create_list", {"name": "New"})
    toolbox.call("submit_intent", INTENT)
    assert toolbox.drop_reason() is None
    toolbox.call("create_list", {"name": "Another"})
    assert toolbox.drop_reason() == "no usable intent"


def test_a_change_that_breaks_an_invariant_is_dropped(monkeypatch):
    one_each = Invariant("one list each", "SELECT member_id FROM lists GROUP BY ALL HAVING count(*) > 1")
    toolbox = generating()
    monkeypatch.setattr(toolbox.domain, "invariants", [one_each])
    toolbox.call("create_list", {"name": "New"})
    with pytest.raises(ToolError, match="one list each"):
        toolbox.call("submit_intent", INTENT)
    assert toolbox.drop_reason() == "broken invariant"


@pytest.mark.parametrize(
    ("request_text", "leak"),
    [
        ("Add my longest books to Some day.", None),
        ("Add the books that are as long as {0} to Some day.", None),
        ("Add {0} and {1} to my list.", "lists its targets"),
        ("Add B000002 to my list.", "the id B000002"),
        ("Add books like B000077 to my list.", "the id B000077"),
        ("Add my three longest books.", "number of targets"),
        ("Add my books of 450  PAGES.", '"450 pages"'),
        ("Add my books of 1450 pages.", None),
    ],
)
def test_leaks(request_text, leak):
    member = Account("library", "M000001")
    books = member.world.where("books")[:3]
    own = member.call("create_list", name="New")["list_id"]
    for book in books:
        member.call("add_to_list", list_id=own, book_id=book["book_id"])
    text = request_text.format(*(book["title"].lower() for book in books))
    found = leak_of(text, member.world, member.change(), ["450 pages", " "])
    assert found is None if leak is None else leak in found


def test_balancing_keeps_rare_capabilities_and_caps_common_ones():
    needs = [["filtering"]] * 6 + [["filtering", "cascade"], ["boundary"], ["boundary"], ["boundary"]]
    tasks = [SimpleNamespace(id=number, capabilities=own) for number, own in enumerate(needs)]
    assert [task.id for task in balanced(tasks, 2)] == [0, 6, 7, 8]
