"""Teams, their members and those who want to join."""

from datetime import timedelta
from itertools import product

from ebench.world import Filling, Row, fills

from .draws import between, lately, near, sometimes

PLAYERS_PER_TEAM = 20
PLACES = [
    "Harbour",
    "Midnight",
    "Granite",
    "Paper",
    "Northgate",
    "Teatime",
    "Bramble",
    "Last Call",
    "Tin",
    "Sunday",
]
BANDS = ["Wardens", "Foxes", "Irregulars", "Lanterns", "Rooks", "Drifters", "Company", "Owls"]
NOTICES = [
    "Practice on Thursdays at eight.",
    "Tell an officer if you'll be away.",
    "Be kind in chat or be gone.",
]
PITCHES = ["Active most evenings.", "My old team broke up.", "Happy to play any role.", "A friend sent me."]


def _found(f: Filling, name: str, members: list[Row]) -> None:
    rng, now = f.rng, f.world.now
    members.sort(
        key=lambda player: (player["status"] != "active", player["last_seen_at"] < now - timedelta(3))
    )
    captain, officers = members[0], rng.randint(2, 4)
    founded_at = between(rng, captain["joined_at"], now - timedelta(110))
    team = f.world.insert(
        "teams",
        name=name,
        region=captain["region"],
        captain_id=captain["player_id"],
        capacity=len(members) + rng.choice([0, 0, 1, 2, 3, 4, 4, 5, 6]),
        min_rank_points=rng.choice([0, 0, 800, 1200, 1200, 1600]),
        recruiting=rng.random() < 0.85,
        treasury=rng.randrange(20_000, 60_000, 50),
        notice=sometimes(rng, 0.8, NOTICES),
        founded_at=founded_at,
    )
    for index, player in enumerate(members):
        joined_at = between(rng, max(founded_at, player["joined_at"]), player["last_seen_at"])
        f.world.insert(
            "team_members",
            team_id=team["team_id"],
            player_id=player["player_id"],
            position="captain" if index == 0 else "officer" if index <= officers else "member",
            contribution=10 * int(rng.expovariate(1 / 300)),
            joined_at=joined_at if index else founded_at,
        )


@fills("team_members")
def teams(f: Filling) -> None:
    players = f.world.where("players")
    names = f.rng.sample(
        [f"{place} {band}" for place, band in product(PLACES, BANDS)], len(PLACES) * len(BANDS)
    )
    for number in range(len(players) // PLAYERS_PER_TEAM):
        edition, index = divmod(number, len(names))
        neighbours = players[number * PLAYERS_PER_TEAM : (number + 1) * PLAYERS_PER_TEAM]
        name = f"{names[index]} {edition + 1}" if edition else names[index]
        _found(f, name, f.rng.sample(neighbours, f.rng.randint(13, 17)))


@fills("team_applications", second_pass=True)
def applications(f: Filling) -> None:
    rng, players = f.rng, f.world.where("players")
    for number, team in enumerate(f.world.where("teams")):
        drawn = [near(rng, players, number * PLAYERS_PER_TEAM + 10, 100) for _ in range(rng.randint(70, 120))]
        for player in {player["player_id"]: player for player in drawn}.values():
            membership = f.world.first("team_members", player_id=player["player_id"])
            pair = {"team_id": team["team_id"], "player_id": player["player_id"]}
            message = sometimes(rng, 0.5, PITCHES)
            if membership is None:
                applied_at = lately(rng, player, 21)
                status, closed_at = "pending", None
                if rng.random() < 0.12:
                    status, closed_at = "rejected", between(rng, applied_at, f.world.now)
            elif membership["joined_at"] > team["founded_at"] + timedelta(3) and rng.random() < 0.3:
                closed_at = membership["joined_at"]
                applied_at = max(player["joined_at"], closed_at - timedelta(hours=rng.randint(1, 72)))
                status = "accepted" if membership["team_id"] == team["team_id"] else "withdrawn"
            else:
                continue
            decided_by = team["captain_id"] if status in ("accepted", "rejected") else None
            outcome = {"status": status, "closed_at": closed_at, "decided_by": decided_by}
            f.world.insert("team_applications", **pair, **outcome, message=message, applied_at=applied_at)
