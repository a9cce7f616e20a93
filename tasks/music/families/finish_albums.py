from random import Random

from ebench.tasks import Params, Tools
from ebench.world import World

from .drawing import MusicFamily, Targets, bound, day_between
from .steps import details, ids, new_playlist, write_each


class FinishAlbums(MusicFamily):
    """A share of distinct tracks per album, which then decides both the saves and a playlist."""

    capabilities = ["full_data", "aggregation", "boundary", "dependency"]
    wordings = [
        """Find the LPs and EPs where I've played at least half of the tracks from {since} onwards (taken-down
        tracks count like any other). Save those I haven't saved yet. Then make a private playlist "{name}" of
        the available tracks from all of them, newly saved or not, that I haven't played in that time.""",
        """Going only by my plays on or after {since}: for every LP or EP of which I've played half or more of
        the full track list, make sure it's in my saved albums, and put its available tracks with no such play
        into one new private playlist, "{name}".""",
        """I keep leaving records unfinished. Ignore my history before {since}. Any LP or EP with 50% or more
        of all its tracks played should be saved, if it isn't already. Collect the unplayed, available tracks
        of every record that meets that bar in a new private playlist called "{name}".""",
    ]
    near_misses = {
        "more_than_half": "Skips albums with exactly half of their tracks played.",
        "counts_repeats": "Counts plays, not different tracks.",
        "any_kind": "Includes singles and live albums.",
        "newly_saved_only": "Leaves out the tracks of albums that were already saved.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            since=day_between(rng, "2026-02-01", "2026-04-10"),
            name=rng.choice(["Loose Ends", "Side B", "Finish These"]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        albums = world.sql(
            """SELECT album_id, album_id IN (SELECT album_id FROM saved_albums WHERE user_id = $user) AS saved,
                      list(song_id) FILTER (available AND n IS NULL) AS rest
               FROM albums JOIN songs USING (album_id)
               LEFT JOIN (SELECT song_id, count(*) AS n FROM plays WHERE user_id = $user AND played_at >= $since
                          GROUP BY ALL) USING (song_id)
               WHERE kind IN ('lp', 'ep') OR $variant = 'any_kind' GROUP BY album_id
               HAVING 2 * if($variant = 'counts_repeats', sum(n), count(n))
                      >= count(*) + ($variant = 'more_than_half')::INT""",
            **bound(p, variant),
        )
        unsaved = [album for album in albums if not album["saved"]]
        sources = unsaved if variant == "newly_saved_only" else albums
        return {
            "save": ids(unsaved, "album_id"),
            "songs": [song for album in sources for song in album["rest"] or []],
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        plays, saved = tools.pages_together(
            [("list_plays", {"first_day": p.since}), ("list_saved_albums", {})]
        )
        heard = ids(plays)
        begun = [
            album
            for album in details(tools, "get_album", "album_id", ids(plays, "album_id")).values()
            if album["kind"] in ("lp", "ep") and 2 * len(ids(album["tracks"]) & heard) >= len(album["tracks"])
        ]
        return {
            "save": ids(begun, "album_id") - ids(saved, "album_id"),
            "songs": ids(song for album in begun for song in album["tracks"] if song["available"]) - heard,
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "save_album", "album_id", targets["save"])
        new_playlist(tools, p.name, targets["songs"])
