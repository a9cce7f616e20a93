"""Rooms planned for the coming week, and a few that are over."""

from datetime import timedelta

from ebench.world import Filling, Row, fills

from ..schema import MODES
from .draws import between, friends_of, near, sometimes

NAMES = [
    "Ladder push",
    "Scrim night",
    "No tilt zone",
    "New hero practice",
    "Chill games",
    "Draft drills",
    "After work",
]
NOTES = ["Mic needed.", "We start on time.", "Best of three.", "Bring a hero you've never played."]
MESSAGES = ["Need one more!", "You in?", "We need a tank.", "Same as last week."]


def _host(f: Filling, host: Row, name: str, circle: list[Row]) -> None:
    rng, now = f.rng, f.world.now
    is_open = rng.random() < 0.9
    day = rng.randint(1, 6) if is_open else -rng.randint(1, 6)
    starts_at = now + timedelta(days=day, minutes=30 * rng.randint(0, 10))
    latest = min(host["last_seen_at"], starts_at)
    room = f.world.insert(
        "rooms",
        host_id=host["player_id"],
        name=name,
        mode=rng.choice(MODES),
        capacity=rng.choice([5, 6, 8, 10, 10, 10]),
        starts_at=starts_at,
        status="open" if is_open else "closed",
        note=sometimes(rng, 0.4, NOTES),
        created_at=latest - timedelta(minutes=rng.randint(5000, 14_000)),
    )
    seats = [(host, room["created_at"])]
    for guest in rng.sample(circle, min(len(circle), rng.randint(9, 17))):
        sent_at = between(rng, room["created_at"], latest)
        status = rng.choices(["pending", "accepted", "declined"], [58, 32, 10])[0]
        if guest["last_seen_at"] < sent_at or (status == "accepted" and len(seats) == room["capacity"]):
            status = "pending"
        answered_at = between(rng, sent_at, min(guest["last_seen_at"], starts_at))
        if status == "accepted":
            seats.append((guest, answered_at))
        if status == "pending" and not is_open:
            status, answered_at = "cancelled", starts_at
        f.world.insert(
            "room_invitations",
            room_id=room["room_id"],
            player_id=guest["player_id"],
            message=sometimes(rng, 0.2, MESSAGES),
            status=status,
            sent_at=sent_at,
            answered_at=None if status == "pending" else answered_at,
        )
    for player, joined_at in seats if is_open else []:
        f.world.insert(
            "room_members", room_id=room["room_id"], player_id=player["player_id"], joined_at=joined_at
        )


@fills("rooms", second_pass=True)
def rooms(f: Filling) -> None:
    players = f.world.where("players")
    for index, host in enumerate(players):
        if host["last_seen_at"] > f.world.now - timedelta(3) and f.rng.random() < 0.38:
            known = friends_of(f.world, host["player_id"])[:16] + [
                near(f.rng, players, index, 35) for _ in range(8)
            ]
            circle = {player["player_id"]: player for player in known if player is not host}
            for name in f.rng.sample(NAMES, f.rng.randint(1, 5)):
                _host(f, host, name, list(circle.values()))
