from random import Random

from ebench.tasks import Params, Question, Tools, Unfit
from ebench.world import World

from .drawing import MusicFamily, bound, day_between
from .steps import ids


class MilestoneDay(Question, MusicFamily):
    """A running count of different songs, against the order in which history is listed."""

    answer_type = "date"
    capabilities = ["full_data", "aggregation", "filtering"]
    wordings = [
        """Counting from the start of {first}, on what date had I first played {songs} different songs out of my
        current favourites? Only plays of at least {seconds} seconds count.""",
        """On {first} I set out to hear {songs} distinct songs that are now among my favourites, each in a play of
        {seconds} seconds or more. Plays on that day count. On which date did I get there?""",
        """Look at my plays on or after {first} that lasted {seconds} seconds or longer and are of songs I have as
        favourites today. On what date did the number of different songs among them reach {songs}?""",
    ]
    near_misses = {
        "counts_repeats": "Counts a song each time that it is played.",
        "short_plays_too": "Counts plays that were too short.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        first = day_between(rng, "2026-01-10", "2026-03-10")
        return Params(first=first, songs=rng.choice([15, 20, 25]), seconds=rng.choice([60, 90, 120]))

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        days = world.column(
            """SELECT min(played_at)::DATE AS day FROM plays JOIN favourites USING (user_id, song_id)
               WHERE user_id = $user AND played_at >= $first
               AND (seconds_played >= $seconds OR $variant = 'short_plays_too')
               GROUP BY if($variant = 'counts_repeats', play_id, song_id) ORDER BY day""",
            **bound(p, variant),
        )
        if len(days) < p.songs:
            raise Unfit("the count is never reached")
        return str(days[p.songs - 1])

    def find(self, tools: Tools, p: Params) -> str:
        favourites, first_heard = ids(tools.pages("list_favourites")), dict[str, str]()
        for play in sorted(tools.pages("list_plays", first_day=p.first), key=lambda play: play["played_at"]):
            if play["song_id"] in favourites and play["seconds_played"] >= p.seconds:
                first_heard.setdefault(play["song_id"], play["played_at"][:10])
        return str(sorted(first_heard.values())[p.songs - 1])
