from ebench.world import Page, Row, ToolError, World, tool


@tool(writes=False)
def list_tickets(world: World) -> Page[Row]:
    """List the tickets assigned to you."""
    return Page(world.where("tickets", agent_id=world.user))


@tool(writes=True)
def solve_ticket(world: World, ticket_id: int) -> Row:
    """Mark one of your tickets as solved."""
    ticket = world.get("tickets", ticket_id)
    if ticket["agent_id"] != world.user:
        raise ToolError(f"Ticket {ticket_id} is not yours.")
    return world.update("tickets", ticket, status="solved")


@tool(writes=True)
def open_ticket(world: World, subject: str) -> Row:
    """Open a ticket, assigned to you."""
    return world.insert("tickets", subject=subject, agent_id=world.user, opened_at=world.now)


@tool(writes=True)
def add_note(world: World, ticket_id: int, text: str) -> Row:
    """Add a note to a ticket."""
    return world.insert("notes", ticket_id=ticket_id, text=text)
