"""Profiles, ranks and seasons."""

from typing import Annotated

from ebench.world import Page, Row, World, tool

from ..schema import Role
from .rules import PlayerOrYou, fields, named, optional_text, player_or_you

PUBLIC = ("player_id", "nickname", "status", "region", "level", "rank_points", "tier", "main_role", "conduct")


@tool(writes=False)
def get_player(world: World, player_id: PlayerOrYou = None) -> Row:
    """Get a player's profile: account status (active, banned or closed), region, current rank points and tier,
    main role, conduct score, team and when they were last seen. Your own also shows your gold and gems."""
    player = world.get("players", player_or_you(world, player_id))
    membership = world.first("team_members", player_id=player["player_id"])
    private = ("gold", "gems") if player["player_id"] == world.user else ()
    return fields(player, *PUBLIC, "last_seen_at", "bio", *private) | {
        "team_id": membership and membership["team_id"]
    }


@tool(writes=False)
def search_players(world: World, nickname: Annotated[str, "Any part of it, in any case."]) -> Page[Row]:
    """Find players by nickname, in alphabetical order."""
    wanted = nickname.strip().casefold()
    found = [player for player in world.where("players") if wanted in player["nickname"].casefold()]
    return Page(
        sorted(found, key=lambda player: player["nickname"].casefold()),
        lambda player: named(world, player["player_id"]),
    )


@tool(writes=True)
def update_profile(
    world: World, main_role: Role | None = None, bio: Annotated[str | None, "Empty to clear it."] = None
) -> Row:
    """Change your main role or your bio. What you leave out stays as it is."""
    me = world.get("players", world.user)
    bio = me["bio"] if bio is None else optional_text(bio)
    return fields(
        world.update("players", me, main_role=main_role or me["main_role"], bio=bio), "main_role", "bio"
    )


@tool(writes=False)
def get_ladder(world: World) -> Row:
    """Get the rank tiers, lowest first, and the seasons with their first and last days."""
    tiers = sorted(world.where("rank_tiers"), key=lambda tier: tier["min_points"])
    return {"tiers": tiers, "seasons": world.where("seasons")}


@tool(writes=False)
def list_season_results(world: World, player_id: PlayerOrYou = None) -> Page[Row]:
    """List a player's final and peak standing in each finished season that they played, oldest first."""
    return Page(
        world.where("season_results", player_id=player_or_you(world, player_id)),
        lambda result: (
            {"season": world.get("seasons", result["season_id"])["name"]}
            | fields(result, "final_points", "final_tier", "peak_points", "peak_tier")
        ),
    )
