"""What each player owns, has paid for and wishes for."""

from datetime import datetime, timedelta
from typing import Any

from ebench.world import Filling, Row, fills

from .draws import between, friends_of, lately, sometimes

STARTER_HEROES = 8
GIFT_NOTES = [
    "Happy birthday!",
    "Now you have no excuse.",
    "For carrying me all season.",
    "You'd be good at this one.",
]


def _receipt(f: Filling, player: Row, item: Row, currency: str, at: datetime, **more: Any) -> None:
    values = {
        "buyer_id": player["player_id"],
        "recipient_id": player["player_id"],
        "hero_id": item["hero_id"],
    }
    price = item[f"price_{currency}"] * f.rng.choice([10, 10, 10, 8, 5]) // 10
    f.world.insert("purchases", **values | more, price=price, currency=currency, purchased_at=at)


def _acquire(f: Filling, player: Row, hero: Row, at: datetime) -> None:
    owner = {"player_id": player["player_id"]}
    worn = None
    for skin in f.world.where("skins", hero_id=hero["hero_id"]):
        if f.rng.random() < (0.05 if at == player["joined_at"] else 0.13):
            bought_at = between(f.rng, at, player["last_seen_at"])
            f.world.insert("player_skins", **owner, skin_id=skin["skin_id"], acquired_at=bought_at)
            if skin["on_sale"]:
                _receipt(f, player, skin, "gems", bought_at, skin_id=skin["skin_id"])
            worn = skin["skin_id"] if f.rng.random() < 0.7 else worn
    settings = {"favourite": f.rng.random() < 0.25, "equipped_skin_id": worn}
    f.world.insert("player_heroes", **owner, hero_id=hero["hero_id"], acquired_at=at, **settings)


def _buy(f: Filling, player: Row, hero: Row) -> None:
    at = lately(f.rng, player, f.rng.choice([35, 35, 400]))
    _acquire(f, player, hero, at)
    _receipt(f, player, hero, "gold", at)


@fills("player_heroes")
def collections(f: Filling) -> None:
    rng, heroes = f.rng, f.world.where("heroes")
    for player in f.world.where("players"):
        unowned = rng.sample(heroes, len(heroes))
        for _ in range(STARTER_HEROES):
            _acquire(f, player, unowned.pop(), player["joined_at"])
        for _ in range(rng.randint(4, 16)):
            _buy(f, player, unowned.pop())
        if rng.random() < 0.3:
            at = lately(rng, player, 60)
            returned_at = min(at + timedelta(hours=rng.randint(1, 72)), player["last_seen_at"])
            _receipt(f, player, unowned[-1], "gold", at, refunded_at=returned_at)
        for hero in unowned[: rng.choice([0, 2, 3, 5, 8, 12, 14])]:
            wish = {"player_id": player["player_id"], "hero_id": hero["hero_id"]}
            f.world.insert("wishlist", **wish, added_at=lately(rng, player, 120))


@fills("purchases", second_pass=True)
def gifts(f: Filling) -> None:
    for purchase in f.world.where("purchases", skin_id=None, refunded_at=None):
        friends = friends_of(f.world, purchase["recipient_id"]) if f.rng.random() < 0.1 else []
        around = [one for one in friends if one["joined_at"] < purchase["purchased_at"] < one["last_seen_at"]]
        if around:
            message = sometimes(f.rng, 0.6, GIFT_NOTES)
            f.world.update("purchases", purchase, buyer_id=around[0]["player_id"], message=message)
