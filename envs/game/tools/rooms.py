"""Rooms for planned games, and invitations to them."""

from typing import Annotated, Literal

from ebench.world import Page, Row, Time, ToolError, World, tool

from ..schema import Mode
from .rules import check_pending, check_reachable, fields, named, newest_first, optional_text, required_text

SUMMARY = ("room_id", "name", "host_id", "mode", "starts_at")


def _hosted(world: World, room_id: str) -> Row:
    room = world.get("rooms", room_id)
    if room["host_id"] != world.user:
        raise ToolError(f"Only the host of {room_id} can do that.")
    if room["status"] == "closed":
        raise ToolError(f"{room_id} is closed.")
    return room


def _close_invitation(world: World, invitation: Row, status: str) -> Row:
    check_pending(invitation, "invitation")
    closed = world.update("room_invitations", invitation, status=status, answered_at=world.now)
    return fields(closed, "room_id", "player_id", "status")


@tool(writes=False, page_size=10)
def list_my_rooms(world: World) -> Page[Row]:
    """List the open rooms that you are in, as host or guest, soonest first."""
    rooms = [
        world.get("rooms", seat["room_id"]) for seat in world.where("room_members", player_id=world.user)
    ]
    return Page(sorted(rooms, key=lambda room: room["starts_at"]), lambda room: fields(room, *SUMMARY))


@tool(writes=False)
def get_room(world: World, room_id: str) -> Row:
    """Get a room with its capacity and members, both of which include the host. Its other members are
    its guests. The host also sees every invitation to it."""
    room = world.get("rooms", room_id)
    members = [named(world, seat["player_id"]) for seat in world.where("room_members", room_id=room_id)]
    shown = fields(room, *SUMMARY, "capacity", "status", "note") | {"members": members}
    if room["host_id"] == world.user:
        invitations = world.where("room_invitations", room_id=room_id)
        shown["invitations"] = [fields(row, "player_id", "status", "sent_at") for row in invitations]
    return shown


@tool(writes=True)
def create_room(
    world: World,
    name: str,
    mode: Mode,
    starts_at: Time,
    capacity: Annotated[int, "From 2 to 10, you included."] = 10,
    note: str | None = None,
) -> Row:
    """Open a room for a game in the future, with you as its host and first member."""
    if not 2 <= capacity <= 10:
        raise ToolError("A room holds from 2 to 10 players.")
    if starts_at <= world.now:
        raise ToolError("The start must be in the future.")
    plan = {"name": required_text(name, "name"), "mode": mode, "starts_at": starts_at, "capacity": capacity}
    room = world.insert("rooms", **plan, host_id=world.user, note=optional_text(note), created_at=world.now)
    world.insert("room_members", room_id=room["room_id"], player_id=world.user, joined_at=world.now)
    return fields(room, *SUMMARY, "capacity")


@tool(writes=True)
def close_room(world: World, room_id: str) -> Row:
    """Close a room that you host, for good. Its list of members is erased and its pending invitations are
    cancelled."""
    world.update("rooms", _hosted(world, room_id), status="closed")
    for seat in world.where("room_members", room_id=room_id):
        world.delete("room_members", seat)
    for invitation in world.where("room_invitations", room_id=room_id, status="pending"):
        _close_invitation(world, invitation, "cancelled")
    return {"closed": room_id}


@tool(writes=True)
def remove_from_room(world: World, room_id: str, player_id: Annotated[str, "Your own id to leave."]) -> Row:
    """Remove a guest from a room that you host, or leave a room in which you are a guest."""
    room = world.get("rooms", room_id) if player_id == world.user else _hosted(world, room_id)
    if player_id == room["host_id"]:
        raise ToolError("The host cannot leave. Close the room instead.")
    world.delete("room_members", world.get("room_members", room_id, player_id))
    return {"room_id": room_id, "removed": player_id}


@tool(writes=True)
def invite_to_room(world: World, room_id: str, player_id: str, message: str | None = None) -> Row:
    """Invite a player with an active account to a room that you host, unless either of you has blocked the other.
    You may invite more players than there are places. It replaces an earlier invitation that is not pending."""
    _hosted(world, room_id)
    check_reachable(world, player_id)
    pair = {"room_id": room_id, "player_id": player_id}
    if world.first("room_members", **pair):
        raise ToolError(f"{player_id} is already in the room.")
    if earlier := world.first("room_invitations", **pair):
        if earlier["status"] == "pending":
            raise ToolError(f"{player_id} already has a pending invitation.")
        world.delete("room_invitations", earlier)
    invitation = world.insert("room_invitations", **pair, message=optional_text(message), sent_at=world.now)
    return fields(invitation, "room_id", "player_id", "status")


@tool(writes=True)
def cancel_invitation(world: World, room_id: str, player_id: str) -> Row:
    """Cancel a pending invitation to a room that you host."""
    _hosted(world, room_id)
    return _close_invitation(world, world.get("room_invitations", room_id, player_id), "cancelled")


@tool(writes=False, page_size=10)
def list_invitations(
    world: World, status: Literal["pending", "accepted", "declined", "cancelled"] = "pending"
) -> Page[Row]:
    """List the room invitations that you have received, newest first. get_room shows who is in a room."""
    return Page(
        newest_first(world.where("room_invitations", player_id=world.user, status=status), "sent_at"),
        lambda row: fields(world.get("rooms", row["room_id"]), *SUMMARY) | fields(row, "sent_at", "message"),
    )


@tool(writes=True)
def answer_invitation(world: World, room_id: str, accept: bool) -> Row:
    """Accept or decline your pending invitation to a room. Accepting needs a free place and makes you a member.
    Clashes with your other rooms are not checked."""
    invitation = world.get("room_invitations", room_id, world.user)
    answer = _close_invitation(world, invitation, "accepted" if accept else "declined")
    if accept:
        if len(world.where("room_members", room_id=room_id)) >= world.get("rooms", room_id)["capacity"]:
            raise ToolError(f"{room_id} is full.")
        world.insert("room_members", room_id=room_id, player_id=world.user, joined_at=world.now)
    return answer
