from random import Random

from ebench.tasks import Params, Tools
from ebench.world import World

from .drawing import MusicFamily, Targets, bound, day_between
from .steps import ids, listings, mine, readable, write_each


class FollowBack(MusicFamily):
    """Both directions of one relation, an overlap per person, and a clean-up that follows from the unfollows."""

    capabilities = ["full_data", "aggregation", "boundary", "dependency"]
    wordings = [
        """Follow back each of my followers who follows at least {common} of the same artists as me (skip
        private and closed accounts). Unfollow all closed accounts, and anyone I started following before
        {day} who doesn't follow me. Then remove from my saved playlists the ones owned by people you just
        unfollowed.""",
        """Tidy up who I follow. Out: closed accounts, plus people who don't follow me back although I've
        followed them since before {day}; unsave their playlists too. In: followers I don't follow yet,
        neither private nor closed, with {common} or more followed artists in common with me.""",
        """If someone follows me, has an account that's neither private nor closed, and shares no fewer than
        {common} followed artists with me, I should be following them. If someone I follow has closed their
        account, or isn't following me and I followed them earlier than {day}, unfollow them and unsave any
        playlists of theirs.""",
    ]
    near_misses = {
        "more_in_common": "Skips followers with exactly the stated number of artists in common.",
        "everyone_back": "Follows back without comparing artists.",
        "any_age": "Unfollows people who were followed recently.",
        "keeps_closed": "Keeps closed accounts that follow back or were followed recently.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(common=rng.randint(6, 9), day=day_between(rng, "2025-12-01", "2026-04-30"))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        follow = world.column(
            """SELECT user_id FROM user_follows JOIN users ON user_id = follower_id JOIN artist_follows USING (user_id)
               WHERE followed_id = $user AND NOT private AND NOT closed
               AND user_id NOT IN (SELECT followed_id FROM user_follows WHERE follower_id = $user)
               GROUP BY user_id HAVING $variant = 'everyone_back'
               OR count(*) FILTER (artist_id IN (SELECT artist_id FROM artist_follows WHERE user_id = $user))
                  >= $common + ($variant = 'more_in_common')::INT""",
            **bound(p, variant),
        )
        leaving = """SELECT user_id FROM user_follows JOIN users ON user_id = followed_id WHERE follower_id = $user
            AND (closed AND $variant != 'keeps_closed' OR (followed_at < $day OR $variant = 'any_age')
                 AND user_id NOT IN (SELECT follower_id FROM user_follows WHERE followed_id = $user))"""
        unsave = world.column(
            f"""SELECT playlist_id FROM saved_playlists JOIN playlists USING (playlist_id)
                WHERE user_id = $user AND owner_id IN ({leaving})""",
            **bound(p, variant),
        )
        return {"follow": follow, "unfollow": world.column(leaving, **bound(p, variant)), "unsave": unsave}

    def find(self, tools: Tools, p: Params) -> Targets:
        following, followers, artists, saved = mine(
            tools, "list_following", "list_followers", "list_followed_artists", "list_saved_playlists"
        )
        theirs = listings(
            tools, "list_followed_artists", "user_id", readable(followers) - ids(following, "user_id")
        )
        liked, fans = ids(artists, "artist_id"), ids(followers, "user_id")
        unfollow = {
            one["user_id"]
            for one in following
            if one["closed"] or (one["followed_at"] < str(p.day) and one["user_id"] not in fans)
        }
        return {
            "follow": [user for user in theirs if len(ids(theirs[user], "artist_id") & liked) >= p.common],
            "unfollow": unfollow,
            "unsave": [playlist["playlist_id"] for playlist in saved if playlist["owner_id"] in unfollow],
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "follow_user", "user_id", targets["follow"])
        write_each(tools, "unfollow_user", "user_id", targets["unfollow"])
        write_each(tools, "unsave_playlist", "playlist_id", targets["unsave"])
