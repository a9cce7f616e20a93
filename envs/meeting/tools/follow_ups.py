"""What meetings leave behind: notes and action items."""

from datetime import date
from typing import Literal

from ebench.world import Day, Page, Row, ToolError, World, tool

from .rules import current_employee, fields, filtered, given, written
from .scheduling import my_place

Priority = Literal["low", "normal", "high"]
Status = Literal["open", "done", "dropped"]


@tool(writes=False)
def list_meeting_notes(world: World, meeting_id: str) -> Page[Row]:
    """List the notes on a meeting that you are a participant of, oldest first."""
    my_place(world, meeting_id)
    notes = sorted(world.where("meeting_notes", meeting_id=meeting_id), key=lambda note: note["written_at"])
    return Page(notes, lambda note: fields(note, "note_id", "author_id", "written_at", "text"))


@tool(writes=True)
def add_meeting_note(world: World, meeting_id: str, text: str) -> Row:
    """Write a note on a meeting that you are a participant of."""
    my_place(world, meeting_id)
    note = world.insert(
        "meeting_notes",
        meeting_id=meeting_id,
        author_id=world.user,
        text=written(text, "note"),
        written_at=world.now,
    )
    return fields(note, "note_id", "meeting_id")


@tool(writes=True)
def delete_meeting_note(world: World, note_id: str) -> Row:
    """Delete a note that you wrote."""
    note = world.get("meeting_notes", note_id)
    if note["author_id"] != world.user:
        raise ToolError(f"Someone else wrote {note_id}.")
    world.delete("meeting_notes", note)
    return {"deleted": note_id}


@tool(writes=False)
def list_action_items(
    world: World,
    assignee_id: str | None = None,
    raised_by: str | None = None,
    meeting_id: str | None = None,
    status: Status | None = None,
) -> Page[Row]:
    """List anyone's action items, soonest due first. An item is overdue if it is open and was due before today."""
    items = filtered(
        world,
        "action_items",
        assignee_id=assignee_id,
        raised_by=raised_by,
        meeting_id=meeting_id,
        status=status,
    )
    return Page(sorted(items, key=lambda item: item["due_on"]))


@tool(writes=True)
def create_action_item(
    world: World, meeting_id: str, title: str, assignee_id: str, due_on: Day, priority: Priority = "normal"
) -> Row:
    """Raise an action item on a meeting that you are a participant of, for any current employee. It cannot be due
    before today."""
    my_place(world, meeting_id)
    _check(world, assignee_id, due_on)
    return world.insert(
        "action_items",
        meeting_id=meeting_id,
        title=written(title, "title"),
        raised_by=world.user,
        assignee_id=assignee_id,
        due_on=due_on,
        priority=priority,
    )


@tool(writes=True)
def update_action_item(
    world: World,
    item_id: str,
    assignee_id: str | None = None,
    due_on: Day | None = None,
    priority: Priority | None = None,
    status: Status | None = None,
) -> Row:
    """Change an action item that you raised; what you leave out stays as it is. A new assignee must be a current
    employee, and a new due date cannot be before today. Of an item that is only assigned to you, you can change
    just the status."""
    item = world.get("action_items", item_id)
    asked = given(assignee_id=assignee_id, due_on=due_on, priority=priority, status=status)
    changes = {name: value for name, value in asked.items() if value != item[name]}
    if world.user not in (item["raised_by"], item["assignee_id"]):
        raise ToolError(f"{item_id} was neither raised by you nor assigned to you.")
    if item["raised_by"] != world.user and changes.keys() - {"status"}:
        raise ToolError(f"Someone else raised {item_id}, so you can change only its status.")
    _check(world, changes.get("assignee_id"), changes.get("due_on"))
    return world.update("action_items", item, **changes)


def _check(world: World, assignee_id: str | None, due_on: date | None) -> None:
    if assignee_id is not None:
        current_employee(world, assignee_id)
    if due_on is not None and due_on < world.now.date():
        raise ToolError("The due date is in the past.")
