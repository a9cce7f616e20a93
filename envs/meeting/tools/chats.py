"""Group chats and their members."""

from typing import Annotated, Literal

from ebench.world import Page, Row, ToolError, World, tool

from .chat_access import acting_as, membership
from .rules import current_employee, distinct_people, fields, given, name_of, optional, written


@tool(writes=False, page_size=10)
def list_chats(world: World, name: Annotated[str, "Part of a name, in any case."] = "") -> Page[Row]:
    """List the group chats that you are in, by name, archived ones included."""
    mine = [
        {
            **fields(world.get("chats", me["chat_id"]), "chat_id", "name", "topic", "archived"),
            "my_role": me["role"],
            "muted": me["muted"],
        }
        for me in world.where("chat_members", employee_id=world.user)
    ]
    matches = (chat for chat in mine if name.strip().casefold() in chat["name"].casefold())
    return Page(sorted(matches, key=lambda chat: chat["name"]))


@tool(writes=False)
def list_chat_members(world: World, chat_id: str) -> Page[Row]:
    """List the members of a chat that you are in. People who have left the company stay in a chat until they
    are removed, and are not marked here."""
    membership(world, chat_id, world.user)
    return Page(
        world.where("chat_members", chat_id=chat_id),
        lambda member: {
            **fields(member, "employee_id", "role"),
            "name": name_of(world, member["employee_id"]),
        },
    )


@tool(writes=True)
def create_chat(
    world: World,
    name: str,
    member_ids: Annotated[list[str] | None, "Up to 100 current employees. You are in it anyway."] = None,
    topic: str | None = None,
) -> Row:
    """Start a group chat. You are its owner, and the others join as ordinary members."""
    chat = world.insert(
        "chats",
        name=written(name, "name"),
        topic=optional(topic, "topic"),
        owner_id=world.user,
        created_at=world.now,
    )
    world.insert(
        "chat_members", chat_id=chat["chat_id"], employee_id=world.user, role="owner", joined_at=world.now
    )
    added = _add(world, chat["chat_id"], [person for person in member_ids or () if person != world.user])
    return {**fields(chat, "chat_id", "name"), "members": added + 1}


@tool(writes=True)
def update_chat(
    world: World,
    chat_id: str,
    name: str | None = None,
    topic: str | None = None,
    archived: bool | None = None,
) -> Row:
    """Rename, describe, archive or restore a chat that you own. An archived chat keeps its members, and can only
    be read."""
    acting_as(world, chat_id, "owner", even_archived=archived is False)
    changes = given(name=None if name is None else written(name, "name"), archived=archived)
    if topic is not None:
        changes["topic"] = optional(topic, "topic")
    return fields(
        world.update("chats", {"chat_id": chat_id}, **changes), "chat_id", "name", "topic", "archived"
    )


@tool(writes=True)
def delete_chat(world: World, chat_id: str) -> Row:
    """Delete a chat that you own for good, with all its members and messages."""
    acting_as(world, chat_id, "owner", even_archived=True)
    world.delete("chats", {"chat_id": chat_id})
    return {"deleted": chat_id}


@tool(writes=True)
def add_chat_members(world: World, chat_id: str, employee_ids: Annotated[list[str], "Up to 100."]) -> Row:
    """Add ordinary members to a chat of which you are owner or admin. The whole call is refused if any of them is
    in it already or has left the company."""
    acting_as(world, chat_id, "admin")
    return {"chat_id": chat_id, "added": _add(world, chat_id, employee_ids)}


@tool(writes=True)
def remove_chat_member(world: World, chat_id: str, employee_id: str) -> Row:
    """Take one person out of a chat, or give your own id to leave it. The owner can remove anyone else, and an
    admin only ordinary members. The owner cannot leave. Messages stay."""
    member = membership(world, chat_id, employee_id)
    needed = "member" if employee_id == world.user else "admin" if member["role"] == "member" else "owner"
    acting_as(world, chat_id, needed)
    if member["role"] == "owner":
        raise ToolError("The owner cannot leave. Make someone else the owner first.")
    world.delete("chat_members", member)
    return {"chat_id": chat_id, "removed": employee_id}


@tool(writes=True)
def set_chat_role(
    world: World, chat_id: str, employee_id: str, role: Literal["owner", "admin", "member"]
) -> Row:
    """Change a member's role in a chat that you own. Making someone the owner makes you an admin."""
    me, member = acting_as(world, chat_id, "owner"), membership(world, chat_id, employee_id)
    if employee_id == world.user:
        raise ToolError("To give up a chat, make someone else its owner.")
    if role != "member":
        current_employee(world, employee_id)
    if role == "owner":
        world.update("chat_members", me, role="admin")
        world.update("chats", me, owner_id=employee_id)
    return fields(world.update("chat_members", member, role=role), "chat_id", "employee_id", "role")


@tool(writes=True)
def mute_chat(world: World, chat_id: str, muted: bool = True) -> Row:
    """Mute or unmute a chat, for yourself only."""
    me = acting_as(world, chat_id, "member")
    return fields(world.update("chat_members", me, muted=muted), "chat_id", "muted")


def _add(world: World, chat_id: str, employee_ids: list[str]) -> int:
    people = distinct_people(employee_ids)
    for person in people:
        current_employee(world, person)
        world.insert("chat_members", chat_id=chat_id, employee_id=person, joined_at=world.now)
    return len(people)
