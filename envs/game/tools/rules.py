"""Look-ups and checks that several areas of the game share."""

from typing import Annotated, Any

from ebench.world import Row, ToolError, World

PlayerOrYou = Annotated[str | None, "Leave out for yourself."]
LONGEST_TEXT = 500


def fields(row: Row, *names: str) -> dict[str, Any]:
    return {name: row[name] for name in names}


def named(world: World, player_id: str) -> dict[str, Any]:
    return fields(world.get("players", player_id), "player_id", "nickname")


def player_or_you(world: World, player_id: str | None) -> str:
    return str(world.get("players", player_id or world.user)["player_id"])


def newest_first(rows: list[Row], column: str) -> list[Row]:
    return sorted(rows, key=lambda row: row[column], reverse=True)


def optional_text(text: str | None) -> str | None:
    if text and len(text) > LONGEST_TEXT:
        raise ToolError(f"Text can be at most {LONGEST_TEXT} characters long.")
    return (text or "").strip() or None


def required_text(text: str, what: str) -> str:
    if (kept := optional_text(text)) is None:
        raise ToolError(f"The {what} cannot be blank.")
    return kept


def friendship_with(world: World, player_id: str) -> Row | None:
    a_id, b_id = sorted([world.user, player_id])
    return world.first("friendships", a_id=a_id, b_id=b_id)


def own_friendship(world: World, player_id: str) -> Row:
    if (friendship := friendship_with(world, player_id)) is None:
        raise ToolError(f"{player_id} is not your friend.")
    return friendship


def check_active(world: World, player_id: str) -> None:
    if (status := world.get("players", player_id)["status"]) != "active":
        raise ToolError(f"The account {player_id} is {status}.")


def check_reachable(world: World, player_id: str) -> None:
    if player_id == world.user:
        raise ToolError(f"{player_id} is you.")
    check_active(world, player_id)
    if world.first("blacklist", player_id=world.user, blocked_id=player_id):
        raise ToolError(f"{player_id} is on your blacklist.")
    if world.first("blacklist", player_id=player_id, blocked_id=world.user):
        raise ToolError(f"{player_id} has blocked you.")


def check_pending(row: Row, what: str) -> None:
    if row["status"] != "pending":
        raise ToolError(f"That {what} is already {row['status']}.")


def pay(world: World, amount: int, currency: str) -> int:
    """Returns what is left."""
    me = world.get("players", world.user)
    if me[currency] < amount:
        raise ToolError(f"That takes {amount} {currency}, and you have {me[currency]}.")
    return credit(world, world.user, -amount, currency)


def credit(world: World, player_id: str, amount: int, currency: str) -> int:
    player = world.get("players", player_id)
    return int(world.update("players", player, **{currency: player[currency] + amount})[currency])


def own_membership(world: World, *positions: str) -> Row:
    """Your place in your team, which must be one of `positions` if any are given."""
    membership = world.first("team_members", player_id=world.user)
    if membership is None:
        raise ToolError("You are not in a team.")
    if positions and membership["position"] not in positions:
        raise ToolError(f"Only a team's {' or '.join(positions)} can do that.")
    return membership


def add_to_team_total(world: World, team_id: str, column: str, amount: int) -> int:
    team = world.get("teams", team_id)
    return int(world.update("teams", team, **{column: team[column] + amount})[column])
