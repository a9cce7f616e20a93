"""What the game's makers publish: seasons, tiers, heroes and skins. It is the same size at any scale."""

from datetime import date, timedelta
from itertools import pairwise, product

from ebench.world import Filling, fills

from ..schema import ROLES

SEASONS = ["Ashen Crown", "Long Frost", "Thawing Tide", "Lantern War"]
SEASON_STARTS = [
    date(2025, 7, 21),
    date(2025, 10, 20),
    date(2026, 1, 19),
    date(2026, 4, 20),
    date(2026, 7, 20),
]
TIERS = {
    "Copper": 0,
    "Iron": 800,
    "Jade": 1200,
    "Amber": 1600,
    "Onyx": 2000,
    "Starlit": 2400,
    "Sovereign": 2800,
}
NAME_STARTS = [
    "Bral",
    "Cael",
    "Dov",
    "Esk",
    "Fenn",
    "Gorv",
    "Hal",
    "Isk",
    "Jurr",
    "Morv",
    "Oss",
    "Quel",
    "Teth",
    "Vysh",
]
NAME_ENDS = ["adra", "essin", "orek", "ubel", "ythe", "anno", "imar"]
DOMAINS = ["Salt", "Cinder", "Marsh", "Glass", "Thorn", "Dusk", "Copper", "Gale", "Bell", "Moth"]
CALLINGS = {
    "tank": "Bulwark",
    "fighter": "Duellist",
    "mage": "Seer",
    "marksman": "Fowler",
    "support": "Mender",
}
LOOKS = [
    "Harvest",
    "Clockwork",
    "Deep Sea",
    "Midwinter",
    "Carnival",
    "Gilded",
    "Stormborn",
    "Orchard",
    "Paper",
]
SKIN_PRICES = {
    "common": [150, 200, 250],
    "rare": [300, 400, 450],
    "epic": [500, 600, 750],
    "legendary": [900, 1200],
}


@fills("seasons")
def seasons(f: Filling) -> None:
    for name, (start, following) in zip(SEASONS, pairwise(SEASON_STARTS), strict=True):
        f.world.insert("seasons", name=name, starts_on=start, ends_on=following - timedelta(1))


@fills("rank_tiers")
def rank_tiers(f: Filling) -> None:
    for tier, (low, above) in zip(TIERS, pairwise([*TIERS.values(), 10_000]), strict=True):
        f.world.insert("rank_tiers", tier=tier, min_points=low, max_points=above - 1, season_reward=500 + low)


@fills("heroes")
def heroes(f: Filling) -> None:
    names = f.rng.sample([start + end for start, end in product(NAME_STARTS, NAME_ENDS)], 50)
    for index, (name, (domain, role)) in enumerate(zip(names, product(DOMAINS, ROLES), strict=True)):
        f.world.insert(
            "heroes",
            name=name,
            epithet=f"the {domain} {CALLINGS[role]}",
            role=role,
            difficulty=f.rng.randint(1, 5),
            price_gold=50 * f.rng.randint(12 + index, 48 + 3 * index // 2),
            released_on=date(2023, 3, 1) + timedelta(weeks=2 * max(0, index - 19)),
            on_sale=index % 7 != 6,
        )


@fills("skins")
def skins(f: Filling) -> None:
    for hero in f.world.where("heroes"):
        for look in f.rng.sample(LOOKS, f.rng.randint(3, 6)):
            rarity = f.rng.choices(list(SKIN_PRICES), [3, 4, 3, 1])[0]
            f.world.insert(
                "skins",
                hero_id=hero["hero_id"],
                name=f"{look} {hero['name']}",
                rarity=rarity,
                price_gems=f.rng.choice(SKIN_PRICES[rarity]),
                on_sale=f.rng.random() < 0.8,
            )
