"""Friendships, blacklists, friend requests and mail."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from ebench.world import Filling, Row, fills

from ..schema import GROUPS, OFFENCES
from .draws import between, friends_of, lately, near, sometimes

REMARKS = [
    "from work",
    "great tank",
    "only plays weekends",
    "cousin's friend",
    "tilts easily",
    "owes me a skin",
]
HELLOS = [
    "gg, play again?",
    "You carried that one.",
    "Need a duo for ranked.",
    "We met in a brawl yesterday.",
    "hi",
]
GRUDGES = ["Never again.", "Threw the game on purpose.", "Wouldn't stop pinging.", "Might have been lag."]
REWARDS = {
    "Weekly quests": "You finished this week's quests.",
    "Sorry for the downtime": "Maintenance ran long. Please accept this.",
    "Login streak": "Seven days in a row!",
    "Festival prize": "Thanks for taking part in the lantern festival.",
    "Report upheld": "We acted on a player you reported.",
}
NOTICES = {
    "Patch notes": "Towers are sturdier and marksmen a little slower.",
    "Keep your account safe": "We will never ask for your password.",
    "Planned maintenance": "Servers rest on Tuesday from 04:00 to 06:00.",
}
LETTERS = {
    "Tonight?": "I'm on after nine if you want to queue.",
    "That last fight": "Watch the replay, I swear I hit that.",
    "Away for a bit": "Exams. Back in two weeks.",
    "Which hero next": "Saving up, can't decide. Any advice?",
}


def _half(f: Filling, half: str, player: Row, since: timedelta, intimacy: int) -> dict[str, Any]:
    sent_at = lately(f.rng, player, 14)
    has_sent = intimacy > 0 and sent_at > f.world.now - since and f.rng.random() < 0.65
    return {
        f"{half}_starred": f.rng.random() < (0.4 if intimacy > 400 else 0.15),
        f"{half}_muted": f.rng.random() < 0.06,
        f"{half}_group": f.rng.choices(GROUPS, [62, 15, 8, 8, 7])[0],
        f"{half}_remark": sometimes(f.rng, 0.08, REMARKS),
        f"{half}_flowers_on": sent_at.date() if has_sent else None,
    }


def _befriend(f: Filling, *pair: Row) -> None:
    a, b = sorted(pair, key=lambda player: player["player_id"])
    met = between(f.rng, max(a["joined_at"], b["joined_at"]), min(a["last_seen_at"], b["last_seen_at"]))
    intimacy = 10 * int(f.rng.expovariate(1 / 28))
    halves = _half(f, "a", a, f.world.now - met, intimacy) | _half(f, "b", b, f.world.now - met, intimacy)
    f.world.insert(
        "friendships", a_id=a["player_id"], b_id=b["player_id"], since=met.date(), intimacy=intimacy, **halves
    )


@fills("friendships")
def relations(f: Filling) -> None:
    rng, players = f.rng, f.world.where("players")
    related: set[frozenset[str]] = set()

    def strangers(tries: list[int], spread: int) -> Iterator[tuple[Row, Row]]:
        for index, player in enumerate(players):
            for _ in range(rng.choice(tries)):
                other = near(rng, players, index, spread)
                pair = frozenset([player["player_id"], other["player_id"]])
                if len(pair) == 2 and pair not in related:
                    related.add(pair)
                    yield player, other

    for player, other in strangers([5, 10, 14, 18, 24, 30], 22):
        _befriend(f, player, other)
    for player, other in strangers([1, 3, 5, 8, 18, 24], 55):
        f.world.insert(
            "blacklist",
            player_id=player["player_id"],
            blocked_id=other["player_id"],
            reason=rng.choice(OFFENCES),
            note=sometimes(rng, 0.15, GRUDGES),
            blocked_at=max(lately(rng, player, 150), other["joined_at"]),
        )
    for player, sender in strangers([3, 6, 10, 16, 30, 38], 40):
        status = rng.choices(["pending", "declined", "withdrawn"], [82, 12, 6])[0]
        sent_at = lately(rng, sender, 30)
        f.world.insert(
            "friend_requests",
            sender_id=sender["player_id"],
            recipient_id=player["player_id"],
            message=sometimes(rng, 0.35, HELLOS),
            status=status,
            sent_at=sent_at,
            answered_at=None if status == "pending" else between(rng, sent_at, f.world.now),
        )


@fills("mail", second_pass=True)
def mail(f: Filling) -> None:
    rng = f.rng
    for player in f.world.where("players"):
        friends = friends_of(f.world, player["player_id"])
        for _ in range(rng.choice([4, 6, 9, 14, 24, 32])):
            texts = rng.choices([REWARDS, NOTICES, LETTERS if friends else NOTICES], [7, 1, 2])[0]
            subject = rng.choice(list(texts))
            sent_at = between(rng, f.world.now - timedelta(35), f.world.now)
            letter = {
                "recipient_id": player["player_id"],
                "subject": subject,
                "body": texts[subject],
                "sent_at": sent_at,
            }
            if texts is LETTERS:
                sender = rng.choice(friends)
                letter |= {"sender_id": sender["player_id"], "sent_at": lately(rng, sender, 35)}
            if texts is REWARDS:
                letter |= {
                    "gold": rng.randrange(50, 600, 10),
                    "gems": rng.choice([0, 0, 0, 10, 20, 50]),
                    "claim_by": sent_at.date() + timedelta(rng.choice([14, 21, 30])),
                    "claimed": sent_at < player["last_seen_at"] and rng.random() < 0.25,
                }
            f.world.insert("mail", **letter)
