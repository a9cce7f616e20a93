"""Songs that listeners send to each other."""

from typing import Literal

from ebench.world import Page, Row, ToolError, World, tool

from .cards import fields, newest_first, song_card
from .rules import available_song, optional_text, other_user


@tool(writes=False)
def list_recommendations(
    world: World,
    box: Literal["received", "sent"],
    status: Literal["pending", "accepted", "dismissed"] | None = None,
) -> Page[Row]:
    """List the song recommendations that you have received or sent, newest first."""
    mine, theirs = ("recipient_id", "sender_id") if box == "received" else ("sender_id", "recipient_id")
    rows = [
        row for row in world.where("recommendations", **{mine: world.user}) if status in (None, row["status"])
    ]

    def show(row: Row) -> Row:
        details = fields(row, "recommendation_id", theirs, "status", "sent_at", "note")
        return {**details, **song_card(world, row["song_id"])}

    return Page(newest_first(rows, "sent_at"), show)


@tool(writes=True)
def recommend_song(world: World, user_id: str, song_id: str, note: str | None = None) -> Row:
    """Recommend an available song to someone who follows you and whose account is not closed. Each call sends
    a new recommendation, even of a song that you have sent them before."""
    other_user(world, user_id)
    available_song(world, song_id)
    if not world.first("user_follows", follower_id=user_id, followed_id=world.user):
        raise ToolError(f"{user_id} does not follow you.")
    sent = world.insert(
        "recommendations",
        sender_id=world.user,
        recipient_id=user_id,
        song_id=song_id,
        note=optional_text(note, "A note"),
        sent_at=world.now,
    )
    return fields(sent, "recommendation_id", "status")


@tool(writes=True)
def answer_recommendation(world: World, recommendation_id: str, answer: Literal["accept", "dismiss"]) -> Row:
    """Answer a pending recommendation that you received. The answer is final. Accepting adds the song to your
    favourites unless it is there already, and is refused if the song has been taken down."""
    row = _pending(world, recommendation_id, "recipient_id", "was not sent to you")
    if answer == "accept":
        favourite = {"user_id": world.user, "song_id": available_song(world, row["song_id"])["song_id"]}
        if not world.first("favourites", **favourite):
            world.insert("favourites", **favourite, added_at=world.now)
    return fields(world.update("recommendations", row, status=f"{answer}ed"), "recommendation_id", "status")


@tool(writes=True)
def withdraw_recommendation(world: World, recommendation_id: str) -> Row:
    """Delete a recommendation that you sent and that is still pending."""
    world.delete("recommendations", _pending(world, recommendation_id, "sender_id", "was not sent by you"))
    return {"withdrawn": recommendation_id}


def _pending(world: World, recommendation_id: str, side: str, otherwise: str) -> Row:
    row = world.get("recommendations", recommendation_id)
    if row[side] != world.user:
        raise ToolError(f"{recommendation_id} {otherwise}.")
    if row["status"] != "pending":
        raise ToolError(f"{recommendation_id} has already been {row['status']}.")
    return row
