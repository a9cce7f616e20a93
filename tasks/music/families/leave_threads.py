from random import Random

from ebench.tasks import Params, Tools, best
from ebench.world import World

from .drawing import MusicFamily, Targets, bound, day_between
from .steps import details, ids, listings, mine, write_each


class LeaveThreads(MusicFamily):
    """Two rounds of deletions split the songs in two. Each side then has two steps, one hanging on the other."""

    capabilities = ["full_data", "filtering", "dependency", "cascade", "boundary"]
    wordings = [
        """Tidy up my comments, step by step. 1) Delete my replies from before {day} that have fewer than {likes}
        likes. 2) Then delete my top-level comments from before that day that have fewer than {likes} likes and no
        reply left under them. 3) On each song where this removed the last thing I'd written, take back all my
        likes of comments and replies. 4) Unfavourite those same songs, unless I've played them on or after {day}.
        5) In every thread (a top-level comment and its replies) where something of mine remains, like the newest
        post written by someone else, if there is one and I haven't already. 6) Follow the authors of the posts
        you newly liked, except closed accounts.""",
        """Of what I posted before {day} with under {likes} likes, delete first the replies and then those top-level
        comments that by then have no replies. Where that leaves me with no comment or reply at all on a song I had
        written on, remove every like I gave on that song's comments and replies, and drop the song from my
        favourites if I haven't played it on {day} or later. As for the threads I'm still in, as starter or
        replier: make sure I like the latest post in each that isn't mine, if any, be it a reply or the top-level
        comment. Whoever gets a new like from me this way I want to follow too, unless their account is closed.""",
        """I'm stepping back from old discussions. A post of mine is stale if it dates from before {day} and has
        fewer than {likes} likes. Delete my stale replies, and after that my stale top-level comments with nothing
        left beneath them. For songs on which I had posts and now have none: unlike every post I liked there, and
        unfavourite the song unless my history has it on or after {day}. For each thread that still has a post of
        mine: find its most recent post by anyone else, counting the top-level comment, and if there is one that I
        haven't liked yet, like it and make sure I follow its author (closed accounts get the like but no
        follow).""",
    ]
    near_misses = {
        "replies_before": "Counts replies that were just deleted as still being there.",
        "threads_before": "Likes posts in threads that the user has just left.",
        "any_deletion": "Treats a song as left although another post of the user's remains on it.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(day=day_between(rng, "2026-05-20", "2026-06-28"), likes=rng.choice([2, 3, 4]))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        (targets,) = world.sql(
            """WITH posts AS (SELECT *, coalesce(parent_id, comment_id) AS thread,
                       user_id = $user AND posted_at < $day AND likes < $likes AS stale FROM comments
                   WHERE song_id IN (SELECT song_id FROM comments WHERE user_id = $user)),
               own AS (SELECT *, stale AND comment_id NOT IN (SELECT parent_id FROM posts WHERE parent_id IS NOT NULL
                       AND (NOT stale OR $variant = 'replies_before')) AS goes FROM posts WHERE user_id = $user),
               quit AS (SELECT song_id FROM own GROUP BY ALL
                   HAVING if($variant = 'any_deletion', bool_or(goes), bool_and(goes))),
               liked AS (SELECT comment_id FROM comment_likes WHERE user_id = $user),
               latest AS (SELECT arg_max(comment_id, posted_at) AS comment_id, arg_max(user_id, posted_at) AS user_id
                   FROM posts WHERE user_id != $user
                   AND thread IN (SELECT thread FROM own WHERE NOT goes OR $variant = 'threads_before')
                   GROUP BY thread),
               fresh AS (FROM latest ANTI JOIN liked USING (comment_id))
               SELECT ARRAY(SELECT comment_id FROM own WHERE goes AND parent_id IS NOT NULL) AS replies,
                   ARRAY(SELECT comment_id FROM own WHERE goes AND parent_id IS NULL) AS comments,
                   ARRAY(SELECT comment_id FROM posts JOIN liked USING (comment_id) JOIN quit USING (song_id))
                       AS unlike,
                   ARRAY(SELECT song_id FROM favourites JOIN quit USING (song_id) WHERE user_id = $user
                       EXCEPT SELECT song_id FROM plays WHERE user_id = $user AND played_at >= $day) AS unfavourite,
                   ARRAY(SELECT comment_id FROM fresh) AS "like",
                   ARRAY(SELECT user_id FROM fresh JOIN users USING (user_id) WHERE NOT closed
                       EXCEPT SELECT followed_id FROM user_follows WHERE follower_id = $user) AS follow""",
            **bound(p, variant),
        )
        return dict(targets)

    def find(self, tools: Tools, p: Params) -> Targets:
        own, favourites, following = mine(tools, "list_user_comments", "list_favourites", "list_following")
        on_song = listings(tools, "list_song_comments", "song_id", ids(own))
        posts = [post for song in on_song for post in on_song[song]]
        stale = [post for post in own if post["posted_at"] < str(p.day) and post["likes"] < p.likes]
        replies = ids((post for post in stale if post["parent_id"]), "comment_id")
        answered = ids((post for post in posts if post["comment_id"] not in replies), "parent_id")
        comments = ids(stale, "comment_id") - replies - answered
        kept = [post for post in own if post["comment_id"] not in replies | comments]
        left, fresh = ids(own) - ids(kept), []
        for thread in {post["parent_id"] or post["comment_id"] for post in kept}:
            others = [
                c for c in posts if thread in (c["comment_id"], c["parent_id"]) and c["user_id"] != tools.user
            ]
            if others and not (latest := best(others, lambda post: post["posted_at"]))["liked_by_you"]:
                fresh.append(latest)
        authors = details(tools, "get_user", "user_id", ids(fresh, "user_id") - ids(following, "user_id"))
        return {
            "replies": replies,
            "comments": comments,
            "unlike": [post["comment_id"] for song in left for post in on_song[song] if post["liked_by_you"]],
            "unfavourite": (left & ids(favourites)) - ids(tools.pages("list_plays", first_day=p.day)),
            "like": ids(fresh, "comment_id"),
            "follow": [user for user in authors if not authors[user]["closed"]],
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "delete_comment", "comment_id", targets["replies"])
        write_each(tools, "delete_comment", "comment_id", targets["comments"])
        write_each(tools, "unlike_comment", "comment_id", targets["unlike"])
        write_each(tools, "unfavourite_song", "song_id", targets["unfavourite"])
        write_each(tools, "like_comment", "comment_id", targets["like"])
        write_each(tools, "follow_user", "user_id", targets["follow"])
