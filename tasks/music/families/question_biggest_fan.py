from datetime import timedelta
from random import Random

from ebench.tasks import Params, Question, Tools, best
from ebench.world import World

from .drawing import MusicFamily, bound, day_between
from .steps import ids, mine, readable


class BiggestFan(Question, MusicFamily):
    """Sets several people's histories against the user's own follows."""

    answer_type = "text"
    capabilities = ["full_data", "aggregation", "filtering", "dependency"]
    wordings = [
        """Among the people I follow, private and closed accounts aside, who spent the most time listening to
        artists for whom I have release alerts on, from {first} to {last} inclusive? Give their handle, without
        an @.""",
        """Take the artists I get release alerts for. Of the users I follow whose accounts are neither private nor
        closed, who has the most seconds played of those artists from {first} through {last}? I need just the
        handle, with no @.""",
        """What is the handle (no @) of the person I follow with the longest total listening time, between {first}
        and {last} with both days included, for the artists whose alerts I have switched on? Skip private and
        closed accounts.""",
    ]
    near_misses = {
        "all_followed_artists": "Counts followed artists whose alerts are off.",
        "counts_plays": "Counts plays, not time.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        first = day_between(rng, "2026-02-01", "2026-06-05")
        return Params(first=first, last=first + timedelta(days=rng.randint(18, 28)))

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        people = world.sql(
            """SELECT handle, sum(if($variant = 'counts_plays', 1, seconds_played)) AS n
               FROM user_follows JOIN users ON user_id = followed_id JOIN plays USING (user_id)
               JOIN songs USING (song_id) WHERE follower_id = $user AND NOT private AND NOT closed
               AND played_at::DATE BETWEEN $first AND $last AND artist_id IN (SELECT artist_id FROM artist_follows
                   WHERE user_id = $user AND (alerts OR $variant = 'all_followed_artists')) GROUP BY handle""",
            **bound(p, variant),
        )
        return str(best(people, lambda row: row["n"])["handle"])

    def find(self, tools: Tools, p: Params) -> str:
        following, follows = mine(tools, "list_following", "list_followed_artists")
        artists = ids((follow for follow in follows if follow["alerts"]), "artist_id")
        people = sorted(readable(following))
        histories = tools.pages_each(
            "list_plays", [{"user_id": user, "first_day": p.first, "last_day": p.last} for user in people]
        )
        seconds = {
            user: sum(play["seconds_played"] for play in plays if play["artist_id"] in artists)
            for user, plays in zip(people, histories, strict=True)
        }
        return str({person["user_id"]: person["handle"] for person in following}[best(seconds, seconds.get)])
