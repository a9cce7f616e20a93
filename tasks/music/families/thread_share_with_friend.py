from random import Random

from ebench.tasks import Ask, AskQuestion, AskVaguely, Params, SmallTalk, Thread, Tools, Unfit, pick
from ebench.world import Row, World

from .drawing import MusicFamily, a_playlist, playlist_id
from .steps import ids, named, users_with_handles, write_each


def by_followed(world: World, playlist: str, follower: str) -> list[Row]:
    return world.sql(
        """SELECT song_id, available FROM playlist_songs JOIN songs USING (song_id)
           JOIN artist_follows USING (artist_id) WHERE playlist_id = $playlist AND user_id = $follower""",
        playlist=playlist,
        follower=follower,
    )


def listed_by_followed(tools: Tools, playlist: str, follower: str) -> list[Row]:
    entries, follows = tools.pages_together(
        [("list_playlist_songs", {"playlist_id": playlist}), ("list_followed_artists", {"user_id": follower})]
    )
    return [entry for entry in entries if entry["artist_id"] in ids(follows, "artist_id")]


class LetThemLook(AskVaguely):
    wordings = [
        'Add a friend of mine to my playlist "{playlist}" as a viewer. || The handle is @{handle}.',
        'Someone I met last night wants to see my "{playlist}" playlist. Make them a viewer. || It was @{handle}.',
        'Give my cousin viewer access to my playlist "{playlist}". || Oh, of course: that is @{handle}.',
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> tuple[str, str]:
        playlist, friend = playlist_id(world, p.playlist), world.where("users", handle=p.handle)[0]["user_id"]
        if world.first("collaborators", playlist_id=playlist, user_id=friend):
            raise Unfit("the friend is a collaborator already")
        return playlist, friend

    def find(self, tools: Tools, p: Params) -> tuple[str, str]:
        return named(tools.pages("list_playlists"), p.playlist), users_with_handles(tools, [p.handle])[0]

    def act(self, tools: Tools, p: Params, targets: tuple[str, str]) -> None:
        tools.call("set_collaborator", playlist_id=targets[0], user_id=targets[1], role="viewer")


class HowManySuit(AskQuestion):
    wordings = [
        "How many of the songs on it, taken down or not, are by artists that person follows?",
        "Counting unavailable ones too, how many songs on that playlist are by an artist they follow?",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> int:
        playlist, friend = p.earlier[0]
        count = len(by_followed(world, playlist, world.user if variant == "own_follows" else friend))
        if not variant and not 6 <= count <= 16:
            raise Unfit("too few or too many songs")
        return count

    def find(self, tools: Tools, p: Params) -> int:
        return len(listed_by_followed(tools, *p.earlier[0]))


class SendInstead(Ask):
    wordings = [
        """You know what, I'd rather not have them on the playlist after all. Undo that, and recommend them those
        songs instead, apart from any that are taken down or already favourites of theirs.""",
        """Change of plan: take their access away again. Just send them a recommendation for each of the songs you
        counted, if it's available and they haven't favourited it.""",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> tuple[set[str], bool]:
        playlist, friend = p.earlier[0]
        songs = ids(song for song in by_followed(world, playlist, friend) if song["available"])
        if songs & ids(world.where("recommendations", sender_id=world.user, recipient_id=friend)):
            raise Unfit("a song has been recommended to the friend before")
        whose = world.user if variant == "own_favourites" else friend
        return songs - ids(world.where("favourites", user_id=whose)), variant != "keeps_access"

    def find(self, tools: Tools, p: Params) -> tuple[set[str], bool]:
        songs = ids(song for song in listed_by_followed(tools, *p.earlier[0]) if song["available"])
        return songs - ids(tools.pages("list_favourites", user_id=p.earlier[0][1])), True

    def act(self, tools: Tools, p: Params, targets: tuple[set[str], bool]) -> None:
        (playlist, friend), (songs, revoke) = p.earlier[0], targets
        if revoke:
            tools.call("remove_collaborator", playlist_id=playlist, user_id=friend)
        write_each(tools, "recommend_song", "song_id", songs, user_id=friend)


class ShareWithFriend(Thread):
    """A person who is named only when asked for is then "they" throughout, until the sharing is taken back."""

    users = MusicFamily.users
    capabilities = ["filtering", "dependency"]
    requests = [
        LetThemLook(),
        SmallTalk(
            "Thanks. Showing someone a playlist feels a bit like handing over a diary, doesn't it?",
            "Great. I miss making tapes for people, with the titles written on the card.",
        ),
        HowManySuit(),
        SendInstead(),
    ]
    near_misses = {
        "own_follows": "Goes by the artists whom the user follows.",
        "own_favourites": "Leaves out the user's favourites, not the friend's.",
        "keeps_access": "Leaves the friend on the playlist.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        handles = world.column(
            """SELECT handle FROM user_follows JOIN users ON user_id = follower_id
               WHERE followed_id = $user AND NOT private AND NOT closed"""
        )
        return Params(playlist=a_playlist(world, rng, 15), handle=pick(rng, handles))
