from random import Random

from ebench.tasks import Params, Tools, pick, top
from ebench.world import World

from .drawing import MusicFamily, Targets, bound, day_between
from .steps import details, ids, listings, mine, new_playlist, write_each


class ReleaseRadar(MusicFamily):
    """Walks from follows to releases to tracks. One set of releases drives three different writes."""

    capabilities = ["full_data", "boundary", "dependency", "filtering"]
    wordings = [
        """Catch me up on everything released from {first} to {last}, both included, by artists I follow. Make
        a private playlist "{name}" with the most streamed available track of each release, singles included.
        Save the releases that aren't singles. And turn on release alerts for each artist who released
        anything then.""",
        """Which of the artists I follow put something out between {first} and {last} inclusive? Switch their
        release alerts on, and save each of those releases unless it's a single. From every one of the
        releases, single or not, put the available track with the most streams in a new private playlist,
        "{name}".""",
        """For all releases by my followed artists dated {first} through {last} (inclusive), I want: a new
        private playlist "{name}" holding each release's top available track by streams; each release in my
        saved albums, except that singles don't get saved; and release alerts on for the artists behind any of
        them.""",
    ]
    near_misses = {
        "first_day_left_out": "Skips a release on the first day.",
        "saves_singles": "Saves singles too.",
        "opening_track": "Takes each release's first track, not its most streamed.",
        "top_track_taken_down": "Picks a taken-down track, and so adds nothing for that release.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        days = world.column(
            """SELECT released_on FROM albums JOIN artist_follows USING (artist_id)
               WHERE user_id = $user AND released_on BETWEEN '2025-07-01' AND '2025-12-31'"""
        )
        return Params(
            first=pick(rng, days),
            last=day_between(rng, "2026-04-15", "2026-06-30"),
            name=rng.choice(["Catching Up", "New to Me", "Fresh Pressings"]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        releases = world.sql(
            """SELECT album_id, f.artist_id, alerts,
                   (kind != 'single' OR $variant = 'saves_singles')
                       AND album_id NOT IN (SELECT album_id FROM saved_albums WHERE user_id = $user) AS save,
                   arg_max(song_id, if($variant = 'opening_track', -track, streams))
                       FILTER (available OR $variant = 'top_track_taken_down') AS song_id
               FROM artist_follows f JOIN albums USING (artist_id) JOIN songs USING (album_id)
               WHERE user_id = $user AND released_on BETWEEN $first + ($variant = 'first_day_left_out')::INT AND $last
               GROUP BY album_id, f.artist_id, alerts, kind""",
            **bound(p, variant),
        )
        return {
            "songs": ids(row for row in releases if row["song_id"]),
            "save": ids((row for row in releases if row["save"]), "album_id"),
            "alerts": ids((row for row in releases if not row["alerts"]), "artist_id"),
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        follows, saved = mine(tools, "list_followed_artists", "list_saved_albums")
        catalogues = listings(tools, "list_albums", "artist_id", ids(follows, "artist_id"))
        releases = [
            a
            for albums in catalogues.values()
            for a in albums
            if str(p.first) <= a["released_on"] <= str(p.last)
        ]
        songs = []
        for album in details(tools, "get_album", "album_id", ids(releases, "album_id")).values():
            songs += top(
                (song for song in album["tracks"] if song["available"]), 1, lambda song: song["streams"]
            )
        return {
            "songs": ids(songs),
            "save": ids((album for album in releases if album["kind"] != "single"), "album_id")
            - ids(saved, "album_id"),
            "alerts": ids(releases, "artist_id")
            & ids((one for one in follows if not one["alerts"]), "artist_id"),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        new_playlist(tools, p.name, targets["songs"])
        write_each(tools, "save_album", "album_id", targets["save"])
        write_each(tools, "set_release_alerts", "artist_id", targets["alerts"], alerts=True)
