from ebench.world import Page, Row, World, tool


@tool(writes=False)
def list_notes(world: World) -> Page[Row]:
    """List your notes."""
    return Page(world.where("notes", person_id=world.user))


@tool(writes=True)
def pin_note(world: World, note_id: str) -> Row:
    """Pin one note."""
    return world.update("notes", world.get("notes", note_id), pinned=True)
