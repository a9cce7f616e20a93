"""Listening history. Libraries, playlists and comments all grow out of it, in the second pass."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta

from ebench.world import Filling, Row, fills

from ..schema import HISTORY_STARTS
from .draws import circles, some, song_release, songs_by, weighted

# Hours past 23 are the small hours of the next day, so that one day's sitting never overlaps another's.
HOURS = [7, 8, 8, 9, 12, 13, 15, 17, 18, 18, 19, 20, 21, 21, 22, 22, 23, 23, 24, 25, 26]
DEVICES = {"phone": 5, "laptop": 3, "speaker": 3, "car": 2}

Play = tuple[datetime, str, str, int, str]


@fills("plays")
def plays(f: Filling) -> None:
    everyone = [artist["artist_id"] for artist in f.world.where("artists")]
    history: list[Play] = []
    for circle in circles(f):
        scene = {artist: 1 / (rank + 3) for rank, artist in enumerate(some(f.rng, everyone, 30))}
        for user in circle:
            taste = list(dict.fromkeys(weighted(f.rng, scene, 15) + some(f.rng, everyone, 7)))
            history.extend(_history_of(f, user, taste))
    for played_at, user, song, seconds, device in sorted(history):
        f.world.insert(
            "plays", user_id=user, song_id=song, played_at=played_at, seconds_played=seconds, device=device
        )


def _history_of(f: Filling, user: str, taste: list[str]) -> Iterator[Play]:
    days = (f.world.now.date() - HISTORY_STARTS).days
    if f.world.get("users", user)["closed"]:
        days //= 2
    liking = {}
    for rank, artist in enumerate(taste):
        songs = songs_by(f, [artist])
        typical = sum(song["streams"] for song in songs)
        for song in songs:
            liking[song["song_id"]] = song["streams"] / typical * f.rng.lognormvariate(0, 1.3) / (rank + 4)
    tired_of = {song for song in liking if f.rng.random() < 0.2}
    month, pool, weights = 0, [], []
    for day in sorted(f.rng.sample(range(days), int(days * f.rng.uniform(0.3, 0.42)))):
        start = datetime.combine(HISTORY_STARTS, time()) + timedelta(days=day)
        if start.month != month:
            month, phase = start.month, {artist: f.rng.lognormvariate(0, 0.9) for artist in taste}
            pool = [f.world.get("songs", song) for song in liking if song_release(f, song) <= start]
            weights = [liking[song["song_id"]] * phase[song["artist_id"]] for song in pool]
        clock = start + timedelta(hours=f.rng.choice(HOURS), minutes=f.rng.randrange(60))
        device = f.rng.choices(list(DEVICES), list(DEVICES.values()))[0]
        for song in _sitting(f, pool, weights):
            seconds = _seconds_played(f, song, skip_chance=0.7 if song["song_id"] in tired_of else 0.07)
            yield clock, user, song["song_id"], seconds, device
            clock += timedelta(minutes=seconds // 60 + 1)


def _sitting(f: Filling, pool: list[Row], weights: list[float]) -> list[Row]:
    mix = f.rng.choices(pool, weights, k=f.rng.randint(2, 6))
    if f.rng.random() < 0.15:
        return f.world.where("songs", album_id=mix[0]["album_id"])[: f.rng.randint(3, 7)]
    return mix


def _seconds_played(f: Filling, song: Row, skip_chance: float) -> int:
    if f.rng.random() < skip_chance:
        return f.rng.choice([f.rng.randint(3, 29), f.rng.randint(3, 29), f.rng.randint(3, 29), 30])
    return int(song["seconds"]) if f.rng.random() < 0.85 else f.rng.randint(31, song["seconds"])
