"""Meetings, invitations, rooms and calendars."""

from datetime import timedelta

import pytest
from support.meeting import become, one, people
from support.worlds import Account

# After the last meeting and closure in the world, so every room and calendar is free.
DAY = {"first_day": "2026-09-01", "last_day": "2026-09-01"}


def at(start, end):
    return {"starts_at": f"2026-09-01T{start}", "ends_at": f"2026-09-01T{end}"}


def room(seats):
    return one("SELECT room_id FROM rooms WHERE seats = $seats", seats=seats)["room_id"]


def calendar(account, person):
    return account.pages("list_calendar", employee_id=person, **DAY)


ME, ANN, BOB, CAT, DAN = people(5)


@pytest.fixture
def me():
    return Account("meeting", ME)


@pytest.fixture
def meeting(me):
    made = me.call(
        "create_meeting",
        title="Plan",
        required_ids=[ANN, ANN, ME],
        optional_ids=[BOB],
        **at("10:00", "11:00"),
    )
    return {"meeting_id": made["meeting_id"]}


def test_a_new_meeting_reaches_every_calendar_once_and_shows_others_only_its_time(me, meeting):
    places = [
        (one["employee_id"], one["role"], one["response"]) for one in me.pages("list_participants", **meeting)
    ]
    assert places == [
        (ME, "organiser", "accepted"),
        (ANN, "required", "pending"),
        (BOB, "optional", "pending"),
    ]
    assert calendar(me, ANN) == [{"kind": "meeting", **at("10:00:00", "11:00:00")}]
    assert [entry["title"] for entry in me.pages("list_calendar", **DAY)] == ["Plan"]


@pytest.mark.parametrize(
    ("message", "arguments"),
    [
        ("after starts_at", at("10:00", "10:00")),
        ("same day", {"ends_at": "2026-09-02T11:00"}),
        ("in the past", {"starts_at": "2026-06-15T07:00", "ends_at": "2026-06-15T09:00"}),
        ("cannot be empty", {"title": " "}),
        ("longer than", {"title": "x" * 2001}),
        ("has left", {"required_ids": [ANN, *people(1, "left")]}),
        ("already a participant", {"required_ids": [ANN], "optional_ids": [ANN]}),
        ("at most 100", {"required_ids": people(102)}),
    ],
)
def test_a_bad_meeting_is_refused_whole(me, message, arguments):
    me.refused(message, "create_meeting", **{"title": "Plan", **at("10:00", "11:00"), **arguments})


def test_meetings_are_listed_by_role_status_and_inclusive_days():
    busy = one("""SELECT -count(*), organiser_id, starts_at::DATE AS day, list(meeting_id ORDER BY starts_at) AS ids
                  FROM meetings WHERE status = 'held' GROUP BY ALL""")
    account = Account("meeting", busy["organiser_id"])
    listed = account.pages(
        "list_meetings", my_role="organiser", status="held", first_day=busy["day"], last_day=busy["day"]
    )
    assert [meeting["meeting_id"] for meeting in listed] == busy["ids"]
    account.refused("before first_day", "list_meetings", first_day="2026-06-02", last_day="2026-06-01")
    account.refused("was held", "cancel_meeting", meeting_id=busy["ids"][0])


@pytest.mark.parametrize("tool", ["get_meeting", "list_participants", "list_meeting_notes"])
def test_outsiders_cannot_read_a_meeting(me, meeting, tool):
    become(me, CAT).refused("not a participant", tool, **meeting)


def test_only_the_organiser_changes_a_meeting(me, meeting):
    become(me, ANN)
    for tool, arguments in {
        "update_meeting": {"title": "Mine"},
        "reschedule_meeting": at("12:00", "13:00"),
        "cancel_meeting": {},
        "hand_over_meeting": {"employee_id": ANN},
        "invite_participants": {"employee_ids": [CAT]},
        "remove_participant": {"employee_id": BOB},
        "set_participant_role": {"employee_id": BOB, "role": "required"},
        "book_room": {"room_id": room(4)},
        "release_room": {},
    }.items():
        me.refused("Only the organiser", tool, **meeting, **arguments)


def test_a_new_title_reaches_calendars_and_keeps_the_agenda(me, meeting):
    me.call("update_meeting", **meeting, agenda="Budget")
    me.call("update_meeting", **meeting, title="Replan")
    assert me.call("get_meeting", **meeting)["agenda"] == "Budget"
    assert calendar(become(me, ANN), ANN)[0]["title"] == "Replan"


