from collections import Counter
from datetime import timedelta
from random import Random

from ebench.tasks import Params, Question, Tools, best, only
from ebench.world import World

from .drawing import MusicFamily, bound, day_between
from .steps import details, ids


class TopLabel(Question, MusicFamily):
    """Counts different songs by something two hops from the history."""

    answer_type = "text"
    capabilities = ["full_data", "aggregation", "dependency"]
    wordings = [
        """From {first} to {last} inclusive, which record label did I play the most different songs from? Go by the
        label of each song's album, ignore self-released ones, and give the label's name.""",
        """Take the distinct songs in my history from {first} through {last} and count them by their album's label
        (self-released is not a label). What is the name of the label with the most?""",
        """Name the record label whose albums hold the largest number of the songs I played between {first} and
        {last}, both days included. Each song counts once, however often I played it, and self-released albums
        don't count.""",
    ]
    near_misses = {
        "counts_plays": "Counts plays, not different songs.",
        "all_history": "Ignores the dates.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        first = day_between(rng, "2026-01-10", "2026-04-25")
        return Params(first=first, last=first + timedelta(days=rng.randint(45, 65)))

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        labels = world.sql(
            """SELECT name, if($variant = 'counts_plays', count(*), count(DISTINCT song_id)) AS n
               FROM plays JOIN songs USING (song_id) JOIN albums USING (album_id) JOIN labels USING (label_id)
               WHERE user_id = $user AND (played_at::DATE BETWEEN $first AND $last OR $variant = 'all_history')
               GROUP BY label_id, name""",
            **bound(p, variant),
        )
        return str(only(world.where("labels", name=best(labels, lambda row: row["n"])["name"]))["name"])

    def find(self, tools: Tools, p: Params) -> str:
        plays = tools.pages("list_plays", first_day=p.first, last_day=p.last)
        albums = details(tools, "get_album", "album_id", ids(plays, "album_id"))
        labels = {play["song_id"]: albums[play["album_id"]]["label"] for play in plays}
        songs = Counter((label["label_id"], label["name"]) for label in labels.values() if label)
        return str(best(songs, songs.get)[1])
