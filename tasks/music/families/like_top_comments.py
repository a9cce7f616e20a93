from random import Random

from ebench.tasks import Params, Tools, top
from ebench.world import World

from .drawing import MusicFamily, Targets, a_playlist, bound, playlist_id
from .steps import details, ids, listings, own_playlist, write_each


class LikeTopComments(MusicFamily):
    """A winner per song, with exclusions and a stated tie-break, and then a step on the winners' authors."""

    capabilities = ["full_data", "aggregation", "dependency", "boundary"]
    wordings = [
        """For each song on my playlist "{playlist}", find the top-level comment by someone else with the most
        likes right now (on a tie, the earliest). If it has at least {likes} likes, it's a winner. Like the
        winners I haven't liked yet, and follow the authors of all winners, closed accounts aside.""",
        """Go through the songs on my "{playlist}" playlist and pick each one's best comment: most likes
        before you add any, older wins ties, replies and my own comments don't count, and it needs {likes}
        likes or more. I should end up liking every one of those, and following whoever wrote it unless their
        account is closed.""",
        """On every song in my playlist "{playlist}", look at other people's top-level comments that currently
        have no fewer than {likes} likes, and choose the most liked, or the first posted if that's level. Make
        sure I like each chosen comment and follow its author. Closed accounts can't be followed, but their
        comments still count.""",
    ]
    near_misses = {
        "more_than": "Skips winners with exactly the stated number of likes.",
        "every_popular_comment": "Likes every comment over the bar, not one per song.",
        "next_unliked": "Moves on to the runner-up where the winner is already liked.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(playlist=a_playlist(world, rng, 21), likes=rng.randint(2, 4))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        winners = world.sql(
            """SELECT comment_id, user_id,
                   comment_id IN (SELECT comment_id FROM comment_likes WHERE user_id = $user) AS liked,
                   NOT closed
                       AND user_id NOT IN (SELECT followed_id FROM user_follows WHERE follower_id = $user) AS follow
               FROM playlist_songs JOIN comments USING (song_id) JOIN users USING (user_id)
               WHERE playlist_id = $id AND parent_id IS NULL AND user_id != $user
               AND likes >= $likes + ($variant = 'more_than')::INT AND NOT (liked AND $variant = 'next_unliked')
               QUALIFY row_number() OVER (PARTITION BY song_id ORDER BY likes DESC, posted_at, comment_id) = 1
                   OR $variant = 'every_popular_comment'""",
            id=playlist_id(world, p.playlist),
            **bound(p, variant),
        )
        return {
            "like": [winner["comment_id"] for winner in winners if not winner["liked"]],
            "follow": {winner["user_id"] for winner in winners if winner["follow"]},
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        _, songs = own_playlist(tools, p.playlist)
        winners = []
        for comments in listings(tools, "list_song_comments", "song_id", ids(songs)).values():
            rivals = [
                c
                for c in comments
                if not c["parent_id"] and c["user_id"] != tools.user and c["likes"] >= p.likes
            ]
            winners += top(rivals, 1, lambda comment: (-comment["likes"], comment["posted_at"]), lowest=True)
        strangers = ids(winners, "user_id") - ids(tools.pages("list_following"), "user_id")
        return {
            "like": [winner["comment_id"] for winner in winners if not winner["liked_by_you"]],
            "follow": [
                user
                for user, about in details(tools, "get_user", "user_id", strangers).items()
                if not about["closed"]
            ],
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "like_comment", "comment_id", targets["like"])
        write_each(tools, "follow_user", "user_id", targets["follow"])
