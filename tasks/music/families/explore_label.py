from collections import Counter
from random import Random

from ebench.tasks import Params, Tools, best
from ebench.world import World

from .drawing import MusicFamily, Targets, bound
from .steps import details, ids, mine, new_playlist, write_each


class ExploreLabel(MusicFamily):
    """An unnamed label is found by counting. Its catalogue is then cut three different ways."""

    capabilities = ["full_data", "aggregation", "dependency", "boundary"]
    wordings = [
        """Which record label put out the most of my currently saved albums? Save all its LPs released in
        {year} or later. Follow every artist with at least two releases of any kind or date on it. And make a
        private playlist "{name}" of the opening track of each LP you newly saved, skipping openers that are
        taken down.""",
        """Work out the label that appears most often among my saved albums as they stand. I want to follow
        all the artists who have two or more releases on that label, whatever the kind or year. Save those of
        its LPs from {year} onwards that I don't have yet, and put track one of each of these, if it's
        available, in a new private playlist called "{name}".""",
        """Dig into my top label, meaning the one with the most releases in my saved albums right now. Its
        unsaved LPs dated {year} or after should be saved, and their first tracks (only where that track is
        available) go in a new private playlist, "{name}". Also follow any artist I don't yet who has more
        than one release in the label's whole catalogue.""",
    ]
    near_misses = {
        "year_left_out": "Skips LPs from the year itself.",
        "any_kind": "Saves EPs, singles and live albums too.",
        "every_artist": "Follows artists with a single release on the label.",
        "already_saved_openers": "Includes the openers of LPs that were already saved.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            year=rng.randint(2000, 2018), name=rng.choice(["Label Sampler", "House Sound", "Side One"])
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        labels = world.sql(
            """SELECT label_id, count(*) AS n FROM saved_albums JOIN albums USING (album_id)
               WHERE user_id = $user AND label_id IS NOT NULL GROUP BY ALL"""
        )
        label = best(labels, lambda row: row["n"])["label_id"]
        albums = world.sql(
            """SELECT album_id, song_id, available,
                   album_id IN (SELECT album_id FROM saved_albums WHERE user_id = $user) AS saved
               FROM albums JOIN songs USING (album_id) WHERE label_id = $label AND track = 1
               AND (kind = 'lp' OR $variant = 'any_kind') AND (NOT saved OR $variant = 'already_saved_openers')
               AND year(released_on) >= $year + ($variant = 'year_left_out')::INT""",
            label=label,
            **bound(p, variant),
        )
        follow = world.column(
            """SELECT artist_id FROM albums WHERE label_id = $label
               GROUP BY ALL HAVING count(*) >= 2 OR $variant = 'every_artist'
               EXCEPT SELECT artist_id FROM artist_follows WHERE user_id = $user""",
            label=label,
            **bound(p, variant),
        )
        save = [album["album_id"] for album in albums if not album["saved"]]
        return {"save": save, "follow": follow, "songs": ids(album for album in albums if album["available"])}

    def find(self, tools: Tools, p: Params) -> Targets:
        saved, follows = mine(tools, "list_saved_albums", "list_followed_artists")
        library = details(tools, "get_album", "album_id", ids(saved, "album_id"))
        labels = Counter(album["label"]["label_id"] for album in library.values() if album["label"])
        catalogue = tools.pages("list_albums", label_id=best(labels, labels.__getitem__))
        recent = (
            album for album in catalogue if album["kind"] == "lp" and album["released_on"] >= str(p.year)
        )
        new = details(tools, "get_album", "album_id", ids(recent, "album_id") - library.keys())
        releases = Counter(album["artist_id"] for album in catalogue)
        return {
            "save": list(new),
            "follow": {artist for artist in releases if releases[artist] >= 2} - ids(follows, "artist_id"),
            "songs": ids(album["tracks"][0] for album in new.values() if album["tracks"][0]["available"]),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "save_album", "album_id", targets["save"])
        write_each(tools, "follow_artist", "artist_id", targets["follow"])
        new_playlist(tools, p.name, targets["songs"])
