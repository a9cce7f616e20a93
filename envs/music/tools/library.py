"""A listener's favourite songs, saved and rated albums, and followed artists."""

from typing import Annotated

from ebench.world import Page, Row, ToolError, World, tool

from .cards import album_card, fields, newest_first, song_card
from .rules import Whose, available_song, existing, optional_text, readable_user


@tool(writes=False)
def list_favourites(world: World, user_id: Whose = None) -> Page[Row]:
    """List favourite songs, most recently added first."""
    rows = newest_first(world.where("favourites", user_id=readable_user(world, user_id)), "added_at")
    return Page(rows, lambda row: {**song_card(world, row["song_id"]), "added_at": row["added_at"]})


@tool(writes=True)
def favourite_song(world: World, song_id: str) -> Row:
    """Add one available song to your favourites."""
    available_song(world, song_id)
    world.insert("favourites", user_id=world.user, song_id=song_id, added_at=world.now)
    return {"favourited": song_id}


@tool(writes=True)
def unfavourite_song(world: World, song_id: str) -> Row:
    """Remove one song from your favourites."""
    refusal = f"{song_id} is not among your favourites."
    world.delete("favourites", existing(world, "favourites", refusal, user_id=world.user, song_id=song_id))
    return {"unfavourited": song_id}


@tool(writes=False)
def list_saved_albums(world: World, user_id: Whose = None) -> Page[Row]:
    """List saved albums, most recently saved first."""
    rows = newest_first(world.where("saved_albums", user_id=readable_user(world, user_id)), "saved_at")
    return Page(rows, lambda row: {**album_card(world, row["album_id"]), "saved_at": row["saved_at"]})


@tool(writes=True)
def save_album(world: World, album_id: str) -> Row:
    """Save an album to your library. Its songs do not become favourites."""
    world.insert("saved_albums", user_id=world.user, album_id=album_id, saved_at=world.now)
    return {"saved": album_id}


@tool(writes=True)
def unsave_album(world: World, album_id: str) -> Row:
    """Remove an album from your saved albums. Your rating of it stays."""
    refusal = f"{album_id} is not among your saved albums."
    world.delete(
        "saved_albums", existing(world, "saved_albums", refusal, user_id=world.user, album_id=album_id)
    )
    return {"unsaved": album_id}


@tool(writes=False)
def list_ratings(world: World, user_id: Whose = None) -> Page[Row]:
    """List a user's album ratings, with their reviews."""

    def show(rating: Row) -> Row:
        album = fields(world.get("albums", rating["album_id"]), "album_id", "title", "artist_id")
        return {**album, **fields(rating, "stars", "review")}

    return Page(world.where("ratings", user_id=readable_user(world, user_id)), show)


@tool(writes=True)
def rate_album(
    world: World,
    album_id: str,
    stars: Annotated[int, "From 1 to 5."],
    review: Annotated[str | None, "Left out, an earlier review stays. Empty text removes it."] = None,
) -> Row:
    """Rate any album, or change your rating of it."""
    if not 1 <= stars <= 5:
        raise ToolError("A rating has 1 to 5 stars.")
    values = {"stars": stars} | ({} if review is None else {"review": optional_text(review, "A review")})
    if rating := world.first("ratings", user_id=world.user, album_id=album_id):
        return world.update("ratings", rating, **values)
    return world.insert("ratings", user_id=world.user, album_id=album_id, **values)


@tool(writes=True)
def delete_rating(world: World, album_id: str) -> Row:
    """Delete your rating of an album, with its review."""
    refusal = f"You have not rated {album_id}."
    world.delete("ratings", existing(world, "ratings", refusal, user_id=world.user, album_id=album_id))
    return {"unrated": album_id}


@tool(writes=False)
def list_followed_artists(world: World, user_id: Whose = None) -> Page[Row]:
    """List followed artists, most recently followed first, and whether release alerts are on for each."""

    def show(follow: Row) -> Row:
        artist = fields(world.get("artists", follow["artist_id"]), "artist_id", "name", "genre")
        return {**artist, **fields(follow, "alerts", "followed_at")}

    follows = world.where("artist_follows", user_id=readable_user(world, user_id))
    return Page(newest_first(follows, "followed_at"), show)


@tool(writes=True)
def follow_artist(world: World, artist_id: str, alerts: Annotated[bool, "Release alerts."] = False) -> Row:
    """Follow an artist whom you don't follow yet."""
    world.insert(
        "artist_follows", user_id=world.user, artist_id=artist_id, alerts=alerts, followed_at=world.now
    )
    return {"followed": artist_id, "alerts": alerts}


@tool(writes=True)
def set_release_alerts(world: World, artist_id: str, alerts: bool) -> Row:
    """Turn release alerts on or off for an artist you follow."""
    world.update("artist_follows", _follow_of(world, artist_id), alerts=alerts)
    return {"artist_id": artist_id, "alerts": alerts}


@tool(writes=True)
def unfollow_artist(world: World, artist_id: str) -> Row:
    """Stop following an artist."""
    world.delete("artist_follows", _follow_of(world, artist_id))
    return {"unfollowed": artist_id}


def _follow_of(world: World, artist_id: str) -> Row:
    refusal = f"You do not follow {artist_id}."
    return existing(world, "artist_follows", refusal, user_id=world.user, artist_id=artist_id)