def test_declining_takes_a_meeting_off_the_calendar_and_accepting_puts_it_back(me, meeting):
    me.refused("You organise", "respond_to_meeting", **meeting, response="declined")
    become(me, ANN).call("respond_to_meeting", **meeting, response="declined")
    assert calendar(me, ANN) == []
    me.call("respond_to_meeting", **meeting, response="accepted")
    assert len(calendar(me, ANN)) == 1


def test_inviting_then_removing_is_no_change():
    old = one(
        "SELECT meeting_id, organiser_id FROM meetings WHERE status = 'scheduled' AND title LIKE '%huddle'"
    )
    account, meeting = Account("meeting", old["organiser_id"]), {"meeting_id": old["meeting_id"]}
    account.call("invite_participants", **meeting, employee_ids=[ME])
    assert {row["table"] for row in account.change()} == {"participants", "calendar_entries"}
    account.refused("already a participant", "invite_participants", **meeting, employee_ids=[ANN, ME])
    account.refused("not an invitee", "remove_participant", **meeting, employee_id=old["organiser_id"])
    account.call("remove_participant", **meeting, employee_id=ME)
    assert account.change() == []


def test_a_change_of_role_keeps_the_response(me, meeting):
    become(me, ANN).call("respond_to_meeting", **meeting, response="tentative")
    become(me, ME).call("set_participant_role", **meeting, employee_id=ANN, role="optional")
    ann = me.pages("list_participants", **meeting)[1]
    assert (ann["role"], ann["response"]) == ("optional", "tentative")


def test_a_meeting_is_handed_only_to_someone_who_accepted(me, meeting):
    me.refused("who has accepted", "hand_over_meeting", **meeting, employee_id=ANN)
    me.refused("who has accepted", "hand_over_meeting", **meeting, employee_id=ME)
    become(me, ANN).call("respond_to_meeting", **meeting, response="accepted")
    become(me, ME).call("hand_over_meeting", **meeting, employee_id=ANN)
    after = me.call("get_meeting", **meeting)
    assert (after["organiser_id"], after["my_role"], after["my_response"]) == (ANN, "required", "accepted")


def test_cancelling_frees_the_room_and_calendars_for_good(me, meeting):
    me.call("book_room", **meeting, room_id=room(3))
    me.call("cancel_meeting", **meeting)
    assert me.pages("list_bookings", **DAY) == calendar(me, ANN) == []
    assert len(me.pages("list_participants", **meeting)) == 3
    become(me, ANN).refused("was cancelled", "respond_to_meeting", **meeting, response="accepted")


def test_a_room_needs_a_seat_for_everyone_who_has_not_declined(me, meeting):
    me.call("invite_participants", **meeting, employee_ids=[CAT])
    me.refused("seats 3, and 4", "book_room", **meeting, room_id=room(3))
    become(me, CAT).call("respond_to_meeting", **meeting, response="declined")
    assert become(me, ME).call("book_room", **meeting, room_id=room(3))["room_id"] == room(3)


def test_a_room_takes_meetings_back_to_back_but_never_overlapping(me, meeting):
    me.call("book_room", **meeting, room_id=room(4))
    later = {"meeting_id": me.call("create_meeting", title="Next", **at("10:59", "12:00"))["meeting_id"]}
    me.refused("booked from 10:00 to 11:00", "book_room", **later, room_id=room(4))
    me.call("reschedule_meeting", **later, **at("11:00", "12:00"))
    me.call("book_room", **later, room_id=room(4))
    me.refused("booked from 11:00", "reschedule_meeting", **meeting, **at("10:30", "11:30"))
    me.call("reschedule_meeting", **meeting, **at("09:30", "10:30"))
    starts = [booking["starts_at"][11:16] for booking in me.pages("list_bookings", room_id=room(4), **DAY)]
    assert starts == ["09:30", "11:00"]


def test_replacing_a_room_equals_releasing_and_booking(me, meeting):
    me.refused("has no room", "release_room", **meeting)
    me.call("book_room", **meeting, room_id=room(4))
    me.call("book_room", **meeting, room_id=room(5))
    replaced = me.change()
    me.call("release_room", **meeting)
    assert me.call("get_meeting", **meeting)["room_id"] is None
    me.call("book_room", **meeting, room_id=room(5))
    assert me.change() == replaced


