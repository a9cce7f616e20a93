"""Friendships. One row serves both friends, and each sees and changes only their own half."""

from typing import Annotated

from ebench.world import Page, Row, ToolError, World, tool

from ..schema import FriendGroup
from .rules import (
    PlayerOrYou,
    check_active,
    fields,
    named,
    newest_first,
    optional_text,
    own_friendship,
    pay,
    player_or_you,
)

FLOWERS_GOLD, FLOWERS_INTIMACY = 20, 10


def _halves(friendship: Row, player_id: str) -> tuple[str, str]:
    """The column prefixes of this player and of their friend."""
    return ("a", "b") if friendship["a_id"] == player_id else ("b", "a")


def _as_seen_by(world: World, friendship: Row, player_id: str) -> Row:
    mine, theirs = _halves(friendship, player_id)
    friend = named(world, friendship[f"{theirs}_id"])
    if player_id != world.user:
        return friend
    return {
        **friend,
        **fields(friendship, "since", "intimacy"),
        **{name: friendship[f"{mine}_{name}"] for name in ("starred", "muted", "group", "remark")},
        "starred_you": friendship[f"{theirs}_starred"],
        "flowers_sent_on": friendship[f"{mine}_flowers_on"],
        "flowers_received_on": friendship[f"{theirs}_flowers_on"],
    }


@tool(writes=False, page_size=15)
def list_friends(world: World, player_id: PlayerOrYou = None) -> Page[Row]:
    """List a player's friends, newest first. Your own list also shows intimacy, what you have set for each friend
    (starred, muted, group, remark), whether they have starred you, and the last day on which you sent them
    flowers and they sent you some (null if never)."""
    owner = player_or_you(world, player_id)
    friendships = world.where("friendships", a_id=owner) + world.where("friendships", b_id=owner)
    return Page(newest_first(friendships, "since"), lambda row: _as_seen_by(world, row, owner))


@tool(writes=True)
def update_friend(
    world: World,
    player_id: str,
    starred: bool | None = None,
    muted: bool | None = None,
    group: FriendGroup | None = None,
    remark: Annotated[str | None, "Your private note. Empty to clear it."] = None,
) -> Row:
    """Change your settings for a friend. What you leave out stays as it is. A friend is in one group at a time."""
    friendship = own_friendship(world, player_id)
    mine, _ = _halves(friendship, world.user)
    given = {"starred": starred, "muted": muted, "group": group}
    changes: dict[str, object] = {
        f"{mine}_{name}": value for name, value in given.items() if value is not None
    }
    if remark is not None:
        changes[f"{mine}_remark"] = optional_text(remark)
    return _as_seen_by(world, world.update("friendships", friendship, **changes), world.user)


@tool(writes=True)
def send_flowers(world: World, player_id: str) -> Row:
    """Send flowers to a friend with an active account, at most once a day. It costs 20 gold and adds 10 to your
    intimacy."""
    friendship = own_friendship(world, player_id)
    check_active(world, player_id)
    sent_on = f"{_halves(friendship, world.user)[0]}_flowers_on"
    if friendship[sent_on] == world.now.date():
        raise ToolError(f"You have already sent {player_id} flowers today.")
    intimacy = friendship["intimacy"] + FLOWERS_INTIMACY
    world.update("friendships", friendship, intimacy=intimacy, **{sent_on: world.now.date()})
    return {"player_id": player_id, "intimacy": intimacy, "gold_left": pay(world, FLOWERS_GOLD, "gold")}


@tool(writes=True)
def remove_friend(world: World, player_id: str) -> Row:
    """End a friendship, for both of you. Its intimacy and settings are lost."""
    world.delete("friendships", own_friendship(world, player_id))
    return {"removed": player_id}
