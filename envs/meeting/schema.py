"""A company's workplace suite: its people, group chats, meetings, rooms and calendars."""

from datetime import datetime

from ebench.world import Boolean, Date, Id, Integer, Product, Ref, Table, Text, Timestamp

product = Product(
    version=1,
    users="employees",
    now=datetime(2026, 6, 15, 8),
    instructions=(
        "The product is a company's workplace suite, with a staff directory, group chats, meetings, rooms, "
        "calendars, time off and transfers. All offices share one time zone. Something that ends at the "
        "minute when another thing starts does not overlap it. Unless a request says otherwise, people who "
        "have left the company count like anyone else in the meetings, chats and action items that still list "
        "them: their responses count, they take up seats, and their calendars apply."
    ),
)

buildings = Table(
    "buildings",
    "An office building.",
    {"building_id": Id("B"), "name": Text(), "city": Text(), "address": Text(), "floors": Integer()},
    unique=[["name"]],
)
departments = Table(
    "departments",
    "A division, group or team in the company's tree.",
    {
        "department_id": Id("D"),
        "name": Text(),
        "parent_id": Ref("departments", "Null for the company itself.", null=True),
        "head_id": Ref("employees", "Runs it, and belongs to it.", null=True),
        "building_id": Ref("buildings", "Where most of its people work."),
        "cost_centre": Text(),
        "founded_on": Date(),
    },
    unique=[["name"]],
)
employees = Table(
    "employees",
    "Someone who works here, or used to.",
    {
        "employee_id": Id("E"),
        "name": Text("Not unique."),
        "email": Text(),
        "title": Text(),
        "level": Integer("Seniority, from 1 (intern) to 10."),
        "department_id": Ref("departments", "For someone who has left, their last one."),
        "manager_id": Ref("employees", "Null for the chief executive.", null=True),
        "building_id": Ref("buildings", "Where they work."),
        "contract": Text(choices=["full_time", "part_time", "contractor", "intern"]),
        "status": Text(choices=["active", "left"], default="active"),
        "hired_on": Date(),
        "left_on": Date("Their last day.", null=True),
    },
    unique=[["email"]],
)
transfers = Table(
    "transfers",
    "A request to move an employee to another department.",
    {
        "transfer_id": Id("T"),
        "employee_id": Ref("employees"),
        "from_department_id": Ref("departments"),
        "to_department_id": Ref("departments"),
        "requested_by": Ref("employees"),
        "requested_at": Timestamp(),
        "reason": Text(null=True, free=True),
        "status": Text(choices=["pending", "approved", "rejected"], default="pending"),
        "decided_by": Ref("employees", "The head of the receiving department.", null=True),
        "decided_at": Timestamp(null=True),
    },
)
time_off = Table(
    "time_off",
    "A request for whole days away. Only an approved one means that the person is off.",
    {
        "time_off_id": Id("O"),
        "employee_id": Ref("employees"),
        "kind": Text(choices=["holiday", "training", "family"]),
        "first_day": Date(),
        "last_day": Date("Included."),
        "note": Text(null=True, free=True),
        "requested_at": Timestamp(),
        "status": Text(choices=["pending", "approved", "rejected"], default="pending"),
        "decided_by": Ref("employees", "Their manager at the time.", null=True),
    },
)
chats = Table(
    "chats",
    "A group chat.",
    {
        "chat_id": Id("C"),
        "name": Text("Not unique."),
        "topic": Text(null=True, free=True),
        "owner_id": Ref("employees"),
        "department_id": Ref("departments", "Set on a department's own chat.", null=True),
        "archived": Boolean("An archived chat can only be read.", default=False),
        "created_at": Timestamp(),
    },
)
chat_members = Table(
    "chat_members",
    "Someone in a chat. People who leave the company stay until they are removed.",
    {
        "chat_id": Ref("chats", cascade=True),
        "employee_id": Ref("employees"),
        "role": Text(choices=["owner", "admin", "member"], default="member"),
        "muted": Boolean(default=False),
        "joined_at": Timestamp(),
    },
    key=["chat_id", "employee_id"],
)
messages = Table(
    "messages",
    "A post in a chat.",
    {
        "message_id": Id("P"),
        "chat_id": Ref("chats", cascade=True),
        "sender_id": Ref("employees"),
        "text": Text(),
        "pinned": Boolean(default=False),
        "sent_at": Timestamp(),
    },
)
rooms = Table(
    "rooms",
    "A meeting room. Names repeat between buildings.",
    {
        "room_id": Id("R"),
        "building_id": Ref("buildings"),
        "name": Text(),
        "floor": Integer(),
        "seats": Integer(),
        "has_video": Boolean(),
        "has_whiteboard": Boolean(),
    },
    unique=[["building_id", "name"]],
)
room_closures = Table(
    "room_closures",
    "Days on which a room cannot be booked. Bookings made earlier stay until someone moves them.",
    {
        "closure_id": Id("X"),
        "room_id": Ref("rooms"),
        "first_day": Date(),
        "last_day": Date("Included."),
        "reason": Text(),
    },
)
meetings = Table(
    "meetings",
    "One meeting, within one day. A series is several meetings with the same title.",
    {
        "meeting_id": Id("M"),
        "title": Text(),
        "agenda": Text(null=True, free=True),
        "organiser_id": Ref("employees"),
        "starts_at": Timestamp(),
        "ends_at": Timestamp(),
        "status": Text(choices=["scheduled", "held", "cancelled"], default="scheduled"),
        "created_at": Timestamp(),
    },
)
participants = Table(
    "participants",
    "A meeting's organiser, or someone invited to it.",
    {
        "meeting_id": Ref("meetings", cascade=True),
        "employee_id": Ref("employees"),
        "role": Text(choices=["organiser", "required", "optional"]),
        "response": Text(choices=["pending", "accepted", "tentative", "declined"], default="pending"),
        "attended": Boolean("Null unless the meeting was held.", null=True),
    },
    key=["meeting_id", "employee_id"],
)
bookings = Table(
    "bookings",
    "The room that a meeting holds, for exactly its time.",
    {
        "meeting_id": Ref("meetings", cascade=True),
        "room_id": Ref("rooms"),
        "starts_at": Timestamp(),
        "ends_at": Timestamp(),
    },
    key=["meeting_id"],
)
calendar_entries = Table(
    "calendar_entries",
    "Busy time: a meeting that the person has not declined, or a block of their own.",
    {
        "entry_id": Id("K"),
        "employee_id": Ref("employees"),
        "kind": Text(choices=["meeting", "focus", "personal"]),
        "meeting_id": Ref("meetings", "Null for a block.", null=True, cascade=True),
        "title": Text(),
        "starts_at": Timestamp(),
        "ends_at": Timestamp(),
    },
)
meeting_notes = Table(
    "meeting_notes",
    "A note that a participant wrote on a meeting.",
    {
        "note_id": Id("N"),
        "meeting_id": Ref("meetings", cascade=True),
        "author_id": Ref("employees"),
        "text": Text(),
        "written_at": Timestamp(),
    },
)
action_items = Table(
    "action_items",
    "A piece of work that came out of a meeting.",
    {
        "item_id": Id("A"),
        "meeting_id": Ref("meetings", cascade=True),
        "title": Text(),
        "raised_by": Ref("employees"),
        "assignee_id": Ref("employees"),
        "due_on": Date(),
        "priority": Text(choices=["low", "normal", "high"], default="normal"),
        "status": Text(choices=["open", "done", "dropped"], default="open"),
    },
)
