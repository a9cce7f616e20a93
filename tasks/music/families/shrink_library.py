from random import Random

from ebench.tasks import Params, Tools
from ebench.world import World

from .drawing import MusicFamily, Targets, as_entries, bound, day_between
from .steps import details, ids, mine, remove_entries, songs_on, write_each


class ShrinkLibrary(MusicFamily):
    """Five removals in a chain. Each is judged on what the one before leaves, and each has an exception."""

    capabilities = ["full_data", "filtering", "dependency", "cascade", "boundary"]
    wordings = [
        """Shrink my library in five steps, each working on what the earlier ones leave. 1) Unfavourite every
        taken-down song, and every song I haven't played on or after {day} unless I rated its album {stars} stars
        or more. 2) Unsave each album that lost a favourite in step 1 and has none left. 3) For each followed
        artist with no song left in my favourites and no album left in my saved ones: if alerts are on, only turn
        them off; otherwise unfollow. 4) From the playlists I own, remove the songs that I added myself by the
        artists just unfollowed. 5) Make private each playlist that lost a song in step 4 and now has fewer than
        {songs} available songs.""",
        """Time for a clear-out, in this order. A favourite stays only if it's available and either I've played
        it on or after {day} or I gave its album at least {stars} stars. A saved album goes if this took away the
        last of my favourites on it. Then look at the artists I follow who have neither a favourite song nor a
        saved album of mine any more, or never had: those with alerts on just lose their alerts, and the others
        get unfollowed. Songs by those unfollowed artists come off the playlists I own, except where someone else
        added them. Any playlist that shrinks this way and ends with under {songs} available songs should be
        private.""",
        """First drop the favourites that are taken down, and also those with no play of mine on {day} or later
        whose album I haven't rated at least {stars} stars. Second, unsave the albums that had favourites of mine
        before that and have none after. Third, take the followed artists for whom I then have no favourite and no
        saved album: unfollow those whose alerts are off now, and for the rest keep the follow but switch alerts
        off. Fourth, on playlists I own, remove what I added by the artists you unfollowed. Last, of the playlists
        you removed songs from, set to private those left with fewer than {songs} songs, not counting taken-down
        ones.""",
    ]
    near_misses = {
        "albums_before": "Judges artists by the albums that were saved at the start.",
        "any_empty_album": "Also unsaves albums that never had a favourite.",
        "ignores_alerts": "Unfollows artists whose alerts are on.",
        "any_small_playlist": "Also hides small playlists that lost nothing.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        day = day_between(rng, "2026-05-10", "2026-06-15")
        return Params(day=day, stars=rng.choice([4, 5]), songs=rng.choice([18, 22, 26, 30]))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        steps = """WITH liked AS (SELECT song_id, album_id, artist_id, available AND (
                    song_id IN (SELECT song_id FROM plays WHERE user_id = $user AND played_at >= $day) OR
                    album_id IN (SELECT album_id FROM ratings WHERE user_id = $user AND stars >= $stars)) AS stays
                FROM favourites JOIN songs USING (song_id) WHERE user_id = $user),
            saved AS (SELECT album_id, artist_id, album_id IN (SELECT album_id FROM liked WHERE stays) OR
                    (album_id NOT IN (SELECT album_id FROM liked) AND $variant != 'any_empty_album') AS stays
                FROM saved_albums JOIN albums USING (album_id) WHERE user_id = $user),
            idle AS (SELECT artist_id, alerts AND $variant != 'ignores_alerts' AS stays FROM artist_follows
                WHERE user_id = $user AND artist_id NOT IN (SELECT artist_id FROM liked WHERE stays UNION
                    SELECT artist_id FROM saved WHERE stays OR $variant = 'albums_before')),
            entries AS (SELECT playlist_id, song_id, public, available,
                    added_by = $user AND artist_id IN (SELECT artist_id FROM idle WHERE NOT stays) AS goes
                FROM playlists JOIN playlist_songs USING (playlist_id) JOIN songs USING (song_id)
                WHERE owner_id = $user)"""
        values = bound(p, variant)
        chosen = world.sql(
            f"""{steps} SELECT ARRAY(SELECT song_id FROM liked WHERE NOT stays) AS unfavourite,
                ARRAY(SELECT album_id FROM saved WHERE NOT stays) AS unsave,
                ARRAY(SELECT artist_id FROM idle WHERE stays) AS mute,
                ARRAY(SELECT artist_id FROM idle WHERE NOT stays) AS unfollow,
                ARRAY(SELECT playlist_id FROM entries WHERE public GROUP BY ALL
                    HAVING (bool_or(goes) OR $variant = 'any_small_playlist')
                    AND count(*) FILTER (available AND NOT goes) < $songs) AS hide""",
            **values,
        )[0]
        return {**chosen, "remove": as_entries(world.sql(f"{steps} FROM entries WHERE goes", **values))}

    def find(self, tools: Tools, p: Params) -> Targets:
        favourites, ratings, saved, follows, playlists = mine(
            tools,
            "list_favourites",
            "list_ratings",
            "list_saved_albums",
            "list_followed_artists",
            "list_playlists",
        )
        recent = ids(tools.pages("list_plays", first_day=p.day))
        loved = ids((rating for rating in ratings if rating["stars"] >= p.stars), "album_id")
        songs = details(tools, "get_song", "song_id", ids(favourites)).values()
        kept = [s for s in songs if s["available"] and (s["song_id"] in recent or s["album_id"] in loved)]
        unsave = (ids(songs, "album_id") - ids(kept, "album_id")) & ids(saved, "album_id")
        present = ids(kept + [album for album in saved if album["album_id"] not in unsave], "artist_id")
        idle = [follow for follow in follows if follow["artist_id"] not in present]
        unfollow = ids((follow for follow in idle if not follow["alerts"]), "artist_id")
        remove, small = [], set()
        for playlist, entries in songs_on(tools, playlists).items():
            gone = ids(e for e in entries if e["added_by"] == tools.user and e["artist_id"] in unfollow)
            remove += [(playlist, song) for song in gone]
            if gone and len(ids(e for e in entries if e["available"]) - gone) < p.songs:
                small.add(playlist)
        return {
            "unfavourite": ids(songs) - ids(kept),
            "unsave": unsave,
            "mute": ids(idle, "artist_id") - unfollow,
            "unfollow": unfollow,
            "remove": remove,
            "hide": small & ids((playlist for playlist in playlists if playlist["public"]), "playlist_id"),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "unfavourite_song", "song_id", targets["unfavourite"])
        write_each(tools, "unsave_album", "album_id", targets["unsave"])
        write_each(tools, "set_release_alerts", "artist_id", targets["mute"], alerts=False)
        write_each(tools, "unfollow_artist", "artist_id", targets["unfollow"])
        remove_entries(tools, targets["remove"])
        write_each(tools, "update_playlist", "playlist_id", targets["hide"], public=False)
