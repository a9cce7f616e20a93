from random import Random

from ebench.tasks import Params, Question, Tools, pick
from ebench.world import World

from .drawing import MusicFamily, bound, day_between
from .steps import details, ids


class GenreTime(Question, MusicFamily):
    """A sum over paged history, filtered by a fact about each artist."""

    answer_type = "number"
    capabilities = ["full_data", "aggregation", "filtering", "boundary"]
    wordings = [
        """How many seconds did I spend listening to {genre} from {first} to {last} inclusive, leaving out plays on
        the {device}?""",
        """Add up the seconds played in my history for {genre} songs, from {first} through {last}, on every device
        but the {device}. What is the total, in seconds?""",
        """Not counting the {device}, what was my actual listening time for the genre {genre} between {first} and
        {last}, both days included? Answer in seconds.""",
    ]
    near_misses = {
        "whole_songs": "Adds up the songs' lengths, not the time played.",
        "every_device": "Counts the excluded device.",
        "last_day_left_out": "Skips the last day.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        plays = world.sql(
            """SELECT genre, played_at::DATE AS day FROM plays JOIN songs USING (song_id)
               JOIN artists USING (artist_id) WHERE user_id = $user AND played_at >= '2026-05-01'"""
        )
        play, first = pick(rng, plays), day_between(rng, "2026-01-10", "2026-03-01")
        return Params(
            genre=play["genre"], first=first, last=play["day"], device=rng.choice(["car", "laptop"])
        )

    def derive(self, world: World, p: Params, variant: str | None) -> int:
        (total,) = world.column(
            """SELECT sum(if($variant = 'whole_songs', seconds, seconds_played))::INT
               FROM plays JOIN songs USING (song_id) JOIN artists USING (artist_id)
               WHERE user_id = $user AND genre = $genre AND (device != $device OR $variant = 'every_device')
               AND played_at::DATE BETWEEN $first AND $last - ($variant = 'last_day_left_out')::INT""",
            **bound(p, variant),
        )
        return int(total or 0)

    def find(self, tools: Tools, p: Params) -> int:
        plays = tools.pages("list_plays", first_day=p.first, last_day=p.last)
        plays = [play for play in plays if play["device"] != p.device]
        artists = details(tools, "get_artist", "artist_id", ids(plays, "artist_id"))
        return sum(play["seconds_played"] for play in plays if artists[play["artist_id"]]["genre"] == p.genre)
