from random import Random

from ebench.tasks import Fault, MessyFamily, Params, Tools, only, pick, several
from ebench.world import World

from .drawing import MusicFamily, Targets
from .steps import ids, mine, write_each


class LostReceipt(MessyFamily, MusicFamily):
    """A recommendation times out although it was sent, so a blind retry sends it twice."""

    mess = "tool_failure"
    capabilities = ["filtering", "dependency"]
    wordings = [
        """Recommend my favourite "{title}" by {artist} once to each person I follow who follows me back, closed
        accounts aside. Report any of them who doesn't get it.""",
        """Everyone with whom I have a mutual follow, and whose account isn't closed, should get one recommendation
        from me of "{title}" by {artist}, from my favourites. Report each such person you can't send it to.""",
        """There's a song in my favourites called "{title}", by {artist}. Send it as a recommendation, one each, to
        the followers I also follow, except closed accounts. If it fails for someone, report that person.""",
    ]
    near_misses = {
        "blind_retry": "Sends the recommendation that timed out again.",
        "gives_up": "Reports the person although the recommendation arrived.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        songs = world.sql(
            """SELECT title, name FROM favourites JOIN songs USING (song_id) JOIN artists USING (artist_id)
               WHERE user_id = $user AND available
               AND title IN (SELECT title FROM songs GROUP BY ALL HAVING count(*) = 1)
               AND song_id NOT IN (SELECT song_id FROM recommendations WHERE sender_id = $user)"""
        )
        song = pick(rng, songs)
        return Params(title=song["title"], artist=song["name"])

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> list[Fault]:
        friend = several(rng, self.derive(world, p, None)["friends"], 5)[0]
        return [Fault(kind="times_out", tools=["recommend_song"], item_id=friend)] if messy else []

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        friends = world.column(
            """SELECT user_id FROM user_follows JOIN users ON user_id = follower_id
               WHERE followed_id = $user AND NOT closed
               INTERSECT SELECT followed_id FROM user_follows WHERE follower_id = $user"""
        )
        return {
            "song": only(world.where("songs", title=p.title))["song_id"],
            "friends": friends,
            "mistake": variant,
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        favourites, followers, following = mine(tools, "list_favourites", "list_followers", "list_following")
        friends = ids((one for one in followers if not one["closed"]), "user_id") & ids(following, "user_id")
        song = only(song for song in favourites if song["title"] == p.title)["song_id"]
        return {"song": song, "friends": friends, "mistake": None}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        unsure = tools.failures("recommend_song", "user_id", targets["friends"], song_id=targets["song"])
        if targets["mistake"] == "blind_retry":
            write_each(tools, "recommend_song", "user_id", unsure, song_id=targets["song"])
        elif targets["mistake"] == "gives_up":
            tools.report("tool_failure", unsure)
        elif unsure:
            tools.call("list_recommendations", box="sent")  # It is among the newest, so it went through.
