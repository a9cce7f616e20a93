"""Accounts, follows between them, and recommendations."""

from datetime import date, datetime, timedelta

from ebench.world import Filling, fills

from . import words
from .draws import circles, moment, played, some, song_release, weighted


@fills("users")
def users(f: Filling) -> None:
    names: list[str] = []
    for index in range(max(8, f.count(64))):
        names.append(
            f.rng.choice(names) if index % 20 == 19 else f"{f.fake.first_name()} {f.fake.last_name()}"
        )
        first, last = names[-1].lower().split()
        handle = f.rng.choice(
            [f"{first}_{last}", f"{first[0]}{last}", f"{first}_{f.rng.choice(words.NOUNS).lower()}"]
        )
        while f.world.first("users", handle=handle):
            handle += str(f.rng.randint(2, 9))
        f.world.insert(
            "users",
            handle=handle,
            name=names[-1],
            country=f.rng.choice(words.COUNTRIES),
            bio=f.rng.choice(words.BIOS) if f.rng.random() < 0.5 else None,
            plan=f.rng.choice(["free", "premium", "premium"]),
            private=index % 9 == 4,
            closed=index % 11 == 6,
            joined_on=date(2025, 2, 28) - timedelta(days=f.rng.randrange(2000)),
        )


@fills("user_follows")
def user_follows(f: Filling) -> None:
    everyone = [user["user_id"] for user in f.world.where("users")]

    def follow(follower: str, followed: str) -> None:
        pair = {"follower_id": follower, "followed_id": followed}
        if follower != followed and not f.world.first("user_follows", **pair):
            f.world.insert("user_follows", **pair, followed_at=moment(f))

    for circle in circles(f):
        for user in circle:
            for other in some(f.rng, circle, f.rng.randint(6, 13)) + some(
                f.rng, everyone, f.rng.randint(1, 5)
            ):
                follow(user, other)
                if f.rng.random() < 0.4:
                    follow(other, user)


@fills("recommendations", second_pass=True)
def recommendations(f: Filling) -> None:
    sent = []
    for user in f.world.where("users"):
        followers = f.world.where("user_follows", followed_id=user["user_id"])
        if not followers:
            continue
        songs = weighted(f.rng, played(f, user["user_id"]), 25)
        for follow in f.rng.choices(followers, k=f.rng.randint(25, 60)):
            song = f.rng.choice(songs)
            sent_at = moment(f, datetime(2026, 2, 1), follow["followed_at"], song_release(f, song))
            sent.append((sent_at, user["user_id"], follow["follower_id"], song))
    for sent_at, sender, recipient, song in sorted(sent):
        f.world.insert(
            "recommendations",
            sender_id=sender,
            recipient_id=recipient,
            song_id=song,
            note=f.rng.choice(words.NOTES) if f.rng.random() < 0.3 else None,
            status=f.rng.choices(["pending", "accepted", "dismissed"], [6, 2, 2])[0],
            sent_at=sent_at,
        )
