from collections import Counter
from datetime import date, timedelta
from random import Random

from ebench.tasks import Params, Tools
from ebench.world import World

from .drawing import MusicFamily, Targets, bound
from .steps import details, ids, new_playlist, write_each


class RisingArtists(MusicFamily):
    """The difference between two months' counts, per artist, leads to a follow, an update or an unfollow."""

    capabilities = ["full_data", "aggregation", "boundary", "dependency"]
    wordings = [
        """Compare my plays per artist in {later:month} with {earlier:month}. Artists up by {change} plays or
        more should be followed with release alerts on, and their available songs that I played in
        {later:month} go in a new private playlist "{name}". For followed artists down by {change} or more,
        turn alerts off, or unfollow them if I didn't play them at all in {later:month}.""",
        """Who did I play at least {change} more times in {later:month} than in {earlier:month}? Make sure I
        follow those artists with alerts on, and create a private playlist "{name}" of whatever I played by
        them in {later:month} that is available. Those I follow and played at least {change} fewer times:
        unfollow if they dropped to zero, otherwise just make sure their alerts are off.""",
        """Between {earlier:month} and {later:month}, some artists' monthly play counts in my history moved by
        {change} or more. Fallers that I follow lose their release alerts, and lose my follow altogether if
        they had no plays in the later month. Risers end up followed, with alerts on. Put the risers'
        available songs that I played in the later month in a new private playlist called "{name}".""",
    ]
    near_misses = {
        "more_than": "Skips artists whose count moved by exactly the stated number.",
        "needs_both_months": "Overlooks artists with no plays in one of the months.",
        "new_follows_only": "Doesn't turn alerts on for risers who are already followed.",
        "unfollows_all_fallers": "Unfollows artists who were still played in the later month.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        month = rng.randint(1, 5)
        return Params(
            earlier=date(2026, month, 1),
            later=date(2026, month + 1, 1),
            change=rng.choice([2, 3, 4]),
            name=rng.choice(["On the Up", "Climbers", "New Crushes"]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        moved = world.sql(
            """SELECT artist_id, alerts,
                   count(*) FILTER (month = $earlier) AS was, count(*) FILTER (month = $later) AS n,
                   list(song_id) FILTER (month = $later AND available) AS songs
               FROM (SELECT *, date_trunc('month', played_at) AS month FROM plays) JOIN songs USING (song_id)
               LEFT JOIN artist_follows USING (user_id, artist_id) WHERE user_id = $user GROUP BY artist_id, alerts
               HAVING abs(n - was) >= $change + ($variant = 'more_than')::INT
               AND (n * was > 0 OR $variant != 'needs_both_months')""",
            **bound(p, variant),
        )
        targets: Targets = {"follow": [], "unfollow": [], "alerts": {}, "songs": set()}
        for row in moved:
            artist, rose = row["artist_id"], row["n"] > row["was"]
            targets["songs"].update(row["songs"] or [] if rose else [])
            if row["alerts"] is None:
                targets["follow"] += [artist] if rose else []
            elif not rose and (not row["n"] or variant == "unfollows_all_fallers"):
                targets["unfollow"].append(artist)
            elif row["alerts"] != rose and not (rose and variant == "new_follows_only"):
                targets["alerts"][artist] = rose
        return targets

    def find(self, tools: Tools, p: Params) -> Targets:
        last_day = (p.later + timedelta(days=31)).replace(day=1) - timedelta(days=1)
        plays = tools.pages("list_plays", first_day=p.earlier, last_day=last_day)
        alerts = {follow["artist_id"]: follow["alerts"] for follow in tools.pages("list_followed_artists")}
        recent = [play for play in plays if play["played_at"] >= str(p.later)]
        later = Counter(play["artist_id"] for play in recent)
        earlier = Counter(play["artist_id"] for play in plays) - later
        risers = {artist for artist in later if later[artist] - earlier[artist] >= p.change}
        fallers = {artist for artist in alerts if earlier[artist] - later[artist] >= p.change}
        songs = details(
            tools, "get_song", "song_id", ids(play for play in recent if play["artist_id"] in risers)
        )
        wanted = dict.fromkeys(risers & alerts.keys(), True) | dict.fromkeys(fallers & later.keys(), False)
        return {
            "follow": risers - alerts.keys(),
            "unfollow": fallers - later.keys(),
            "alerts": {artist: on for artist, on in wanted.items() if alerts[artist] != on},
            "songs": ids(song for song in songs.values() if song["available"]),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "follow_artist", "artist_id", targets["follow"], alerts=True)
        write_each(tools, "unfollow_artist", "artist_id", targets["unfollow"])
        tools.each(
            "set_release_alerts",
            [{"artist_id": one, "alerts": on} for one, on in sorted(targets["alerts"].items())],
        )
        new_playlist(tools, p.name, targets["songs"])
