"""What `sample` and `derive` share: parameters drawn from a world, and their binding into SQL."""

from collections.abc import Iterable
from datetime import date, timedelta
from random import Random
from typing import Any

from ebench.tasks import Family, Params, pick
from ebench.world import Row, World

Targets = dict[str, Any]


class MusicFamily(Family):
    users = "SELECT user_id FROM users WHERE NOT closed"


def bound(p: Params, variant: str | None) -> dict[str, Any]:
    """Lets a query name each parameter, and `$variant` for the mistake to make."""
    return {**vars(p), "variant": variant or ""}


def day_between(rng: Random, first: str, last: str) -> date:
    start = date.fromisoformat(first)
    return start + timedelta(days=rng.randint(0, (date.fromisoformat(last) - start).days))


def playlist_names(world: World, at_least: int) -> list[str]:
    """The user's playlists of some size that a name alone identifies."""
    return world.column(
        """SELECT name FROM playlists JOIN playlist_songs USING (playlist_id) WHERE owner_id = $user
           GROUP BY name HAVING count(DISTINCT playlist_id) = 1 AND count(*) >= $size ORDER BY name""",
        size=at_least,
    )


def a_playlist(world: World, rng: Random, at_least: int = 1) -> str:
    return pick(rng, playlist_names(world, at_least))


def playlist_id(world: World, name: str) -> str:
    return str(world.where("playlists", owner_id=world.user, name=name)[0]["playlist_id"])


def as_entries(rows: Iterable[Row]) -> list[tuple[str, str]]:
    return [(row["playlist_id"], row["song_id"]) for row in rows]
