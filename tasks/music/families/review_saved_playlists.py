from random import Random

from ebench.tasks import Params, Tools, Unfit
from ebench.world import World

from .drawing import MusicFamily, Targets, bound
from .steps import ids, listings, mine, songs_on, users_with_handles, write_each


class ReviewSavedPlaylists(MusicFamily):
    """One percentage, worked out over many paged playlists, decides what goes and what comes in."""

    capabilities = ["full_data", "aggregation", "filtering"]
    wordings = [
        """A playlist suits me if at least {percent}% of its songs, taken-down ones included, are by artists I
        follow. Unsave the playlists I've saved that don't suit me. Then save every public playlist of
        {handles} that does.""",
        """For each playlist in my saved playlists, and each public one owned by {handles}, work out what
        share of all its songs (available or not) is by artists I follow. At {percent}% or more it should end
        up saved; below that it shouldn't be.""",
        """Refresh my saved playlists. Drop those where under {percent}% of the entries are by my followed
        artists, counting unavailable songs too. Add the public playlists from {handles} that reach {percent}%
        by the same measure.""",
    ]
    near_misses = {
        "distinct_artists": "Takes the share of different artists, not of songs.",
        "saves_all": "Saves the named people's playlists without measuring them.",
        "named_people_only": "Leaves other people's saved playlists unchecked.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        handles = world.column(
            """SELECT handle FROM user_follows JOIN users ON user_id = followed_id
               WHERE follower_id = $user AND NOT closed AND NOT private ORDER BY handle"""
        )
        if len(handles) < 3:
            raise Unfit("too few people to name")
        return Params(percent=rng.choice([30, 40, 50]), handles=[f"@{one}" for one in rng.sample(handles, 3)])

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        playlists = world.sql(
            """SELECT playlist_id, '@' || handle IN $handles AS named,
                   playlist_id IN (SELECT playlist_id FROM saved_playlists WHERE user_id = $user) AS saved,
                   100 * count(DISTINCT unit) FILTER (followed) >= $percent * count(DISTINCT unit) AS suits
               FROM playlists JOIN users ON user_id = owner_id JOIN playlist_songs USING (playlist_id)
               JOIN (SELECT song_id, if($variant = 'distinct_artists', artist_id, song_id) AS unit,
                         artist_id IN (SELECT artist_id FROM artist_follows WHERE user_id = $user) AS followed
                     FROM songs) USING (song_id)
               WHERE public AND (named OR saved AND $variant != 'named_people_only') GROUP BY ALL""",
            **bound(p, variant),
        )
        save = [one for one in playlists if not one["saved"] and (one["suits"] or variant == "saves_all")]
        if variant is None and not save:
            raise Unfit("nothing to save")
        unsave = [one for one in playlists if one["saved"] and not one["suits"]]
        return {"save": ids(save, "playlist_id"), "unsave": ids(unsave, "playlist_id")}

    def find(self, tools: Tools, p: Params) -> Targets:
        saved, follows = mine(tools, "list_saved_playlists", "list_followed_artists")
        owners = users_with_handles(tools, [handle.removeprefix("@") for handle in p.handles])
        offered = [
            one
            for owned in listings(tools, "list_playlists", "owner_id", owners).values()
            for one in owned
            if one["public"]
        ]
        artists = ids(follows, "artist_id")
        suited = {
            playlist
            for playlist, songs in songs_on(tools, saved + offered).items()
            if 100 * sum(song["artist_id"] in artists for song in songs) >= p.percent * len(songs)
        }
        return {"save": suited - ids(saved, "playlist_id"), "unsave": ids(saved, "playlist_id") - suited}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "unsave_playlist", "playlist_id", targets["unsave"])
        write_each(tools, "save_playlist", "playlist_id", targets["save"])
