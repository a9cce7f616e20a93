"""The product and its tables. This one is a small issue tracker: replace it with yours."""

from datetime import datetime

from ebench.world import Date, IntegerId, Product, Ref, Table, Text

product = Product(
    version=1,
    users="people",
    now=datetime(2026, 6, 15, 10),
    instructions="The product is an issue tracker. People file issues, work on them and comment on them.",
)

people = Table("people", "A member of the team.", {"person_id": IntegerId(), "name": Text()})
issues = Table(
    "issues",
    "A piece of work.",
    {
        "issue_id": IntegerId(),
        "title": Text(),
        "owner_id": Ref("people", "Who works on it."),
        "status": Text(choices=["open", "closed"], default="open"),
        "priority": Text(choices=["normal", "urgent"], default="normal"),
        "due_on": Date(null=True),
    },
)
comments = Table(
    "comments",
    "A remark on an issue.",
    {
        "comment_id": IntegerId(),
        "issue_id": Ref("issues", cascade=True),
        "author_id": Ref("people"),
        "text": Text(),
    },
)
