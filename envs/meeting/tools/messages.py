"""Posts in group chats."""

from ebench.world import Day, Page, Row, ToolError, World, tool

from .chat_access import acting_as, membership
from .rules import day_range, fields, filtered, written


@tool(writes=False)
def list_messages(
    world: World,
    chat_id: str,
    sender_id: str | None = None,
    pinned: bool | None = None,
    first_day: Day | None = None,
    last_day: Day | None = None,
) -> Page[Row]:
    """List the messages in a chat that you are in, newest first. First and last days are included."""
    membership(world, chat_id, world.user)
    first, last = day_range(first_day, last_day)
    messages = filtered(world, "messages", chat_id=chat_id, sender_id=sender_id, pinned=pinned)
    within = [message for message in messages if first <= message["sent_at"].date() <= last]
    return Page(
        sorted(within, key=lambda message: message["sent_at"])[::-1],
        lambda message: fields(message, "message_id", "sender_id", "sent_at", "text", "pinned"),
    )


@tool(writes=True)
def post_message(world: World, chat_id: str, text: str) -> Row:
    """Post a message, unpinned, in a chat that you are in."""
    acting_as(world, chat_id, "member")
    message = world.insert(
        "messages", chat_id=chat_id, sender_id=world.user, text=written(text, "message"), sent_at=world.now
    )
    return fields(message, "message_id", "chat_id")


@tool(writes=True)
def pin_message(world: World, message_id: str, pinned: bool = True) -> Row:
    """Pin or unpin a message in a chat of which you are owner or admin."""
    message = world.get("messages", message_id)
    acting_as(world, message["chat_id"], "admin")
    return fields(world.update("messages", message, pinned=pinned), "message_id", "pinned")


@tool(writes=True)
def delete_message(world: World, message_id: str) -> Row:
    """Delete a message that you sent."""
    message = world.get("messages", message_id)
    if message["sender_id"] != world.user:
        raise ToolError(f"Someone else sent {message_id}.")
    acting_as(world, message["chat_id"], "member")
    world.delete("messages", message)
    return {"deleted": message_id}
