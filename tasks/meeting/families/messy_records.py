"""Requests that meet stale, duplicate or incomplete records. The tools would accept each of them."""

from collections import Counter
from datetime import timedelta
from random import Random
from typing import Any

from ebench.tasks import MessyFamily, Params, Tools, Unfit, pick
from ebench.world import Row, World

from .lookups import employees, members_of, my_meetings, named, period
from .queries import (
    HEADS,
    MY_MEETINGS,
    MY_REPORTS,
    TEAM_HEADS,
    ask,
    chat_named,
    my_department,
    my_team_chat,
    some_period,
)
from .writes import for_each


class EscalateLiveItems(MessyFamily):
    """Some items are still assigned to people who have left, which only the directory shows."""

    mess = "bad_records"
    capabilities = ["filtering"]
    users = HEADS
    wordings = [
        "Set to high priority every open action item that I raised, due from {first_day} through {last_day}, "
        "that isn't high yet. If one's assignee no longer works here, the item is out of date: leave it as it is "
        "and report it.",
        "My open low and normal priority action items (those I raised) that are due from {first_day} through "
        "{last_day} should become high. Any of them still assigned to a former employee is stale, so report that "
        "item and don't touch it.",
        "Take the open action items raised by me with a due date from {first_day} through {last_day} and a "
        "priority below high, and make them high. Should one be held by somebody who has left the company, its "
        "record is stale; report the item instead of changing it.",
    ]
    near_misses = {
        "stale_too": "Changes the stale items as well.",
        "no_report": "Skips them and says nothing.",
    }
    _ITEMS = """FROM action_items a JOIN employees e ON employee_id = assignee_id WHERE raised_by = $user
        AND a.status = 'open' AND priority != 'high' AND due_on BETWEEN $first_day AND $last_day"""

    def sample(self, world: World, rng: Random) -> Params:
        return Params(**some_period(world, rng, 7, 14))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        items = ask(world, f"SELECT item_id, e.status = 'left' {self._ITEMS} ORDER BY 1", p)
        if not 6 <= len(items) <= 14:
            raise Unfit("too few or too many items")
        stale = rng.sample(items, rng.choice([1, 2]))
        for item in (item for item in items if item[1] or item in stale):
            row = world.get("action_items", item[0])
            heir = pick(rng, ask(world, f"SELECT employee_id FROM {MY_REPORTS}"))
            held = world.get("meetings", row["meeting_id"])["starts_at"].date()
            query = "SELECT employee_id FROM employees WHERE hired_on < $held AND $held <= left_on"
            leaver = pick(rng, ask(world, query, held=held))
            world.update("action_items", row, assignee_id=leaver if messy and item in stale else heir)

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        items = ask(
            world, f"SELECT item_id, e.status = 'left' AND $variant != 'stale_too' {self._ITEMS}", p, variant
        )
        reported = [key for key, stale in items if stale and variant != "no_report"]
        return [key for key, stale in items if not stale], reported

    def find(self, tools: Tools, p: Params) -> Any:
        raised = tools.pages("list_action_items", raised_by=tools.user, status="open")
        items = [
            one
            for one in raised
            if one["priority"] != "high" and str(p.first_day) <= one["due_on"] <= str(p.last_day)
        ]
        people = employees(tools, (one["assignee_id"] for one in items))
        stale = {one["item_id"] for one in items if people[one["assignee_id"]]["status"] == "left"}
        return {one["item_id"] for one in items} - stale, stale

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        for_each(tools, "update_action_item", "item_id", targets[0], priority="high")
        tools.report("bad_record", sorted(targets[1]))


