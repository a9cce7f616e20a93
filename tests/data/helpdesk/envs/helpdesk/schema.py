from datetime import datetime

from ebench.world import Boolean, Id, IntegerId, Number, Product, Ref, Table, Text, Timestamp

product = Product(version=1, users="agents", now=datetime(2026, 6, 15, 10), instructions="A help desk.")

agents = Table("agents", "A member of staff.", {"agent_id": Id("AG-"), "name": Text()})
tickets = Table(
    "tickets",
    "A customer's problem.",
    {
        "ticket_id": IntegerId(),
        "subject": Text(),
        "agent_id": Ref("agents", null=True),
        "status": Text(choices=["open", "solved"], default="open"),
        "vip": Boolean(default=False),
        "refund": Number(default=0.0),
        "opened_at": Timestamp(),
    },
)
notes = Table(
    "notes", "A remark on a ticket.", {"note_id": IntegerId(), "ticket_id": Ref("tickets"), "text": Text()}
)
