from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.commands import LIBRARY_TASKS
from support.worlds import Account, opened

from ebench.grading import change_hash, mismatch, same_change
from ebench.world import Id, Number, Ref, Table, Text
from ebench.world.schema import Schema

NODES = Schema(
    [
        Table(
            "nodes",
            "",
            {"id": Id("N"), "label": Text(null=True), "size": Number(), "next": Ref("nodes", null=True)},
        )
    ]
)
LIBRARY = opened("library")[0].schema


def node(key, label="a", next=None, size=1):
    return {
        "table": "nodes",
        "op": "insert",
        "key": {"id": key},
        "after": {"label": label, "size": size, "next": next},
    }


def graph(shape, names):
    return [node(names[i], label, None if to is None else names[to]) for i, (label, to) in enumerate(shape)]


def shapes(size):
    return st.lists(
        st.tuples(st.sampled_from("aab"), st.none() | st.integers(0, size - 1)), min_size=size, max_size=size
    )


@given(shapes(6), st.permutations("uvwxyz"), st.randoms())
def test_generated_ids_and_row_order_never_change_a_verdict(shape, names, rng):
    one, other = graph(shape, "uvwxyz"), graph(shape, names)
    rng.shuffle(other)
    assert same_change(NODES, one, other) and not mismatch(NODES, one, other)
    assert change_hash(NODES, one) == change_hash(NODES, other)


@given(shapes(4), st.integers(0, 3), st.none() | st.integers(0, 3))
def test_the_verdict_is_that_of_trying_every_pairing(shape, index, to):
    rewired = [(label, to if i == index else old) for i, (label, old) in enumerate(shape)]
    one, other = graph(shape, "wxyz"), graph(rewired, "wxyz")
    paired = any(
        sorted(map(str, graph(rewired, names))) == sorted(map(str, one)) for names in permutations("wxyz")
    )
    assert same_change(NODES, one, other) == paired == (not mismatch(NODES, one, other))


def test_rows_that_only_look_alike_locally_are_told_apart():
    ring = graph([("a", (i + 1) % 6) for i in range(6)], "uvwxyz")
    triangles = graph([("a", to) for to in (1, 2, 0, 4, 5, 3)], "uvwxyz")
    assert not same_change(NODES, ring, triangles) and mismatch(NODES, ring, triangles)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (node("x", size=25), node("y", size=25.0), True),
        (node("x", label=None), node("x", label=""), False),
        (node("x", label="25"), node("x", label=25), False),
        (node("x", label="Mix"), node("x", label="mix"), False),
        (node("x", next="N000001"), node("x", next="x"), False),
    ],
)
def test_values_compare_by_type(one, other, same):
    assert same_change(NODES, [one], [other]) == same
    assert (change_hash(NODES, [one]) == change_hash(NODES, [other])) == same


def write(user, lists, rng, *, decoys=0):
    """Makes the lists, adding their books in a random order."""
    me = Account("library", user)
    run = lambda tool, **arguments: me.domain.tools[tool].run(me.world, arguments)  # noqa: E731
    for _ in range(decoys):
        run("delete_list", list_id=run("create_list", name="scratch")["list_id"])
    lists = rng.sample(lists, len(lists))
    entries = [(run("create_list", name=name)["list_id"], books) for name, books in lists]
    entries = [(made, book) for made, books in entries for book in books]
    for made, book in rng.sample(entries, len(entries)):
        run("add_to_list", list_id=made, book_id=f"B{book:06}")
    return me.change()


LISTS = st.lists(st.tuples(st.sampled_from(["A", "B"]), st.sets(st.integers(1, 4))), min_size=1, max_size=4)


@given(LISTS, LISTS, st.randoms(), st.integers(0, 3))
def test_tool_calls_in_any_order_pass_exactly_when_they_make_the_same_lists(wanted, made, rng, decoys):
    expected = write("M000001", wanted, rng)
    assert not mismatch(LIBRARY, expected, write("M000001", wanted, rng, decoys=decoys))
    alike = sorted((name, sorted(books)) for name, books in wanted) == sorted((n, sorted(b)) for n, b in made)
    assert (not mismatch(LIBRARY, expected, write("M000001", made, rng))) == alike


@given(st.randoms())
def test_a_mismatch_blames_only_the_rows_that_differ(rng):
    expected = write("M000001", [("A", {1, 2, 3}), ("B", {4, 5})], rng)
    found = mismatch(LIBRARY, expected, write("M000001", [("a", {1, 2, 3}), ("B", {4})], rng, decoys=1))
    assert [row["after"]["book_id"] for row in found.missing] == ["B000005"]
    assert [(row["actual"]["after"]["name"], row["columns"]) for row in found.wrong] == [("a", ["name"])]
    assert found.unexpected == []


def test_an_open_field_takes_any_value_but_an_extra_write_to_it_still_fails():
    task = next(task for task in LIBRARY_TASKS if task.open_fields == ["lists.note"])
    noted = [
        row | {"after": row["after"] | {"note": "Hi"}} if row["table"] == "lists" else row
        for row in task.expected
    ]
    assert same_change(LIBRARY, task.expected, noted, task.open_fields)
    assert not same_change(LIBRARY, task.expected, noted)
    overwrite = {"table": "lists", "op": "update", "key": {"list_id": "L000001"}, "after": {"note": "Hi"}}
    assert mismatch(LIBRARY, task.expected, [*noted, overwrite], task.open_fields).unexpected == [overwrite]


@pytest.mark.parametrize(("old_note", "passes"), [(None, True), ("Gift ideas", False)])
def test_free_text_may_be_added_but_not_overwritten(old_note, passes):
    rename = {"table": "lists", "op": "update", "key": {"list_id": "L000001"}, "after": {"name": "New"}}
    noted = rename | {"before": {"note": old_note}, "after": {"name": "New", "note": "Renamed"}}
    assert same_change(LIBRARY, [rename], [noted], ["lists.note"]) == passes
