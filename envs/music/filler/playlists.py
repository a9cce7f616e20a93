"""Playlists, with their collaborators, songs and saves."""

from datetime import timedelta

from ebench.world import Filling, Row, fills

from . import words
from .draws import LIBRARIES_START, moment, played, some, song_release, songs_by, weighted


@fills("playlists")
def playlists(f: Filling) -> None:
    for user in f.world.where("users"):
        names = f.rng.sample(words.PLAYLISTS, f.rng.randint(4, 7))
        if f.rng.random() < 0.1:
            names.append(names[0])
        for name in names:
            f.world.insert(
                "playlists",
                owner_id=user["user_id"],
                name=name,
                description=f.rng.choice(words.DESCRIPTIONS) if f.rng.random() < 0.4 else None,
                public=f.rng.random() < 0.55,
                created_at=LIBRARIES_START + timedelta(minutes=f.rng.randrange(400 * 24 * 60)),
            )


@fills("playlist_songs", second_pass=True)
def collaborators_and_songs(f: Filling) -> None:
    repertoire = {user["user_id"]: _repertoire(f, user["user_id"]) for user in f.world.where("users")}
    for playlist in f.world.where("playlists"):
        owner = playlist["owner_id"]
        _add(
            f, playlist, owner, weighted(f.rng, repertoire[owner], f.rng.choice([8, 12, 16, 21, 25, 30, 36]))
        )
        friends = [follow["followed_id"] for follow in f.world.where("user_follows", follower_id=owner)]
        for friend in some(f.rng, friends, f.rng.choice([0, 0, 2, 3, 4, 5])):
            role = f.rng.choice(["editor", "editor", "editor", "viewer"])
            f.world.insert("collaborators", playlist_id=playlist["playlist_id"], user_id=friend, role=role)
            if role == "editor":
                _add(f, playlist, friend, weighted(f.rng, repertoire[friend], f.rng.randint(0, 4)))


@fills("saved_playlists", second_pass=True)
def saved_playlists(f: Filling) -> None:
    for user in (row["user_id"] for row in f.world.where("users")):
        on_show = [
            playlist
            for follow in f.world.where("user_follows", follower_id=user)
            for playlist in f.world.where("playlists", owner_id=follow["followed_id"], public=True)
        ]
        for playlist in some(f.rng, on_show, f.rng.randint(6, 14)):
            saved_at = moment(f, playlist["created_at"])
            f.world.insert(
                "saved_playlists", user_id=user, playlist_id=playlist["playlist_id"], saved_at=saved_at
            )


def _repertoire(f: Filling, user: str) -> dict[str, float]:
    counts = played(f, user)
    known = songs_by(f, list(played(f, user, "artist_id")))
    return {song["song_id"]: counts[song["song_id"]] + 0.2 for song in known}


def _add(f: Filling, playlist: Row, user: str, songs: list[str]) -> None:
    for song in songs:
        entry = {"playlist_id": playlist["playlist_id"], "song_id": song}
        if not f.world.first("playlist_songs", **entry):
            added_at = moment(f, playlist["created_at"], song_release(f, song))
            f.world.insert("playlist_songs", **entry, added_by=user, added_at=added_at)
