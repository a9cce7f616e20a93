"""Accounts and their past seasons."""

from datetime import timedelta

from ebench.world import Filling, fills

from ..schema import REGIONS, ROLES
from .catalogue import TIERS
from .draws import between, sometimes

FEWEST_PLAYERS = 120
"""With fewer, overlapping matches could run out of free players."""
MOODS = [
    "Sleepy",
    "Rusty",
    "Quiet",
    "Salty",
    "Lucky",
    "Feral",
    "Tiny",
    "Grumpy",
    "Velvet",
    "Soggy",
    "Brisk",
    "Hollow",
    "Noble",
    "Dizzy",
    "Misty",
    "Crispy",
]
THINGS = [
    "Otter",
    "Turnip",
    "Heron",
    "Anvil",
    "Moth",
    "Badger",
    "Kettle",
    "Comet",
    "Noodle",
    "Lynx",
    "Pebble",
    "Wren",
    "Pickle",
    "Walrus",
    "Acorn",
    "Yak",
]
BIOS = [
    "Evenings only, two kids.",
    "Will fill any role but I'll complain about it.",
    "No mic, good pings.",
    "Looking for a duo who doesn't tilt.",
    "Back after a year off, be gentle.",
    "Night shift, so I play at odd hours.",
    "Here for the brawls.",
    "One more game and then bed.",
]


def tier_of(points: int) -> str:
    return [tier for tier, lowest in TIERS.items() if lowest <= points][-1]


def _nickname(f: Filling, taken: set[str]) -> str:
    name = stem = f.rng.choice(MOODS) + f.rng.choice(THINGS) if f.rng.random() < 0.75 else f.fake.user_name()
    while name in taken:
        name = f"{stem}{f.rng.choice(['', '_'])}{f.rng.randint(2, 999)}"
    taken.add(name)
    return name


@fills("players")
def players(f: Filling) -> None:
    rng, now = f.rng, f.world.now
    taken: set[str] = set()
    for index in range(max(FEWEST_PLAYERS, f.count(240))):
        status = rng.choices(["active", "banned", "closed"], [91, 5, 4])[0]
        is_away = status != "active" or rng.random() < 0.17
        least_days, most_days = (3, 25) if status != "active" else (6, 80) if is_away else (0, 2)
        points = max(100, round(rng.gauss(1700, 520) / 5) * 5)
        f.world.insert(
            "players",
            nickname=_nickname(f, taken),
            status=status,
            region=REGIONS[index // 60 % 4] if rng.random() < 0.7 else rng.choice(REGIONS),
            level=points // 50 + rng.randint(3, 30),
            rank_points=points,
            tier=tier_of(points),
            main_role=rng.choices(ROLES, [3, 5, 5, 5, 3])[0],
            conduct=rng.randrange(20, 90, 5)
            if status == "banned"
            else round(rng.triangular(35, 105, 95) // 5) * 5,
            gold=rng.randrange(3000, 30_000, 10),
            gems=rng.randrange(600, 7000, 10),
            bio=sometimes(rng, 0.35, BIOS),
            joined_at=between(rng, now - timedelta(760), now - timedelta(120)),
            last_seen_at=between(rng, now - timedelta(most_days), now - timedelta(least_days)),
        )


@fills("season_results")
def season_results(f: Filling) -> None:
    finished = f.world.where("seasons")[:-1]
    for player in f.world.where("players"):
        for season in finished:
            if player["joined_at"].date() < season["ends_on"] and f.rng.random() < 0.9:
                final = max(0, player["rank_points"] + round(f.rng.gauss(-30, 260) / 5) * 5)
                peak = final + f.rng.randrange(0, 300, 5)
                f.world.insert(
                    "season_results",
                    player_id=player["player_id"],
                    season_id=season["season_id"],
                    final_points=final,
                    final_tier=tier_of(final),
                    peak_points=peak,
                    peak_tier=tier_of(peak),
                )
