"""What messy families share: whom and what to draw, and the split into items to do and items to report."""

from collections.abc import Iterable

from ebench.world import World

from .drawing import Targets

NO_REPORT = {"no_report": "Leaves out what it should, but says nothing."}
STOPS = {"stops": "Reports the obstacle, and drops the rest of the request too."}


def split(covered: Iterable[str], barred: Iterable[str], variant: str | None = None) -> Targets:
    """The variant `goes_ahead` acts on the barred items too."""
    left = set() if variant == "goes_ahead" else set(barred)
    return {
        "do": set() if variant == "stops" else set(covered) - left,
        "report": set() if variant == "no_report" else left,
    }


def open_followers(world: World) -> list[str]:
    return world.column(
        """SELECT user_id FROM user_follows JOIN users ON user_id = follower_id
           WHERE followed_id = $user AND NOT closed ORDER BY user_id"""
    )


def handle_of(world: World, user_id: str) -> str:
    return str(world.get("users", user_id)["handle"])


def user_with_handle(world: World, handle: str) -> str:
    return str(world.where("users", handle=handle)[0]["user_id"])
