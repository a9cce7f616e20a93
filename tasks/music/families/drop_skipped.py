from collections import Counter
from random import Random

from ebench.tasks import Params, Tools
from ebench.world import World

from .drawing import MusicFamily, Targets, as_entries, bound, day_between
from .steps import ids, mine, remove_entries, songs_on, write_each


class DropSkipped(MusicFamily):
    """A ratio per song with two boundaries, applied under different rules to owned and shared playlists."""

    capabilities = ["full_data", "aggregation", "boundary", "filtering"]
    wordings = [
        """Call a play of under 30 seconds a skip. I'm done with any song that has at least two plays from
        {since} onwards if more than half of those plays were skips. Unfavourite these songs and take them off
        the playlists I own. On other people's playlists where I'm an editor, remove them only where I added
        them myself.""",
        """Using my plays on or after {since}, find the songs I played twice or more and skipped most times
        (strictly more than half; a skip lasts less than 30 seconds). They should be gone from my favourites
        and from every playlist I own. From playlists I merely edit, take off just the ones that were added by
        me.""",
        """Purge the songs I keep skipping: two or more plays since {since}, that day included, with over 50%
        of them shorter than 30 seconds. Remove them from my favourites, from all playlists I own whoever
        added them, and from others' playlists on which I'm an editor if I was the one who added them.""",
    ]
    near_misses = {
        "half_is_enough": "Includes songs skipped exactly half of the time.",
        "thirty_is_a_skip": "Counts a play of exactly 30 seconds as a skip.",
        "single_plays": "Includes songs that were played only once.",
        "anyones_entries": "Removes songs that others added to playlists that the user only edits.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(since=day_between(rng, "2026-01-05", "2026-02-28"))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        tired = """WITH tired AS (SELECT song_id FROM plays WHERE user_id = $user AND played_at >= $since GROUP BY ALL
            HAVING (count(*) >= 2 OR $variant = 'single_plays')
            AND 2 * count(*) FILTER (seconds_played < 30 + ($variant = 'thirty_is_a_skip')::INT)
                > count(*) - ($variant = 'half_is_enough')::INT)"""
        entries = world.sql(
            f"""{tired} FROM tired JOIN playlist_songs USING (song_id) JOIN playlists USING (playlist_id)
                WHERE owner_id = $user OR (added_by = $user OR $variant = 'anyones_entries')
                AND playlist_id IN (SELECT playlist_id FROM collaborators WHERE user_id = $user AND role = 'editor')""",
            **bound(p, variant),
        )
        favourites = (
            f"{tired} SELECT song_id FROM tired JOIN favourites USING (song_id) WHERE user_id = $user"
        )
        return {"entries": as_entries(entries), "unfavourite": world.column(favourites, **bound(p, variant))}

    def find(self, tools: Tools, p: Params) -> Targets:
        plays = tools.pages("list_plays", first_day=p.since)
        owned, shared, favourites = mine(tools, "list_playlists", "list_collaborations", "list_favourites")
        counts = Counter(play["song_id"] for play in plays)
        skips = Counter(play["song_id"] for play in plays if play["seconds_played"] < 30)
        tired = {song for song, count in counts.items() if count >= 2 and 2 * skips[song] > count}
        contents = songs_on(tools, owned + [playlist for playlist in shared if playlist["role"] == "editor"])
        entries = [
            (playlist, song["song_id"])
            for playlist, songs in contents.items()
            for song in songs
            if song["song_id"] in tired
            and (song["added_by"] == tools.user or playlist in ids(owned, "playlist_id"))
        ]
        return {"entries": entries, "unfavourite": tired & ids(favourites)}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        remove_entries(tools, targets["entries"])
        write_each(tools, "unfavourite_song", "song_id", targets["unfavourite"])
