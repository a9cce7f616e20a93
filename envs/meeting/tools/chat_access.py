"""What each role may do in a chat."""

from ebench.world import Row, ToolError, World

_ALLOWED = {"member": ("member", "admin", "owner"), "admin": ("admin", "owner"), "owner": ("owner",)}


def membership(world: World, chat_id: str, employee_id: str) -> Row:
    world.get("chats", chat_id)
    member = world.first("chat_members", chat_id=chat_id, employee_id=employee_id)
    if member is None:
        who = "You are" if employee_id == world.user else f"{employee_id} is"
        raise ToolError(f"{who} not in {chat_id}.")
    return member


def acting_as(world: World, chat_id: str, role: str, *, even_archived: bool = False) -> Row:
    """The user's membership, if they have this role or a higher one in a chat that can be changed."""
    me = membership(world, chat_id, world.user)
    if me["role"] not in _ALLOWED[role]:
        raise ToolError(f"You must be {' or '.join(_ALLOWED[role])} of {chat_id} to do that.")
    if world.get("chats", chat_id)["archived"] and not even_archived:
        raise ToolError(f"{chat_id} is archived, so it can only be read.")
    return me
