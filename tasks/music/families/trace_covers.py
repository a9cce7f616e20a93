from random import Random

from ebench.tasks import Params, Tools
from ebench.world import World

from .drawing import MusicFamily, Targets, bound
from .steps import details, ids, listings, mine, new_playlist, songs_on, write_each


class TraceCovers(MusicFamily):
    """Gathers from two sources, then follows a link to other songs, their albums and their artists."""

    capabilities = ["full_data", "dependency", "filtering"]
    wordings = [
        """Find every cover in my favourites or on playlists I own, taken down or not, and trace it to its
        original. Put the available originals in a new private playlist "{name}". For all the originals,
        available or not, follow their artists if they have at least {listeners:,} monthly listeners, with
        release alerts on. Leave artists I already follow as they are.""",
        """I'd like to know where my covers come from: all covers, even unavailable ones, among my favourites
        and on the playlists I own. Create a private playlist "{name}" of their originals, as far as those are
        available. Any artist of an original (even a taken-down one) with {listeners:,} or more monthly
        listeners whom I don't follow yet should be followed, alerts on.""",
        """Take the originals of all the covers that I have favourited or have on a playlist I own, whether or
        not the cover is still available. The originals that are available go in a new private playlist,
        "{name}". Of the artists behind the whole set of originals, start following, with release alerts,
        those who are new to my follows and have no fewer than {listeners:,} monthly listeners.""",
    ]
    near_misses = {
        "favourites_only": "Misses covers that are only on playlists.",
        "covering_artist": "Follows the artists of the covers, not of the originals.",
        "any_audience": "Follows artists with too few listeners.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            name=rng.choice(["The Originals", "Source Material", "Who Sang It First"]),
            listeners=rng.randrange(30, 100, 10) * 1000,
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        originals = world.sql(
            """SELECT o.song_id, o.available, a.artist_id,
                   (monthly_listeners >= $listeners OR $variant = 'any_audience')
                   AND a.artist_id NOT IN (SELECT artist_id FROM artist_follows WHERE user_id = $user) AS follow
               FROM songs c JOIN songs o ON o.song_id = c.original_id
               JOIN artists a ON a.artist_id = if($variant = 'covering_artist', c.artist_id, o.artist_id)
               WHERE c.version = 'cover' AND c.song_id IN (
                   SELECT song_id FROM favourites WHERE user_id = $user UNION
                   SELECT song_id FROM playlists JOIN playlist_songs USING (playlist_id)
                   WHERE owner_id = $user AND $variant != 'favourites_only')""",
            **bound(p, variant),
        )
        return {
            "songs": ids(song for song in originals if song["available"]),
            "follow": {song["artist_id"] for song in originals if song["follow"]},
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        favourites, playlists, follows = mine(
            tools, "list_favourites", "list_playlists", "list_followed_artists"
        )
        library = favourites + [song for songs in songs_on(tools, playlists).values() for song in songs]
        versions = listings(
            tools, "list_song_versions", "song_id", ids(s for s in library if s["version"] == "cover")
        )
        originals = [song for songs in versions.values() for song in songs if song["version"] == "studio"]
        artists = details(
            tools, "get_artist", "artist_id", ids(originals, "artist_id") - ids(follows, "artist_id")
        )
        return {
            "songs": ids(song for song in originals if song["available"]),
            "follow": [artist for artist in artists if artists[artist]["monthly_listeners"] >= p.listeners],
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        new_playlist(tools, p.name, targets["songs"])
        write_each(tools, "follow_artist", "artist_id", targets["follow"], alerts=True)
