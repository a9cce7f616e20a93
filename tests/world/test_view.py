from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.worlds import Account, opened, query

from ebench.errors import MalformedCall, UserError
from ebench.world import Id, Ref, Table, ToolError, World, tool
from ebench.world.change import change_in
from ebench.world.schema import Schema

ME = "M000001"


def loan(returned):
    sql = "FROM loans WHERE member_id = $me AND returned = $returned ORDER BY book_id"
    return query("library", sql, me=ME, returned=returned)[0]


def test_no_episode_sees_anothers_writes_by_key_or_by_sql():
    one, other = Account("library", ME), Account("library", ME)
    before = other.call("list_lists")
    mine = one.call("create_list", name="Mine")
    theirs = other.call("create_list", name="Theirs")
    assert mine["list_id"] == theirs["list_id"]
    assert [item["name"] for item in one.pages("list_lists")] == ["Some day", "Mine"]
    assert [item["name"] for item in other.pages("list_lists")] == ["Some day", "Theirs"]
    assert Account("library", ME).call("list_lists") == before


def test_a_refused_call_undoes_what_it_had_written():
    me = Account("library", ME)
    me.refused("has been returned", "renew_loan", book_id=loan(returned=True)["book_id"])
    assert me.world.column("SELECT credit FROM members WHERE member_id = $user") == [5.0]


def test_a_crash_undoes_its_writes_and_uses_up_no_id():
    @tool(writes=True)
    def crash(world: World) -> None:
        world.insert("lists", member_id=world.user, name="Lost", created_at=world.now)
        raise KeyError

    me = Account("library", ME)
    with pytest.raises(KeyError):
        crash.run(me.world, {})
    assert me.change() == []
    assert me.call("create_list", name="a") == Account("library", ME).call("create_list", name="a")


def test_nothing_can_write_around_the_view():
    @tool(writes=False)
    def sneak(world: World) -> None:
        world.update("members", {"member_id": ME}, credit=99)

    world = Account("library", ME).world
    with pytest.raises(TypeError, match="writes=True"):
        sneak.run(world, {})
    for statement in ("DELETE FROM loans", "SELECT 1; DROP TABLE loans"):
        with pytest.raises(TypeError, match="one SELECT"):
            world.sql(statement)
    with pytest.raises(TypeError, match="read-only"):
        world.get("members", ME)["credit"] = 99


def test_keys_and_foreign_keys_are_enforced():
    me = Account("library", ME)
    mine = me.pages("list_lists")[0]
    me.refused("Already in list_books", "add_to_list", list_id=mine["list_id"], book_id=mine["books"][0])
    me.refused("Not found in books", "add_to_list", list_id=mine["list_id"], book_id="B999999")
    with pytest.raises(ToolError, match="cannot be deleted"), me.world.atomic(writes=True):
        me.world.delete("books", {"book_id": mine["books"][0]})
    me.call("delete_list", list_id=mine["list_id"])
    assert [row["table"] for row in me.change()] == ["lists", *["list_books"] * 3]


def test_an_update_holds_only_the_columns_that_changed():
    me, book = Account("library", ME), loan(returned=False)
    due = me.call("renew_loan", book_id=book["book_id"], days=3)["due_on"]
    assert (date.fromisoformat(due) - book["due_on"]).days == 3
    assert [(row["table"], row["before"], row["after"]) for row in me.change()] == [
        ("members", {"credit": 5.0}, {"credit": 4.9}),
        ("loans", {"due_on": str(book["due_on"])}, {"due_on": due}),
    ]


def test_a_change_that_is_undone_is_no_change():
    me = Account("library", ME)
    me.call("delete_list", list_id=me.call("create_list", name="Oops")["list_id"])
    old = me.pages("list_lists")[0]
    me.call("delete_list", list_id=old["list_id"])
    again = me.call("create_list", name=old["name"])
    for book in old["books"][1:]:
        me.call("add_to_list", list_id=again["list_id"], book_id=book)
    assert [(row["op"], row["before"]["book_id"]) for row in me.change()] == [("delete", old["books"][0])]
    me.call("add_to_list", list_id=again["list_id"], book_id=old["books"][0])
    assert me.change() == []


@given(
    st.lists(
        st.tuples(st.sampled_from(["insert", "update", "delete"]), st.integers(0, 9), st.booleans()),
        max_size=8,
    )
)
def test_lookups_sql_and_the_change_agree_after_any_writes(steps):
    world = World(opened("library")[1], ME)
    state = {row["list_id"]: dict(row) for row in world.where("lists")}
    start = {key: dict(row) for key, row in state.items()}
    for op, number, kept in steps:
        key, member = sorted(state)[number - 9], f"M{number + 1:06}"
        try:
            with world.atomic(writes=True):
                if op == "insert":
                    row = world.insert("lists", member_id=member, name="new", created_at=datetime(2026, 1, 1))
                elif op == "update":
                    row = world.update("lists", state[key], member_id=member)
                else:
                    world.delete("lists", state[key])
                world.sql("FROM lists")
                if not kept:
                    raise ToolError
        except ToolError:
            continue
        if op == "delete":
            del state[key]
        else:
            state[row["list_id"]] = dict(row)
        if len(state) < 10:
            break
    rows = [state[key] for key in sorted(state)]
    assert world.where("lists") == world.sql("FROM lists ORDER BY list_id") == rows
    assert world.where("lists", member_id=ME) == [row for row in rows if row["member_id"] == ME]
    changed = {row["key"]["list_id"] for row in change_in(world) if row["table"] == "lists"}
    assert changed == {key for key in state | start if state.get(key) != start.get(key)}


def test_pages_cover_a_listing_once_and_say_when_more_follows():
    me = Account("library", ME)
    first, items = me.call("list_loans"), me.pages("list_loans")
    assert len(first["items"]) == 10 and first["has_more"]
    assert len({item["book_id"] for item in items}) == len(items) == first["total"]
    assert me.call("list_loans", page=99) == {"items": [], "page": 99, "total": len(items), "has_more": False}


@pytest.mark.parametrize("arguments", [{}, {"book_id": "B1", "dayz": 1}, {"book_id": "B1", "days": "soon"}])
def test_arguments_that_do_not_fit_are_malformed(arguments):
    with pytest.raises(MalformedCall, match="Invalid arguments for renew_loan"):
        Account("library", ME).call("renew_loan", **arguments)


def test_null_means_left_out_and_digits_in_quotes_are_a_number():
    book = loan(returned=False)["book_id"]
    results = [
        Account("library", ME).call("renew_loan", book_id=book, days=days) for days in (None, "14", 14.0)
    ]
    assert results == [Account("library", ME).call("renew_loan", book_id=book)] * 3


def test_a_cycle_is_cut_at_its_nullable_reference():
    assert [table.name for table in opened("library")[0].schema.order].index("branches") < 2
    hen = Table("hens", "", {"id": Id("H"), "egg": Ref("eggs")})
    egg = Table("eggs", "", {"id": Id("E"), "hen": Ref("hens")})
    with pytest.raises(UserError, match="form a cycle"):
        Schema([hen, egg])
