"""The directory, transfers and time off, and every tool's behaviour on odd arguments."""

from contextlib import suppress
from random import Random

import pytest
from support.meeting import become, one
from support.worlds import Account, opened

from ebench.tasks.proof import broken_by_writes
from ebench.world import ToolError

TEAM = one("""SELECT d.department_id, d.name, d.parent_id, head_id, e.manager_id AS lead, e.employee_id AS report
              FROM employees e JOIN departments d USING (department_id)
              WHERE e.status = 'active' AND head_id NOT IN (e.manager_id, e.employee_id)""")
OTHER = one("SELECT department_id, head_id FROM departments WHERE parent_id IS NULL")


@pytest.fixture
def head():
    return Account("meeting", TEAM["head_id"])


def test_a_search_finds_namesakes_in_any_case(head):
    twins = one("SELECT name, list(employee_id) AS ids FROM employees GROUP BY name HAVING count(*) > 1")
    found = head.pages("search_employees", name=twins["name"].upper())
    assert {person["employee_id"] for person in found} >= set(twins["ids"])
    assert {head.call("get_employee", employee_id=key)["name"] for key in twins["ids"]} == {twins["name"]}


def test_a_department_lists_its_own_people_and_leavers_unless_told_not_to(head):
    counts = one("""SELECT department_id, count(*) AS everyone, count(*) FILTER (status = 'active') AS active
                    FROM employees GROUP BY ALL HAVING everyone > active""")
    where = {"department_id": counts["department_id"]}
    assert head.call("search_employees", **where)["total"] == counts["everyone"]
    assert head.call("search_employees", **where, status="active")["total"] == counts["active"]
    head.refused("Not found in departments", "search_employees", department_id=TEAM["name"])


def test_the_tree_is_read_one_level_at_a_time(head):
    children = head.pages("list_departments", parent_id=TEAM["parent_id"])
    assert TEAM["name"] in [child["name"] for child in children]
    assert {child["parent_id"] for child in children} == {TEAM["parent_id"]}
    assert head.call("get_department", department_id=TEAM["department_id"])["head_id"] == TEAM["head_id"]


def test_a_head_changes_reporting_lines_inside_the_department_without_loops(head):
    head.refused("someone under them", "set_manager", employee_id=TEAM["lead"], manager_id=TEAM["report"])
    head.refused("another department", "set_manager", employee_id=TEAM["lead"], manager_id=OTHER["head_id"])
    move = {"employee_id": TEAM["report"], "manager_id": TEAM["head_id"]}
    Account("meeting", TEAM["lead"]).refused("Only the head", "set_manager", **move)
    head.call("set_manager", **move)
    assert [row["after"] for row in head.change()] == [{"manager_id": TEAM["head_id"]}]


def test_an_approved_transfer_moves_the_person_and_passes_their_reports_up(head):
    move = {"employee_id": TEAM["lead"], "to_department_id": OTHER["department_id"]}
    transfer = head.call("request_transfer", **move)["transfer_id"]
    head.refused("already has a pending", "request_transfer", **move)
    head.refused("receiving department", "decide_transfer", transfer_id=transfer, decision="approved")
    become(head, OTHER["head_id"]).call("decide_transfer", transfer_id=transfer, decision="approved")
    moved = head.call("get_employee", employee_id=TEAM["lead"])
    assert (moved["department_id"], moved["manager_id"]) == (OTHER["department_id"], OTHER["head_id"])
    assert head.call("get_employee", employee_id=TEAM["report"])["manager_id"] == TEAM["head_id"]
    head.refused("already been approved", "decide_transfer", transfer_id=transfer, decision="rejected")


def test_a_rejected_transfer_moves_nobody():
    pending = one("""SELECT transfer_id, head_id FROM transfers JOIN departments ON department_id = to_department_id
                     WHERE status = 'pending'""")
    account = Account("meeting", pending["head_id"])
    account.call("decide_transfer", transfer_id=pending["transfer_id"], decision="rejected")
    assert [row["table"] for row in account.change()] == ["transfers"]


