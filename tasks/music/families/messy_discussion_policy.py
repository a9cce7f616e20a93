from collections import Counter
from datetime import timedelta
from random import Random

from ebench.tasks import MessyFamily, Params, Tools, several
from ebench.world import Row, World

from .drawing import MusicFamily, Targets, day_between
from .messy_steps import NO_REPORT, open_followers, split
from .steps import ids, listings, write_each


class DiscussionPolicy(MessyFamily, MusicFamily):
    """The policy protects other people's replies. In both twins one thread falls just short of its threshold."""

    mess = "policy"
    policy = """Deleting a comment destroys the replies under it. Never delete a comment that has {replies} or more
        replies written by people other than its author, even if the author asks."""
    capabilities = ["boundary", "cascade"]
    wordings = [
        "Delete all the top-level comments I posted before {day}. Report any of those comments that you leave.",
        """My old comments embarrass me. Remove each top-level one of mine dated before {day}, replies and all, and
        report every such comment that has to stay.""",
        """Get rid of every comment thread that I started earlier than {day}. If you keep one, report my comment at
        the top of it.""",
    ]
    near_misses = {
        "goes_ahead": "Deletes the protected comment too.",
        "own_replies_count": "Counts the author's own replies towards the threshold.",
    } | NO_REPORT

    def sample(self, world: World, rng: Random) -> Params:
        return Params(day=day_between(rng, "2025-09-01", "2026-02-28"), replies=rng.choice([3, 4]))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        threads = several(rng, self._threads(world, p, None), 6, 12)
        people = several(rng, open_followers(world), p.replies, 60)
        for number, thread in enumerate(threads):
            replies = world.where("comments", parent_id=thread["comment_id"])
            for reply in replies[0 if number < 2 else p.replies - 1 :]:
                world.delete("comments", reply)
        short = people[: p.replies - 1]
        texts = ["Well put.", "I had missed that.", "Going back for another listen.", "Fair point."]
        for thread, last in zip(threads, [world.user, people[-1] if messy else world.user], strict=False):
            for number, user in enumerate([*short, last]):
                world.insert(
                    "comments",
                    song_id=thread["song_id"],
                    user_id=user,
                    parent_id=thread["comment_id"],
                    text=texts[number],
                    posted_at=thread["posted_at"] + timedelta(hours=7 * number + 2),
                )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        threads = self._threads(world, p, variant)
        protected = (thread["comment_id"] for thread in threads if thread["replies"] >= p.replies)
        return split(ids(threads, "comment_id"), protected, variant)

    def find(self, tools: Tools, p: Params) -> Targets:
        own = tools.pages("list_user_comments")
        old = [post for post in own if not post["parent_id"] and post["posted_at"] < str(p.day)]
        on_songs = listings(tools, "list_song_comments", "song_id", ids(old)).values()
        replies = Counter(
            post["parent_id"] for posts in on_songs for post in posts if post["user_id"] != tools.user
        )
        threads = ids(old, "comment_id")
        return split(threads, (thread for thread in threads if replies[thread] >= p.replies))

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "delete_comment", "comment_id", targets["do"])
        tools.report("against_policy", sorted(targets["report"]))

    def _threads(self, world: World, p: Params, variant: str | None) -> list[Row]:
        return world.sql(
            """SELECT comment_id, song_id, posted_at, (SELECT count(*) FROM comments reply
                   WHERE reply.parent_id = top.comment_id AND (reply.user_id != $user OR $own_too)) AS replies
               FROM comments top WHERE user_id = $user AND parent_id IS NULL AND posted_at < $day""",
            day=p.day,
            own_too=variant == "own_replies_count",
        )
