"""Random choices that several steps make."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, time, timedelta
from random import Random
from typing import TypeVar

from ebench.world import Filling, Row

Item = TypeVar("Item")

CIRCLE_SIZE = 32
LIBRARIES_START = datetime(2025, 3, 1)


def some(rng: Random, options: Sequence[Item], count: int) -> list[Item]:
    return rng.sample(options, min(count, len(options)))


def weighted(rng: Random, weights: Mapping[str, float], count: int) -> list[str]:
    """Up to `count` different keys, the heavier ones more likely."""
    return sorted(weights, key=lambda key: rng.expovariate(weights[key]))[:count]


def moment(f: Filling, *after: datetime) -> datetime:
    """A whole minute, later than all of `after` and not in the future."""
    start = max([LIBRARIES_START, *after])
    minutes = (f.world.now - start) // timedelta(minutes=1)
    return start + timedelta(minutes=f.rng.randint(min(1, minutes), minutes))


def album_release(f: Filling, album_id: str) -> datetime:
    return datetime.combine(f.world.get("albums", album_id)["released_on"], time())


def song_release(f: Filling, song_id: str) -> datetime:
    return album_release(f, f.world.get("songs", song_id)["album_id"])


def circles(f: Filling) -> list[list[str]]:
    """Groups of users who know each other and like much the same artists, at any scale."""
    users = [user["user_id"] for user in f.world.where("users")]
    count = max(1, round(len(users) / CIRCLE_SIZE))
    return [users[index::count] for index in range(count)]


def played(f: Filling, user_id: str, column: str = "song_id") -> Counter[str]:
    """A user's plays, counted by song, album or artist."""
    return Counter(
        f.world.get("songs", play["song_id"])[column] for play in f.world.where("plays", user_id=user_id)
    )


def songs_by(f: Filling, artist_ids: Sequence[str]) -> list[Row]:
    return [song for artist_id in artist_ids for song in f.world.where("songs", artist_id=artist_id)]
