"""The heroes and skins that a player owns or wishes for."""

from typing import Annotated

from ebench.world import Page, Row, ToolError, World, tool

from .rules import PlayerOrYou, fields, newest_first, own_friendship, player_or_you


def own_hero(world: World, hero_id: str) -> Row:
    hero = world.get("heroes", hero_id)
    if (owned := world.first("player_heroes", player_id=world.user, hero_id=hero_id)) is None:
        raise ToolError(f"You don't own {hero['name']}.")
    return owned


def hero_named(world: World, hero_id: str) -> dict[str, str]:
    return fields(world.get("heroes", hero_id), "hero_id", "name")


@tool(writes=False, page_size=15)
def list_my_heroes(world: World) -> Page[Row]:
    """List the heroes you own, newest first, with whether each is a favourite and the skin it wears."""
    return Page(
        newest_first(world.where("player_heroes", player_id=world.user), "acquired_at"),
        lambda owned: (
            hero_named(world, owned["hero_id"])
            | fields(owned, "favourite", "equipped_skin_id", "acquired_at")
        ),
    )


@tool(writes=True)
def set_favourite_hero(world: World, hero_id: str, favourite: bool) -> Row:
    """Mark or unmark a hero that you own as a favourite."""
    return world.update("player_heroes", own_hero(world, hero_id), favourite=favourite)


@tool(writes=True)
def equip_skin(
    world: World, hero_id: str, skin_id: Annotated[str | None, "Leave out for the standard look."] = None
) -> Row:
    """Dress a hero that you own in one of its skins that you own, in place of what it wore."""
    owned = own_hero(world, hero_id)
    if skin_id and world.get("skins", skin_id)["hero_id"] != hero_id:
        raise ToolError(f"{skin_id} is a skin for another hero.")
    if skin_id and not world.first("player_skins", player_id=world.user, skin_id=skin_id):
        raise ToolError(f"You don't own {skin_id}.")
    return world.update("player_heroes", owned, equipped_skin_id=skin_id or None)


@tool(writes=False, page_size=10)
def list_wishlist(world: World, player_id: PlayerOrYou = None) -> Page[Row]:
    """List the heroes on your wishlist or a friend's, newest first. Prices are in list_heroes."""
    owner = player_or_you(world, player_id)
    if owner != world.user:
        own_friendship(world, owner)
    return Page(
        newest_first(world.where("wishlist", player_id=owner), "added_at"),
        lambda wish: hero_named(world, wish["hero_id"]) | fields(wish, "added_at"),
    )


@tool(writes=True)
def add_to_wishlist(world: World, hero_id: str) -> Row:
    """Put a hero that you don't own on your wishlist, whether or not it is on sale."""
    if world.first("player_heroes", player_id=world.user, hero_id=hero_id):
        raise ToolError(f"You already own {hero_id}.")
    return world.insert("wishlist", player_id=world.user, hero_id=hero_id, added_at=world.now)


@tool(writes=True)
def remove_from_wishlist(world: World, hero_id: str) -> Row:
    """Take a hero off your wishlist."""
    world.delete("wishlist", world.get("wishlist", world.user, hero_id))
    return {"removed": hero_id}