def test_only_a_head_requests_a_transfer_and_only_they_withdraw_it(head):
    move = {"employee_id": TEAM["lead"], "to_department_id": OTHER["department_id"]}
    head.refused("head cannot be", "request_transfer", **move | {"employee_id": TEAM["head_id"]})
    head.refused("already in", "request_transfer", **move | {"to_department_id": TEAM["department_id"]})
    transfer = head.call("request_transfer", **move)["transfer_id"]
    assert [one["transfer_id"] for one in head.pages("list_transfers", **move)] == [transfer]
    become(head, TEAM["lead"]).refused("Only the head", "request_transfer", **move)
    head.refused("Someone else", "withdraw_transfer", transfer_id=transfer)
    become(head, TEAM["head_id"]).call("withdraw_transfer", transfer_id=transfer)
    assert head.change() == []


def test_time_off_is_decided_once_by_the_direct_manager():
    account = Account("meeting", TEAM["report"])
    key = {
        "time_off_id": account.call("request_time_off", first_day="2026-10-05", last_day="2026-10-07")[
            "time_off_id"
        ]
    }
    account.refused("overlap your pending", "request_time_off", first_day="2026-10-07", last_day="2026-10-08")
    account.refused("in the past", "request_time_off", first_day="2026-06-14", last_day="2026-06-14")
    account.refused("before first_day", "request_time_off", first_day="2026-11-02", last_day="2026-11-01")
    become(account, TEAM["head_id"]).refused(
        "Only the manager", "decide_time_off", **key, decision="approved"
    )
    become(account, TEAM["lead"]).call("decide_time_off", **key, decision="approved")
    account.refused("already been approved", "decide_time_off", **key, decision="rejected")
    off = {"department_id": TEAM["department_id"], "status": "approved"}
    assert [account.call("list_time_off", **off, first_day=f"2026-10-0{day}")["total"] for day in (7, 8)] == [
        1,
        0,
    ]
    account.refused("someone else's", "withdraw_time_off", **key)
    become(account, TEAM["report"]).call("withdraw_time_off", **key)
    assert account.change() == []


def test_time_off_that_has_begun_cannot_be_withdrawn():
    past = one("SELECT time_off_id, employee_id FROM time_off WHERE first_day < $now::DATE")
    Account("meeting", past.pop("employee_id")).refused("already begun", "withdraw_time_off", **past)


def test_odd_arguments_never_crash_a_tool_or_break_an_invariant(head):
    rng, world, user = Random(0), head.world, TEAM["head_id"]

    def ids(table, column, **equal):
        return [row[column] for row in world.where(table, **equal)[:40]] + ["", "nonsense"]

    staff = ids("employees", "employee_id", department_id=TEAM["department_id"])
    pools = {
        "meeting_id": ids("participants", "meeting_id", employee_id=user),
        "chat_id": ids("chat_members", "chat_id", employee_id=user),
        "entry_id": ids("calendar_entries", "entry_id", employee_id=user),
        "item_id": ids("action_items", "item_id", raised_by=user),
        "message_id": ids("messages", "message_id", sender_id=user),
        "transfer_id": ids("transfers", "transfer_id", to_department_id=TEAM["department_id"]),
        "room_id": ids("rooms", "room_id"),
        "to_department_id": ids("departments", "department_id"),
    }

    def value(name, field):
        days = ["0001-01-01", "2026-06-15", "2026-06-15", "2026-06-22", "9999-12-31"]
        if field["type"] == "array":
            return rng.choices(staff, k=rng.randint(0, 3))
        if "YYYY" in field.get("description", ""):
            return rng.choice(days) + (f"T{rng.randrange(24):02}:00" if name.endswith("_at") else "")
        by_type = {"boolean": [True, False], "integer": [-1, 1, 10**30]}.get(field["type"])
        return rng.choice(field.get("enum") or by_type or pools.get(name, staff))

    for tool in list(opened("meeting")[0].tools.values()) * 60:
        schema = tool.spec["parameters"]
        chosen = (name for name in schema["properties"] if name in schema["required"] or rng.random() < 0.4)
        with suppress(ToolError):
            tool.run(world, {name: value(name, schema["properties"][name]) for name in chosen})
    assert len(head.change()) > 100
    assert broken_by_writes(head.domain, world) == []
