from collections import Counter
from datetime import date
from random import Random

from ebench.tasks import Params, Tools, top
from ebench.world import World

from .drawing import MusicFamily, Targets, bound
from .steps import details, ids, new_playlist, write_each


class MonthlyChart(MusicFamily):
    """Sums per month, where each month's picks depend on those of the months before."""

    capabilities = ["full_data", "aggregation", "dependency"]
    wordings = [
        """Build a private playlist "{name}" month by month, from {first:month} through {last:month}. For each
        month in turn, add the {count} available songs I spent the most seconds listening to that month,
        passing over songs already added for an earlier month. Then make sure every song on it is a
        favourite.""",
        """I'd like a listening diary: a new private playlist called "{name}". Starting with {first:month} and
        ending with {last:month}, each month contributes its top {count} songs by my total seconds played in
        that month. A song that's taken down, or was picked for a previous month, gives its place to the next
        in line. Favourite the picks that aren't favourites yet.""",
        """Go through the months from {first:month} to {last:month} inclusive, oldest first. In each, rank
        songs by how long I listened to them in total that month, and choose the best {count} that are
        available and haven't been chosen yet. All the chosen songs go in one new private playlist, "{name}",
        and should be among my favourites too.""",
    ]
    near_misses = {
        "by_plays": "Ranks by number of plays, not by time.",
        "repeats_use_places": "Lets a song that was already picked use up a later month's place.",
        "dead_songs_use_places": "Lets taken-down songs use up places.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        first = rng.randint(1, 3)
        return Params(
            name=rng.choice(["My Year So Far", "Diary", "Month by Month"]),
            first=date(2026, first, 1),
            last=date(2026, rng.randint(first + 3, 6), 1),
            count=rng.randint(4, 6),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        charts = world.column(
            """SELECT list(song_id ORDER BY score DESC, song_id) FROM (
                   SELECT date_trunc('month', played_at) AS month, song_id,
                          sum(if($variant = 'by_plays', 1, seconds_played)) AS score
                   FROM plays JOIN songs USING (song_id)
                   WHERE user_id = $user AND (available OR $variant = 'dead_songs_use_places') GROUP BY ALL)
               WHERE month BETWEEN $first AND $last GROUP BY month ORDER BY month""",
            **bound(p, variant),
        )
        songs: set[str] = set()
        for chart in charts:
            songs.update(
                [song for song in chart if song not in songs or variant == "repeats_use_places"][: p.count]
            )
        return {"songs": songs, "favourite": songs - ids(world.where("favourites", user_id=world.user))}

    def find(self, tools: Tools, p: Params) -> Targets:
        plays, favourites = tools.pages_together(
            [("list_plays", {"first_day": p.first}), ("list_favourites", {})]
        )
        songs: set[str] = set()
        for month in range(p.first.month, p.last.month + 1):
            seconds: Counter[str] = Counter()
            for play in plays:
                if (
                    play["played_at"].startswith(f"{p.first.year}-{month:02}")
                    and play["song_id"] not in songs
                ):
                    seconds[play["song_id"]] += play["seconds_played"]
            songs |= self._top_available(tools, seconds, p.count)
        return {"songs": songs, "favourite": songs - ids(favourites)}

    def _top_available(self, tools: Tools, seconds: Counter[str], count: int) -> set[str]:
        chosen: set[str] = set()
        while seconds and len(chosen) < count:
            leaders = top(seconds, count - len(chosen), seconds.__getitem__)
            chosen |= ids(
                song for song in details(tools, "get_song", "song_id", leaders).values() if song["available"]
            )
            for song in leaders:
                del seconds[song]
        return chosen

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        new_playlist(tools, p.name, targets["songs"])
        write_each(tools, "favourite_song", "song_id", targets["favourite"])
