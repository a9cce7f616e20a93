"""Random draws that several steps share."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from random import Random

from ebench.world import Row, World


def between(rng: Random, earliest: datetime, latest: datetime) -> datetime:
    return earliest + timedelta(minutes=rng.randint(0, max(0, (latest - earliest) // timedelta(minutes=1))))


def lately(rng: Random, player: Row, days: int) -> datetime:
    """A moment in the last days for which the player was around."""
    return between(
        rng, max(player["joined_at"], player["last_seen_at"] - timedelta(days)), player["last_seen_at"]
    )


def sometimes(rng: Random, chance: float, texts: Sequence[str]) -> str | None:
    return rng.choice(texts) if rng.random() < chance else None


def near(rng: Random, players: Sequence[Row], index: int, spread: float) -> Row:
    """Players stand in a ring and mix with their neighbours, so circles overlap as much in a world of any size."""
    return players[(index + round(rng.gauss(0, spread))) % len(players)]


def friends_of(world: World, player_id: str) -> list[Row]:
    """Closest first."""
    pairs = world.where("friendships", a_id=player_id) + world.where("friendships", b_id=player_id)
    pairs.sort(key=lambda pair: -pair["intimacy"])
    return [world.get("players", pair["b_id" if pair["a_id"] == player_id else "a_id"]) for pair in pairs]
