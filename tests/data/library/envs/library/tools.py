from datetime import timedelta
from typing import Annotated

from ebench.world import Page, Row, ToolError, World, tool

RENEWAL_FEE = 0.1


def own_list(world: World, list_id: str) -> Row:
    reading_list = world.get("lists", list_id)
    if reading_list["member_id"] != world.user:
        raise ToolError(f"{list_id} belongs to another member.")
    return reading_list


@tool(writes=False, page_size=10)
def list_loans(world: World) -> Page[Row]:
    """List your loans, past and present, soonest due first."""
    loans = sorted(world.where("loans", member_id=world.user), key=lambda loan: loan["due_on"])
    return Page(loans, lambda loan: {**loan, "title": world.get("books", loan["book_id"])["title"]})


@tool(writes=False)
def get_book(world: World, book_id: str) -> Row:
    """Get a book's genre and length."""
    return world.get("books", book_id)


@tool(writes=False, service="lists")
def list_lists(world: World) -> Page[Row]:
    """List your reading lists, with the books on each."""
    return Page(
        world.sql("""
            SELECT list_id, name, coalesce(list(book_id ORDER BY book_id) FILTER (book_id IS NOT NULL), []) AS books
            FROM lists LEFT JOIN list_books USING (list_id) WHERE member_id = $user GROUP BY ALL ORDER BY list_id
        """)
    )


@tool(writes=True, service="lending")
def renew_loan(world: World, book_id: str, days: Annotated[int, "From 1 to 28."] = 14) -> Row:
    """Move a loan's due date later, for a fee of 0.10."""
    member = world.get("members", world.user)
    if member["credit"] < RENEWAL_FEE:
        raise ToolError("You have too little credit.")
    world.update("members", member, credit=member["credit"] - RENEWAL_FEE)
    loan = world.get("loans", world.user, book_id)
    if loan["returned"]:
        raise ToolError(f"{book_id} has been returned.")
    if not 1 <= days <= 28:
        raise ToolError("A loan can be renewed for 1 to 28 days.")
    return world.update("loans", loan, due_on=loan["due_on"] + timedelta(days=days))


@tool(writes=True, service="lists")
def create_list(world: World, name: str, note: str | None = None) -> Row:
    """Start an empty reading list."""
    return world.insert("lists", member_id=world.user, name=name, note=note, created_at=world.now)


@tool(writes=True, service="lists")
def add_to_list(world: World, list_id: str, book_id: str) -> Row:
    """Put one book on one of your lists."""
    return world.insert("list_books", list_id=own_list(world, list_id)["list_id"], book_id=book_id)


@tool(writes=True, service="lists")
def delete_list(world: World, list_id: str) -> Row:
    """Delete one of your lists, with its entries."""
    world.delete("lists", own_list(world, list_id))
    return {"deleted": list_id}
