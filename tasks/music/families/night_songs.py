from collections import Counter, defaultdict
from datetime import datetime, timedelta
from random import Random

from ebench.tasks import Params, Tools, Unfit
from ebench.world import World

from .drawing import MusicFamily, Targets, a_playlist, bound, playlist_id
from .steps import details, ids, new_playlist, own_playlist, write_each


class NightSongs(MusicFamily):
    """A clock range that wraps past midnight, a count of different nights, and a share of all plays."""

    capabilities = ["full_data", "aggregation", "boundary", "dependency"]
    wordings = [
        """A night runs from {hour}:00 until just before 04:00 the next morning. My night songs are those I've
        played on at least two different nights, and for which night plays make up half or more of all my
        plays. Put the available ones in a new private playlist "{name}", and remove all night songs from my
        playlist "{playlist}".""",
        """Find the songs where at least 50% of my plays started at night ({hour}:00 to 03:59, which is one
        night even though it crosses midnight), spread over two or more separate nights. None of them should
        stay on my "{playlist}" playlist. Those that are available go in a new private playlist called
        "{name}".""",
        """Create a private playlist "{name}" for my late listening: each available song that I've played
        during more than one night, and no less often at night than at other times. By a night I mean one
        stretch from {hour}:00 through 03:59. Any song that fits the pattern, available or not, should come
        off my playlist "{playlist}".""",
    ]
    near_misses = {
        "stops_at_midnight": "Misses plays after midnight.",
        "counts_plays": "Counts two plays in one night as two nights.",
        "more_than_half": "Skips songs with exactly half of their plays at night.",
        "any_share": "Includes songs that are mostly played by day.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            hour=rng.choice([20, 21, 22]),
            name=rng.choice(["Small Hours", "Lights Out", "After Dark"]),
            playlist=a_playlist(world, rng, 21),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        playlist = playlist_id(world, p.playlist)
        songs = world.sql(
            """SELECT song_id, available,
                   song_id IN (SELECT song_id FROM playlist_songs WHERE playlist_id = $id) AS listed
               FROM (SELECT song_id, hour(played_at) >= $hour
                             OR hour(played_at) < 4 AND $variant != 'stops_at_midnight' AS late,
                         if($variant = 'counts_plays', played_at, (played_at - INTERVAL 4 HOUR)::DATE) AS night
                     FROM plays WHERE user_id = $user) JOIN songs USING (song_id)
               GROUP BY song_id, available HAVING count(DISTINCT night) FILTER (late) >= 2
               AND (2 * count(*) FILTER (late) >= count(*) + ($variant = 'more_than_half')::INT
                    OR $variant = 'any_share')""",
            id=playlist,
            **bound(p, variant),
        )
        remove = ids(song for song in songs if song["listed"])
        if variant is None and not remove:
            raise Unfit("nothing to remove")
        return {
            "playlist": playlist,
            "remove": remove,
            "songs": ids(song for song in songs if song["available"]),
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        plays = tools.pages("list_plays")
        playlist, present = own_playlist(tools, p.playlist)
        counts, nights = Counter(play["song_id"] for play in plays), defaultdict(list)
        for play in plays:
            started = datetime.fromisoformat(play["played_at"])
            if not 4 <= started.hour < p.hour:
                nights[play["song_id"]].append((started - timedelta(hours=12)).date())
        late = {
            song for song, dates in nights.items() if len(set(dates)) >= 2 and 2 * len(dates) >= counts[song]
        }
        songs = ids(
            song for song in details(tools, "get_song", "song_id", late).values() if song["available"]
        )
        return {"playlist": playlist, "remove": late & ids(present), "songs": songs}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        new_playlist(tools, p.name, targets["songs"])
        write_each(
            tools, "remove_from_playlist", "song_id", targets["remove"], playlist_id=targets["playlist"]
        )
