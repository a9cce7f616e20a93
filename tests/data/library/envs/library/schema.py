"""A lending library, small enough to read whole. The engine's tests run on it."""

from datetime import datetime

from ebench.world import Boolean, Date, Id, Integer, Number, Product, Ref, Table, Text, Timestamp

product = Product(
    version=1,
    users="members",
    now=datetime(2026, 6, 15, 10),
    instructions="The product is a lending library. Members borrow books and keep reading lists.",
)

branches = Table(
    "branches",
    "A building.",
    {"branch_id": Id("BR"), "name": Text(), "steward_id": Ref("members", "Holds the keys.", null=True)},
)
members = Table(
    "members",
    "A person with a card.",
    {"member_id": Id("M"), "name": Text(), "branch_id": Ref("branches"), "credit": Number(default=5.0)},
)
books = Table(
    "books",
    "A title in the catalogue.",
    {
        "book_id": Id("B"),
        "title": Text(),
        "genre": Text(choices=["crime", "history", "poetry"]),
        "pages": Integer(),
        "times_lent": Integer("The number of its loans.", default=0),
    },
)
loans = Table(
    "loans",
    "A book that a member has or had.",
    {
        "member_id": Ref("members"),
        "book_id": Ref("books"),
        "due_on": Date(),
        "returned": Boolean(default=False),
    },
    key=["member_id", "book_id"],
)
lists = Table(
    "lists",
    "A member's reading list.",
    {
        "list_id": Id("L"),
        "member_id": Ref("members"),
        "name": Text(),
        "note": Text(null=True, free=True),
        "created_at": Timestamp(),
    },
)
list_books = Table(
    "list_books",
    "A book on a list.",
    {"entry_id": Id("E"), "list_id": Ref("lists", cascade=True), "book_id": Ref("books")},
    unique=[["list_id", "book_id"]],
)
