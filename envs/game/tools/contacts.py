"""Who may become a friend: requests and the blacklist."""

from typing import Literal

from ebench.world import Page, Row, ToolError, World, tool

from ..schema import Offence
from .rules import (
    check_active,
    check_pending,
    check_reachable,
    fields,
    friendship_with,
    named,
    newest_first,
    optional_text,
)


def _pending(world: World, sender_id: str, recipient_id: str) -> Row | None:
    return world.first("friend_requests", sender_id=sender_id, recipient_id=recipient_id, status="pending")


def _close(world: World, request: Row, status: str) -> Row:
    closed = world.update("friend_requests", request, status=status, answered_at=world.now)
    return fields(closed, "request_id", "status")


@tool(writes=False, page_size=10)
def list_friend_requests(
    world: World,
    direction: Literal["received", "sent"],
    status: Literal["pending", "accepted", "declined", "withdrawn"] = "pending",
) -> Page[Row]:
    """List the friend requests that you have received or sent, newest first, each with the other player."""
    me, other = ("recipient_id", "sender_id") if direction == "received" else ("sender_id", "recipient_id")
    return Page(
        newest_first(world.where("friend_requests", **{me: world.user}, status=status), "sent_at"),
        lambda request: fields(request, "request_id", "sent_at", "message") | named(world, request[other]),
    )


@tool(writes=True)
def send_friend_request(world: World, player_id: str, message: str | None = None) -> Row:
    """Ask a player with an active account to be your friend. Refused if either of you has blocked the other, or a
    request between you is pending in either direction."""
    check_reachable(world, player_id)
    if friendship_with(world, player_id):
        raise ToolError(f"{player_id} is already your friend.")
    if request := _pending(world, world.user, player_id) or _pending(world, player_id, world.user):
        raise ToolError(f"The request {request['request_id']} between you is still pending.")
    pair = {"sender_id": world.user, "recipient_id": player_id}
    request = world.insert("friend_requests", **pair, message=optional_text(message), sent_at=world.now)
    return fields(request, "request_id", "status")


@tool(writes=True)
def answer_friend_request(world: World, request_id: str, accept: bool) -> Row:
    """Accept or decline a pending request that you received. Accepting needs the sender's account to be active,
    and makes you friends with intimacy 0, in the general group."""
    request = world.get("friend_requests", request_id)
    if request["recipient_id"] != world.user:
        raise ToolError(f"{request_id} was not sent to you.")
    check_pending(request, "request")
    if accept:
        check_active(world, request["sender_id"])
        a_id, b_id = sorted([world.user, request["sender_id"]])
        world.insert("friendships", a_id=a_id, b_id=b_id, since=world.now.date())
    return _close(world, request, "accepted" if accept else "declined")


@tool(writes=True)
def withdraw_friend_request(world: World, request_id: str) -> Row:
    """Take back a pending request that you sent."""
    request = world.get("friend_requests", request_id)
    if request["sender_id"] != world.user:
        raise ToolError(f"{request_id} was not sent by you.")
    check_pending(request, "request")
    return _close(world, request, "withdrawn")


@tool(writes=False, page_size=10)
def list_blacklist(world: World) -> Page[Row]:
    """List the players you have blocked, newest first, with the reason."""
    return Page(
        newest_first(world.where("blacklist", player_id=world.user), "blocked_at"),
        lambda entry: named(world, entry["blocked_id"]) | fields(entry, "reason", "note", "blocked_at"),
    )


@tool(writes=True)
def block_player(world: World, player_id: str, reason: Offence, note: str | None = None) -> Row:
    """Put a player on your blacklist. This ends a friendship, declines their pending friend request and withdraws
    yours. Teams, rooms and invitations stay as they are."""
    if player_id == world.user:
        raise ToolError("You cannot block yourself.")
    pair = {"player_id": world.user, "blocked_id": player_id}
    world.insert("blacklist", **pair, reason=reason, note=optional_text(note), blocked_at=world.now)
    if friendship := friendship_with(world, player_id):
        world.delete("friendships", friendship)
    if received := _pending(world, player_id, world.user):
        _close(world, received, "declined")
    if sent := _pending(world, world.user, player_id):
        _close(world, sent, "withdrawn")
    return {"blocked": player_id, "friendship_ended": friendship is not None}


@tool(writes=True)
def unblock_player(world: World, player_id: str) -> Row:
    """Take a player off your blacklist. An earlier friendship does not come back."""
    world.delete("blacklist", world.get("blacklist", world.user, player_id))
    return {"unblocked": player_id}
