"""Favourites, saved and rated albums, and followed artists: mostly what a listener plays, but not only."""

from ebench.world import Filling, fills

from . import words
from .draws import album_release, moment, played, some, song_release, songs_by, weighted


@fills("favourites", second_pass=True)
def favourites(f: Filling) -> None:
    for user in (row["user_id"] for row in f.world.where("users")):
        known = {song["song_id"]: song["streams"] for song in songs_by(f, list(played(f, user, "artist_id")))}
        chosen = weighted(f.rng, played(f, user), f.rng.randint(28, 48)) + weighted(
            f.rng, known, f.rng.randint(14, 26)
        )
        for song in dict.fromkeys(chosen):
            f.world.insert(
                "favourites", user_id=user, song_id=song, added_at=moment(f, song_release(f, song))
            )


@fills("saved_albums", second_pass=True)
def saved_and_rated_albums(f: Filling) -> None:
    albums = [album["album_id"] for album in f.world.where("albums")]
    quality = {album: f.rng.gauss(3.6, 0.7) for album in albums}
    for user in (row["user_id"] for row in f.world.where("users")):
        heard = played(f, user, "album_id")
        for album in dict.fromkeys(weighted(f.rng, heard, f.rng.randint(14, 24)) + some(f.rng, albums, 6)):
            f.world.insert(
                "saved_albums", user_id=user, album_id=album, saved_at=moment(f, album_release(f, album))
            )
        for album in weighted(f.rng, heard, f.rng.randint(12, 26)):
            stars = min(5, max(1, round(f.rng.gauss(quality[album], 0.8))))
            review = f.rng.choice(words.REVIEWS[stars]) if f.rng.random() < 0.25 else None
            f.world.insert("ratings", user_id=user, album_id=album, stars=stars, review=review)


@fills("artist_follows", second_pass=True)
def artist_follows(f: Filling) -> None:
    artists = [artist["artist_id"] for artist in f.world.where("artists")]
    for user in (row["user_id"] for row in f.world.where("users")):
        heard = list(played(f, user, "artist_id"))
        for artist in dict.fromkeys(
            some(f.rng, heard, f.rng.randint(12, 17)) + some(f.rng, artists, f.rng.randint(7, 14))
        ):
            f.world.insert(
                "artist_follows",
                user_id=user,
                artist_id=artist,
                alerts=f.rng.random() < 0.4,
                followed_at=moment(f),
            )
