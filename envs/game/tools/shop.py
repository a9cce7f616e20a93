"""Buying, giving and refunding heroes and skins."""

from datetime import date, timedelta
from typing import Any

from ebench.world import Page, Row, ToolError, World, tool

from ..schema import Role
from .collection import own_hero
from .rules import check_active, credit, fields, newest_first, optional_text, own_friendship, pay

REFUND_PERIOD = timedelta(days=30)


@tool(writes=False)
def list_heroes(world: World, role: Role | None = None) -> Page[Row]:
    """List the game's heroes by name, with their price in gold and whether they are on sale (can be bought)."""
    heroes = world.where("heroes", role=role) if role else world.where("heroes")
    return Page(
        sorted(heroes, key=lambda hero: hero["name"]),
        lambda hero: fields(
            hero, "hero_id", "name", "epithet", "role", "difficulty", "price_gold", "on_sale"
        ),
    )


@tool(writes=False)
def list_skins(world: World, hero_id: str) -> Page[Row]:
    """List a hero's skins, with their price in gems, whether they are on sale and whether you own them."""
    world.get("heroes", hero_id)
    return Page(
        world.where("skins", hero_id=hero_id),
        lambda skin: (
            fields(skin, "skin_id", "name", "rarity", "price_gems", "on_sale")
            | {"owned": bool(world.first("player_skins", player_id=world.user, skin_id=skin["skin_id"]))}
        ),
    )


@tool(writes=True)
def buy_hero(world: World, hero_id: str) -> Row:
    """Buy a hero that is on sale, for gold. It comes off your wishlist."""
    return _sell_hero(world, hero_id, world.user, None)


@tool(writes=True)
def gift_hero(world: World, player_id: str, hero_id: str, message: str | None = None) -> Row:
    """Buy a hero that is on sale for a friend with an active account who lacks it, with your gold. It comes off
    their wishlist. A gift cannot be refunded."""
    own_friendship(world, player_id)
    check_active(world, player_id)
    return _sell_hero(world, hero_id, player_id, optional_text(message))


@tool(writes=True)
def buy_skin(world: World, skin_id: str) -> Row:
    """Buy a skin that is on sale, for gems. You must own its hero. Buying does not equip it."""
    skin = world.get("skins", skin_id)
    own_hero(world, skin["hero_id"])
    if world.first("player_skins", player_id=world.user, skin_id=skin_id):
        raise ToolError(f"You already own {skin_id}.")
    world.insert("player_skins", player_id=world.user, skin_id=skin_id, acquired_at=world.now)
    return _charge(world, skin, "gems", recipient_id=world.user, skin_id=skin_id)


@tool(writes=False, page_size=10)
def list_purchases(world: World) -> Page[Row]:
    """List what you have bought, newest first. A purchase with a skin_id is of that skin, and one without is of
    the hero. refundable_until is the last day for a refund; it is null for gifts and after a refund."""
    return Page(
        newest_first(world.where("purchases", buyer_id=world.user), "purchased_at"),
        lambda purchase: (
            fields(purchase, "purchase_id", "hero_id", "skin_id", "price", "currency", "purchased_at")
            | {
                "gift_to": None if purchase["recipient_id"] == world.user else purchase["recipient_id"],
                "refunded": purchase["refunded_at"] is not None,
                "refundable_until": _last_refund_day(purchase),
            }
        ),
    )


@tool(writes=True)
def refund_purchase(world: World, purchase_id: str) -> Row:
    """Return a hero or skin that you bought for yourself, up to and including its refundable_until day, for the
    price you paid. You lose the item. Skins of a returned hero stay yours."""
    purchase = world.get("purchases", purchase_id)
    if purchase["buyer_id"] != world.user:
        raise ToolError(f"{purchase_id} is another player's purchase.")
    if (last_day := _last_refund_day(purchase)) is None:
        raise ToolError(f"{purchase_id} was {'already refunded' if purchase['refunded_at'] else 'a gift'}.")
    if last_day < world.now.date():
        raise ToolError(f"{purchase_id} could be refunded only until {last_day}.")
    if skin_id := purchase["skin_id"]:
        for wearer in world.where("player_heroes", player_id=world.user, equipped_skin_id=skin_id):
            world.update("player_heroes", wearer, equipped_skin_id=None)
        world.delete("player_skins", world.get("player_skins", world.user, skin_id))
    else:
        world.delete("player_heroes", own_hero(world, purchase["hero_id"]))
    world.update("purchases", purchase, refunded_at=world.now)
    currency = purchase["currency"]
    return {
        "refunded": purchase_id,
        f"{currency}_left": credit(world, world.user, purchase["price"], currency),
    }


def _last_refund_day(purchase: Row) -> date | None:
    if purchase["refunded_at"] or purchase["recipient_id"] != purchase["buyer_id"]:
        return None
    bought_on: date = purchase["purchased_at"].date()
    return bought_on + REFUND_PERIOD


def _sell_hero(world: World, hero_id: str, recipient_id: str, message: str | None) -> Row:
    hero = world.get("heroes", hero_id)
    if world.first("player_heroes", player_id=recipient_id, hero_id=hero_id):
        raise ToolError(f"{recipient_id} already owns {hero['name']}.")
    world.insert("player_heroes", player_id=recipient_id, hero_id=hero_id, acquired_at=world.now)
    if wish := world.first("wishlist", player_id=recipient_id, hero_id=hero_id):
        world.delete("wishlist", wish)
    return _charge(world, hero, "gold", recipient_id=recipient_id, message=message)


def _charge(world: World, item: Row, currency: str, **receipt: Any) -> Row:
    if not item["on_sale"]:
        raise ToolError(f"{item['name']} is not on sale.")
    price = item[f"price_{currency}"]
    left = pay(world, price, currency)
    receipt |= {"buyer_id": world.user, "hero_id": item["hero_id"], "purchased_at": world.now}
    purchase = world.insert("purchases", price=price, currency=currency, **receipt)
    return fields(purchase, "purchase_id", "price") | {f"{currency}_left": left}
