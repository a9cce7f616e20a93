"""What several messy families share."""

from collections.abc import Iterable
from random import Random

from ebench.tasks import Tools, Unfit
from ebench.world import Row, World

CLAIMABLE = "(FROM mail WHERE recipient_id = $user AND NOT claimed AND claim_by >= $now::DATE)"


def claimable(tools: Tools) -> list[Row]:
    today = str(tools.now.date())
    return [
        row for row in tools.pages("list_mail") if not row["claimed"] and (row["claim_by"] or "") >= today
    ]


def several(rng: Random, item_ids: Iterable[str], fewest: int, most: int = 20) -> list[str]:
    """The ids in a random order, if there are enough to hide a mess among and few enough for a short task."""
    ordered = sorted(item_ids)
    if not fewest <= len(ordered) <= most:
        raise Unfit("too few or too many targets")
    return rng.sample(ordered, len(ordered))


def friendship(world: World, player_id: str) -> tuple[Row, str]:
    """The user's friendship with a player, and the column prefix of that player's half."""
    row = world.get("friendships", *sorted([world.user, player_id]))
    return row, "a" if row["a_id"] == player_id else "b"
