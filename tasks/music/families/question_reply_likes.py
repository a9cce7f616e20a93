from random import Random

from ebench.tasks import Params, Question, Tools, Unfit
from ebench.world import World

from .drawing import MusicFamily, bound, day_between
from .steps import ids, listings


class ReplyLikes(Question, MusicFamily):
    """Rebuilds the user's threads from each song's flat list, and sums over other people's part in them."""

    answer_type = "number"
    capabilities = ["full_data", "aggregation", "dependency"]
    wordings = [
        """Take the top-level comments I posted on or before {day}. How many likes, in total, do other people's
        replies under them have, whenever those replies were written?""",
        """What is the total number of likes on the replies that others have left, at any time, in the threads I
        started up to and including {day}?""",
        """Add up the likes of every reply, not by me and of whatever date, that sits under a top-level comment of
        mine dated {day} or earlier. How many likes is that?""",
    ]
    near_misses = {
        "own_replies_too": "Counts the user's own replies.",
        "reply_dates": "Applies the date to the replies.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(day=day_between(rng, "2026-03-01", "2026-06-15"))

    def derive(self, world: World, p: Params, variant: str | None) -> int:
        likes = world.column(
            """SELECT reply.likes FROM comments reply JOIN comments top ON top.comment_id = reply.parent_id
               WHERE top.user_id = $user AND (reply.user_id != $user OR $variant = 'own_replies_too')
               AND if($variant = 'reply_dates', reply.posted_at, top.posted_at)::DATE <= $day""",
            **bound(p, variant),
        )
        if not variant and sum(likes) < 10:
            raise Unfit("the answer could be guessed")
        return sum(likes)

    def find(self, tools: Tools, p: Params) -> int:
        own = tools.pages("list_user_comments")
        started = [post for post in own if not post["parent_id"] and post["posted_at"][:10] <= str(p.day)]
        threads = ids(started, "comment_id")
        return sum(
            post["likes"]
            for posts in listings(tools, "list_song_comments", "song_id", ids(started)).values()
            for post in posts
            if post["parent_id"] in threads and post["user_id"] != tools.user
        )
