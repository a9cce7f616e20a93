from random import Random

from ebench.tasks import Params, Tools, top
from ebench.world import World

from .drawing import MusicFamily, Targets, bound, day_between
from .steps import ids, listings, write_each


class AnswerReplies(MusicFamily):
    """Rebuilds threads from flat lists, and asks who spoke last in each."""

    capabilities = ["filtering", "dependency", "cascade"]
    wordings = [
        """Look at the threads under my own top-level comments. Wherever the latest reply is someone else's
        and was posted on or after {day}, reply once with "{text}". In those same threads, like every reply
        from other people that I haven't liked yet, however old.""",
        """I owe some answers. Find each top-level comment of mine whose most recent reply is not by me and
        dates from {day} or later. Make sure I've liked all of other people's replies under it, earlier ones
        too, and add one reply from me: "{text}".""",
        """Post "{text}" as a reply under each top-level comment I wrote where another person had the last
        word, as long as that last reply isn't from before {day}. For just those threads, also like whichever
        replies by others I haven't already liked, regardless of date.""",
    ]
    near_misses = {
        "any_age": "Answers threads that went quiet before the day.",
        "ignores_own_answer": "Answers threads in which the user already had the last word.",
        "likes_last_only": "Likes only the latest reply of each thread.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        text = rng.choice(
            ["Thanks for chiming in!", "Sorry, only just saw this", "Good to hear from you all"]
        )
        return Params(day=day_between(rng, "2026-02-01", "2026-05-31"), text=text)

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        replies = world.sql(
            """WITH replies AS (
                   SELECT *, posted_at = max(posted_at) OVER (PARTITION BY parent_id) AS latest
                   FROM comments WHERE parent_id IN (SELECT comment_id FROM comments WHERE user_id = $user)
                   AND (user_id != $user OR $variant != 'ignores_own_answer'))
               SELECT comment_id, parent_id, song_id, user_id != $user AND (latest OR $variant != 'likes_last_only')
                   AND comment_id NOT IN (SELECT comment_id FROM comment_likes WHERE user_id = $user) AS to_like
               FROM replies WHERE parent_id IN (SELECT parent_id FROM replies
                   WHERE latest AND user_id != $user AND (posted_at >= $day OR $variant = 'any_age'))""",
            **bound(p, variant),
        )
        return {
            "threads": {reply["parent_id"]: reply["song_id"] for reply in replies},
            "like": [reply["comment_id"] for reply in replies if reply["to_like"]],
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        started = [comment for comment in tools.pages("list_user_comments") if not comment["parent_id"]]
        on_song = listings(tools, "list_song_comments", "song_id", ids(started))
        threads, like = {}, []
        for comment in started:
            replies = [
                one for one in on_song[comment["song_id"]] if one["parent_id"] == comment["comment_id"]
            ]
            latest = top(replies, 1, lambda reply: reply["posted_at"])
            if latest and latest[0]["user_id"] != tools.user and latest[0]["posted_at"] >= str(p.day):
                threads[comment["comment_id"]] = comment["song_id"]
                like += [one for one in replies if one["user_id"] != tools.user and not one["liked_by_you"]]
        return {"threads": threads, "like": ids(like, "comment_id")}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        threads = sorted(targets["threads"].items())
        tools.each(
            "post_comment",
            [{"song_id": song, "parent_id": parent, "text": p.text} for parent, song in threads],
        )
        write_each(tools, "like_comment", "comment_id", targets["like"])
