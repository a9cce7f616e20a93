from random import Random

from ebench.tasks import Params, Tools
from ebench.world import World

from .drawing import MusicFamily, Targets, bound, day_between
from .steps import ids, listings, write_each


class PruneComments(MusicFamily):
    """A deletion takes the replies under it, so each candidate's thread must be read first."""

    capabilities = ["full_data", "cascade", "boundary", "filtering"]
    wordings = [
        """Delete the comments and replies I posted before {day} that have fewer than {likes} likes. Never
        delete a comment that has someone else's reply under it, though. If only my own replies are under one,
        it's fine for them to go with it.""",
        """Clear out what I wrote on songs earlier than {day}, replies included, keeping anything with {likes}
        likes or more. I don't want other people's replies to disappear, so spare any top-level comment that
        has one. Losing replies of my own along with their comment is OK.""",
        """Of my comments and replies dated before {day}, remove those that didn't reach {likes} likes, except
        where that would also wipe out a reply by another person. Replies that I wrote myself needn't hold a
        comment back.""",
    ]
    near_misses = {
        "at_most": "Also deletes comments with exactly the stated number of likes.",
        "wipes_replies": "Deletes comments that other people replied to.",
        "top_level_only": "Leaves the user's replies.",
        "any_age": "Deletes recent comments too.",
    }
    fair_readings = {"spares_for_own_reply": "Keeps a comment if a reply of the user's under it should stay."}

    def sample(self, world: World, rng: Random) -> Params:
        return Params(day=day_between(rng, "2026-04-01", "2026-06-15"), likes=rng.randint(2, 5))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        doomed = world.column(
            """WITH doomed AS (FROM comments WHERE user_id = $user AND (posted_at < $day OR $variant = 'any_age')
                   AND likes < $likes + ($variant = 'at_most')::INT
                   AND (parent_id IS NULL OR $variant != 'top_level_only')
                   AND ($variant = 'wipes_replies' OR comment_id NOT IN
                        (SELECT parent_id FROM comments WHERE parent_id IS NOT NULL AND (user_id != $user
                         OR $variant = 'spares_for_own_reply' AND (posted_at >= $day OR likes >= $likes)))))
               SELECT comment_id FROM doomed WHERE coalesce(parent_id, '') NOT IN (SELECT comment_id FROM doomed)""",
            **bound(p, variant),
        )
        return {"delete": doomed}

    def find(self, tools: Tools, p: Params) -> Targets:
        weak = [
            one
            for one in tools.pages("list_user_comments")
            if one["posted_at"] < str(p.day) and one["likes"] < p.likes
        ]
        on_song = listings(
            tools, "list_song_comments", "song_id", ids(one for one in weak if not one["parent_id"])
        )
        answered = {
            one["parent_id"] for thread in on_song.values() for one in thread if one["user_id"] != tools.user
        }
        doomed = ids(weak, "comment_id") - answered
        return {"delete": doomed - {one["comment_id"] for one in weak if one["parent_id"] in doomed}}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "delete_comment", "comment_id", targets["delete"])