def test_a_closure_includes_its_last_day(me):
    closure = one("FROM room_closures JOIN rooms USING (room_id)")
    last = closure["last_day"]
    for day, listed in ((last, True), (last + timedelta(1), False)):
        found = me.pages("list_room_closures", building_id=closure["building_id"], first_day=day)
        assert (closure["closure_id"] in [one["closure_id"] for one in found]) == listed
    made = me.call("create_meeting", title="Late", starts_at=f"{last}T20:00", ends_at=f"{last}T21:00")
    me.refused("is closed", "book_room", meeting_id=made["meeting_id"], room_id=closure["room_id"])


def test_a_meeting_in_a_closed_room_can_still_be_shortened():
    stuck = one("""SELECT meeting_id, organiser_id, m.starts_at, m.ends_at FROM meetings m
                   JOIN bookings USING (meeting_id)
                   JOIN room_closures USING (room_id) WHERE m.starts_at::DATE BETWEEN first_day AND last_day""")
    account, minute = Account("meeting", stuck.pop("organiser_id")), timedelta(minutes=1)
    account.refused("is closed", "reschedule_meeting", **stuck | {"ends_at": stuck["ends_at"] + minute})
    account.call("reschedule_meeting", **stuck | {"ends_at": stuck["ends_at"] - minute})
    assert {row["table"] for row in account.change()} == {"meetings", "bookings", "calendar_entries"}


def test_the_buildings_rooms_add_up_to_all_rooms(me):
    counts = [
        me.call("list_rooms", building_id=site["building_id"])["total"] for site in me.pages("list_buildings")
    ]
    assert sum(counts) == one("SELECT count(*) AS n FROM rooms")["n"] > max(counts)
    me.refused("Not found in buildings", "list_rooms", building_id="Harbour House")
    me.refused("Not found in rooms", "list_bookings", room_id="Cedar", **DAY)


def test_only_your_own_blocks_can_be_deleted(me, meeting):
    me.refused("after starts_at", "add_calendar_block", title="Gym", **at("13:00", "12:00"))
    block = me.call("add_calendar_block", title="Gym", kind="personal", **at("12:00", "13:00"))["entry_id"]
    me.refused("is a meeting", "delete_calendar_block", entry_id=calendar(me, ME)[0]["entry_id"])
    become(me, DAN).refused("someone else's", "delete_calendar_block", entry_id=block)
    become(me, ME).call("delete_calendar_block", entry_id=block)
    assert [entry["kind"] for entry in calendar(me, ME)] == ["meeting"]


def test_participants_write_notes_and_only_the_author_deletes_one(me, meeting):
    note = me.call("add_meeting_note", **meeting, text="Bring the budget.")["note_id"]
    become(me, CAT).refused("not a participant", "add_meeting_note", **meeting, text="Hello")
    assert [one["text"] for one in become(me, ANN).pages("list_meeting_notes", **meeting)] == [
        "Bring the budget."
    ]
    me.refused("Someone else wrote", "delete_meeting_note", note_id=note)
    become(me, ME).call("delete_meeting_note", note_id=note)
    assert me.pages("list_meeting_notes", **meeting) == []


def test_an_assignee_can_change_only_the_status_of_an_action_item(me, meeting):
    item = {**meeting, "title": "Draft it", "assignee_id": ANN, "due_on": "2026-06-15"}
    me.refused("in the past", "create_action_item", **item | {"due_on": "2026-06-14"})
    me.refused("has left", "create_action_item", **item | {"assignee_id": people(1, "left")[0]})
    key = me.call("create_action_item", **item)["item_id"]
    become(me, CAT).refused("not a participant", "create_action_item", **item)
    me.refused("neither raised", "update_action_item", item_id=key, status="done")
    become(me, ANN).refused("only its status", "update_action_item", item_id=key, priority="low")
    me.call("update_action_item", item_id=key, status="done")
    assert [one["status"] for one in me.pages("list_action_items", **meeting)] == ["done"]


def test_an_overdue_item_can_be_reassigned_with_its_old_due_date():
    item = one(
        "SELECT item_id, raised_by, due_on FROM action_items WHERE due_on < $now::DATE AND assignee_id != $me",
        me=ME,
    )
    account = Account("meeting", item.pop("raised_by"))
    account.call("update_action_item", **item, assignee_id=ME)
    assert [row["after"] for row in account.change()] == [{"assignee_id": ME}]
