"""Comments, replies and likes. A repair then counts the likes."""

from ebench.world import Filling, Row, fills

from . import words
from .draws import circles, moment, played, some, song_release, weighted


@fills("comments", second_pass=True)
def threads(f: Filling) -> None:
    for circle in circles(f):
        for user in circle:
            for song in weighted(f.rng, played(f, user), f.rng.randint(10, 24)):
                posted_at = moment(f, song_release(f, song))
                top = f.world.insert(
                    "comments", song_id=song, user_id=user, text=words.comment(f.rng), posted_at=posted_at
                )
                _like(f, top, circle, f.rng.choice([0, 0, 1, 1, 2, 3, 3, 4, 5, 7, 9]))
                _reply(f, top, circle)


def _reply(f: Filling, top: Row, circle: list[str]) -> None:
    latest = top
    for _ in range(f.rng.choice([0, 0, 0, 1, 1, 2, 3])):
        author_is_back = f.rng.random() < (0.1 if latest["user_id"] == top["user_id"] else 0.45)
        latest = f.world.insert(
            "comments",
            song_id=top["song_id"],
            user_id=top["user_id"] if author_is_back else f.rng.choice(circle),
            parent_id=top["comment_id"],
            text=f.rng.choice(words.REPLIES),
            posted_at=moment(f, latest["posted_at"]),
        )
        _like(f, latest, circle, f.rng.choice([0, 0, 0, 1, 1, 2, 3, 6]))


def _like(f: Filling, comment: Row, circle: list[str], count: int) -> None:
    for user in some(f.rng, circle, count):
        if user != comment["user_id"]:
            f.world.insert("comment_likes", comment_id=comment["comment_id"], user_id=user)
