"""Accounts, and who follows whom."""

from ebench.world import Page, Row, World, tool

from .cards import containing, newest_first, user_card
from .rules import Whose, existing, other_user, readable_user


@tool(writes=False)
def search_users(world: World, query: str) -> Page[Row]:
    """Find users whose handle or name contains the text. Handles are unique; names are not."""
    users = containing(world.where("users"), query.strip().removeprefix("@"), "handle", "name")
    return Page(users, lambda user: user_card(world, user["user_id"]))


@tool(writes=False)
def get_user(world: World, user_id: str) -> Row:
    """Get a user's profile, and whether their account is private or closed."""
    return world.get("users", user_id)


@tool(writes=False)
def list_following(world: World, user_id: Whose = None) -> Page[Row]:
    """List the people whom a user follows, most recently followed first."""
    return _people(
        world, world.where("user_follows", follower_id=readable_user(world, user_id)), "followed_id"
    )


@tool(writes=False)
def list_followers(world: World, user_id: Whose = None) -> Page[Row]:
    """List the people who follow a user, most recent first."""
    return _people(
        world, world.where("user_follows", followed_id=readable_user(world, user_id)), "follower_id"
    )


@tool(writes=True)
def follow_user(world: World, user_id: str) -> Row:
    """Follow a person. Private accounts can be followed; closed ones cannot."""
    other_user(world, user_id)
    world.insert("user_follows", follower_id=world.user, followed_id=user_id, followed_at=world.now)
    return {"followed": user_id}


@tool(writes=True)
def unfollow_user(world: World, user_id: str) -> Row:
    """Stop following a person. Whether they follow you doesn't change."""
    refusal = f"You do not follow {user_id}."
    world.delete(
        "user_follows", existing(world, "user_follows", refusal, follower_id=world.user, followed_id=user_id)
    )
    return {"unfollowed": user_id}


def _people(world: World, follows: list[Row], side: str) -> Page[Row]:
    return Page(
        newest_first(follows, "followed_at"),
        lambda follow: {**user_card(world, follow[side]), "followed_at": follow["followed_at"]},
    )
