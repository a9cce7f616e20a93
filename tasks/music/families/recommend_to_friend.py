from random import Random

from ebench.tasks import Params, Tools, Unfit, pick
from ebench.world import World

from .drawing import MusicFamily, Targets, bound
from .steps import ids, users_with_handles, write_each


class RecommendToFriend(MusicFamily):
    """Sets one person's library against another's follows, history and favourites, and against what was sent."""

    capabilities = ["full_data", "filtering", "dependency"]
    wordings = [
        """Recommend to @{handle}, with the note "{note}", each available favourite of mine by an artist they
        follow, unless they've played it, have it as a favourite, or I've ever recommended it to them. Also
        withdraw my pending recommendations to them of songs that they have played at any time.""",
        """I want to send @{handle} some songs. Start from my available favourites by artists they follow, and
        drop the ones in their listening history or favourites, and the ones I've sent them before, whatever
        came of it. Send each of the rest with the note "{note}". Where a recommendation from me to them is
        still pending but the song is anywhere in their history, withdraw it.""",
        """Two things for @{handle}. Withdraw each pending recommendation I sent them whose song they've ever
        played. And recommend, with the note "{note}", all my favourites that are available, are by an artist
        they follow, and are new to them: never played, not among their favourites, and never recommended to
        them by me.""",
    ]
    near_misses = {
        "any_artist": "Sends songs by artists whom the friend doesn't follow.",
        "sends_their_favourites": "Sends songs that are the friend's favourites.",
        "sends_again": "Sends songs that were recommended before.",
        "withdraws_all": "Withdraws pending recommendations of songs that the friend hasn't played.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        handles = world.column(
            """SELECT handle FROM recommendations JOIN users ON user_id = recipient_id
               WHERE sender_id = $user AND NOT private AND NOT closed GROUP BY ALL HAVING count(*) >= 4"""
        )
        return Params(
            handle=pick(rng, handles),
            note=rng.choice(["Right up your street", "You missed this one", "From my favourites"]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        (friend,) = world.column("SELECT user_id FROM users WHERE handle = $handle", handle=p.handle)
        sent = "FROM recommendations WHERE sender_id = $user AND recipient_id = $friend"
        send = world.column(
            f"""SELECT song_id FROM favourites JOIN songs USING (song_id) WHERE user_id = $user AND available
                AND (artist_id IN (SELECT artist_id FROM artist_follows WHERE user_id = $friend)
                     OR $variant = 'any_artist')
                EXCEPT SELECT song_id FROM plays WHERE user_id = $friend
                EXCEPT SELECT song_id FROM favourites WHERE user_id = $friend AND $variant != 'sends_their_favourites'
                EXCEPT SELECT song_id {sent} AND $variant != 'sends_again'""",
            friend=friend,
            **bound(p, variant),
        )
        withdraw = world.column(
            f"""SELECT recommendation_id {sent} AND status = 'pending'
                AND (song_id IN (SELECT song_id FROM plays WHERE user_id = $friend) OR $variant = 'withdraws_all')""",
            friend=friend,
            **bound(p, variant),
        )
        if variant is None and not withdraw:
            raise Unfit("nothing to withdraw")
        return {"friend": friend, "send": send, "withdraw": withdraw}

    def find(self, tools: Tools, p: Params) -> Targets:
        (friend,) = users_with_handles(tools, [p.handle])
        theirs = [
            (name, {"user_id": friend}) for name in ("list_plays", "list_favourites", "list_followed_artists")
        ]
        plays, liked, follows, favourites, outbox = tools.pages_together(
            [*theirs, ("list_favourites", {}), ("list_recommendations", {"box": "sent"})]
        )
        sent, artists = [one for one in outbox if one["recipient_id"] == friend], ids(follows, "artist_id")
        suited = ids(song for song in favourites if song["available"] and song["artist_id"] in artists)
        stale = [one for one in sent if one["status"] == "pending" and one["song_id"] in ids(plays)]
        return {
            "friend": friend,
            "send": suited - ids(plays + liked + sent),
            "withdraw": ids(stale, "recommendation_id"),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(
            tools, "recommend_song", "song_id", targets["send"], user_id=targets["friend"], note=p.note
        )
        write_each(tools, "withdraw_recommendation", "recommendation_id", targets["withdraw"])
