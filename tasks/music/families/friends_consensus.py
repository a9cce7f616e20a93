from collections import Counter
from random import Random

from ebench.tasks import Params, Tools
from ebench.world import World

from .drawing import MusicFamily, Targets, bound
from .steps import ids, listings, mine, new_playlist, readable, write_each


class FriendsConsensus(MusicFamily):
    """Votes across many people's paged favourites, then counts again by person over the winners."""

    capabilities = ["full_data", "aggregation", "dependency", "boundary"]
    wordings = [
        """By friends I mean people I follow who also follow me, leaving out private and closed accounts. Make
        a private playlist "{name}" of the available songs that at least {votes} friends have as a favourite
        and I don't. Then add as an editor each friend who has {share} or more of that playlist's songs as
        favourites.""",
        """Go through the favourites of my mutual follows (skip private and closed accounts). Every available
        song that {votes} or more of them have favourited, and that isn't a favourite of mine, goes into a new
        private playlist called "{name}". Those of them with at least {share} favourites on it become its
        editors.""",
        """Create "{name}" as a private playlist. It should hold each available song that's missing from my
        favourites but is in those of no fewer than {votes} people who follow me and whom I follow back,
        private and closed accounts not counted. Of those same people, make editors of the ones whose
        favourites include at least {share} of its songs.""",
    ]
    near_misses = {
        "one_way_follows": "Counts people who don't follow back.",
        "more_votes": "Skips songs with exactly the stated number of friends.",
        "own_favourites": "Includes the user's own favourites.",
        "larger_share": "Skips friends with exactly the stated number of songs.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            name=rng.choice(["Word of Mouth", "The Jury", "Common Ground"]),
            votes=rng.choice([3, 4]),
            share=rng.randint(4, 9),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        votes = world.sql(
            """SELECT user_id, song_id FROM user_follows JOIN users ON user_id = followed_id
               JOIN favourites USING (user_id) JOIN songs USING (song_id)
               WHERE follower_id = $user AND NOT private AND NOT closed AND available
               AND (user_id IN (SELECT follower_id FROM user_follows WHERE followed_id = $user)
                    OR $variant = 'one_way_follows')
               AND (song_id NOT IN (SELECT song_id FROM favourites WHERE user_id = $user)
                    OR $variant = 'own_favourites')
               QUALIFY count(*) OVER (PARTITION BY song_id) >= $votes + ($variant = 'more_votes')::INT""",
            **bound(p, variant),
        )
        shares = Counter(vote["user_id"] for vote in votes)
        needed = p.share + (variant == "larger_share")
        return {"songs": ids(votes), "editors": [user for user in shares if shares[user] >= needed]}

    def find(self, tools: Tools, p: Params) -> Targets:
        following, followers, favourites = mine(tools, "list_following", "list_followers", "list_favourites")
        theirs = listings(tools, "list_favourites", "user_id", readable(following) & readable(followers))
        votes = Counter(song["song_id"] for songs in theirs.values() for song in songs if song["available"])
        songs = {song for song in votes if votes[song] >= p.votes} - ids(favourites)
        return {
            "songs": songs,
            "editors": [user for user in theirs if len(ids(theirs[user]) & songs) >= p.share],
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        playlist = new_playlist(tools, p.name, targets["songs"])
        write_each(
            tools, "set_collaborator", "user_id", targets["editors"], playlist_id=playlist, role="editor"
        )