class NoteOncePerMeeting(MessyFamily):
    """One meeting was entered twice. In the twin the second is a real repeat, later that day."""

    mess = "bad_records"
    capabilities = ["filtering"]
    users = HEADS
    wordings = [
        'Write the note "{note}" on each upcoming meeting I organise from {first_day} through {last_day}. If two '
        "have the same title and start at the same moment, the one created later is a duplicate: give it no "
        "note, leave it be, and report it.",
        "Every upcoming meeting that I organise from {first_day} through {last_day} needs the meeting note "
        '"{note}" Should any have been entered twice (same title, date and start time), only the copy that was '
        "created first gets it; report the other meeting as a duplicate and don't change it.",
        'For {first_day} through {last_day}, add "{note}" as a note to the upcoming meetings I organise. A '
        "meeting that matches an earlier-created one in title, date and start time is a duplicate record, so do "
        "nothing to it except report it.",
    ]
    near_misses = {
        "duplicate_too": "Writes on both copies.",
        "wrong_copy": "Takes the copy that was created first for the duplicate.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        note = rng.choice(
            ["Please read the papers beforehand.", "We will start on time.", "Bring your figures."]
        )
        return Params(**some_period(world, rng, 4, 8), note=note)

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        meetings = ask(world, f"SELECT meeting_id FROM {MY_MEETINGS}", p)
        if not 6 <= len(meetings) <= 14:
            raise Unfit("too few or too many meetings")
        meeting = world.get("meetings", pick(rng, meetings))
        later = timedelta() if messy else meeting["ends_at"] - meeting["starts_at"]
        span = {name: meeting[name] + later for name in ("starts_at", "ends_at")}
        created = meeting["created_at"] + timedelta(minutes=rng.choice([-40, -15, 15, 40]))
        copy = _copy(world, "meetings", meeting, created_at=created, **span)["meeting_id"]
        for place in world.where("participants", meeting_id=meeting["meeting_id"]):
            world.insert("participants", **{**place, "meeting_id": copy})
        for entry in world.where("calendar_entries", meeting_id=meeting["meeting_id"]):
            _copy(world, "calendar_entries", entry, meeting_id=copy, **span)

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        meetings = ask(
            world,
            f"""SELECT meeting_id, $variant = 'duplicate_too' OR 1 = row_number() OVER (PARTITION BY title, starts_at
                ORDER BY created_at {"DESC" if variant == "wrong_copy" else ""}) FROM {MY_MEETINGS}""",
            p,
            variant,
        )
        return [key for key, real in meetings if real], [key for key, real in meetings if not real]

    def find(self, tools: Tools, p: Params) -> Any:
        slots = {
            key: (one["title"], one["starts_at"]) for key, one in my_meetings(tools, **period(p)).items()
        }
        copies = Counter(slots.values())
        doubled = tools.each(
            "get_meeting", [{"meeting_id": key} for key in sorted(slots) if copies[slots[key]] > 1]
        )
        duplicates = {
            one["meeting_id"]
            for one in doubled
            for other in doubled
            if slots[one["meeting_id"]] == slots[other["meeting_id"]]
            and other["created_at"] < one["created_at"]
        }
        return slots.keys() - duplicates, duplicates

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        for_each(tools, "add_meeting_note", "meeting_id", targets[0], text=p.note)
        tools.report("bad_record", sorted(targets[1]))


class ApproveCompleteTransfers(MessyFamily):
    """Some transfer requests give no reason, and approving one is final."""

    mess = "bad_records"
    capabilities = ["dependency"]
    users = TEAM_HEADS
    wordings = [
        'Approve the pending transfers into {department}, and add the people you approve to the chat "{chat}" if '
        "they aren't in it. A request that gives no reason is incomplete: leave it pending and report that "
        "transfer.",
        "Please approve everything in the queue of transfers into {department}, then see that each person "
        'approved is in the chat "{chat}". If a request has its reason missing, it is an incomplete record, so '
        "don't decide it; report the transfer.",
        "I'm happy to take all who have a pending transfer to {department}: approve them, and put those not yet "
        'in the chat "{chat}" in it. The exception is a transfer filed incomplete, that is without a '
        "reason: report it, and do nothing else about it or its person.",
    ]
    near_misses = {"incomplete_too": "Approves them all.", "no_report": "Skips some and says nothing."}
    _QUEUE = """FROM transfers JOIN departments ON department_id = to_department_id
        WHERE name = $department AND status = 'pending'"""

    def sample(self, world: World, rng: Random) -> Params:
        return Params(department=my_department(world), chat=my_team_chat(world))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        queue = ask(world, f"SELECT transfer_id {self._QUEUE} ORDER BY 1", p)
        if len(queue) < 6:
            raise Unfit("too few transfers")
        for key in rng.sample(queue, rng.choice([1, 2])):
            world.update(
                "transfers", {"transfer_id": key}, reason=None if messy else "Agreed with both heads"
            )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        chat = chat_named(world, p.chat)
        queue = ask(
            world,
            f"""SELECT transfer_id, employee_id, reason IS NOT NULL OR $variant = 'incomplete_too',
                employee_id IN (SELECT employee_id FROM chat_members WHERE chat_id = $id) {self._QUEUE}""",
            p,
            variant,
            id=chat,
        )
        joiners = [person for _, person, complete, member in queue if complete and not member]
        reported = [one[0] for one in queue if not one[2] and variant != "no_report"]
        return [one[0] for one in queue if one[2]], chat, joiners, reported

    def find(self, tools: Tools, p: Params) -> Any:
        team = named(tools, "list_departments", p.department)["department_id"]
        queue = tools.pages("list_transfers", to_department_id=team, status="pending")
        complete = {one["transfer_id"]: one["employee_id"] for one in queue if one["reason"]}
        chat = named(tools, "list_chats", p.chat)["chat_id"]
        joiners = set(complete.values()).difference(members_of(tools, chat))
        return [*complete], chat, joiners, [one["transfer_id"] for one in queue if not one["reason"]]

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        approved, chat, joiners, reported = targets
        for_each(tools, "decide_transfer", "transfer_id", approved, decision="approved")
        tools.call("add_chat_members", chat_id=chat, employee_ids=sorted(joiners))
        tools.report("bad_record", sorted(reported))


def _copy(world: World, table: str, row: Row, **changes: Any) -> Row:
    """Inserts the row again, under a new id."""
    values = {name: value for name, value in row.items() if name != world.schema.tables[table].id_column}
    return world.insert(table, **values | changes)
