from collections import Counter
from random import Random

from ebench.tasks import Params, Tools, best
from ebench.world import World

from .drawing import MusicFamily, Targets, bound
from .steps import ids, listings, mine, new_playlist, readable, write_each


class TasteTwin(MusicFamily):
    """A person is found by overlap. Four writes hang on who it is, and one of them on another's result."""

    capabilities = ["full_data", "aggregation", "dependency", "filtering"]
    wordings = [
        """Of the people I follow, private and closed accounts aside, find the one with the most favourite
        songs in common with me. Make a private playlist "{name}" of their available favourites that I've
        neither favourited nor played, and add them to it as a viewer. Follow any artist with {songs} or more
        songs on it. Finally, save every album they gave five stars.""",
        """Who is my taste twin? That's whoever shares the largest number of favourites with me, among those I
        follow whose accounts aren't private or closed. Save the albums they rated five stars. Collect their
        favourites that are available and new to me (not in my history or my favourites) in a new private
        playlist "{name}", with them as a viewer. I should also be following each artist who has at least
        {songs} songs on that playlist.""",
        """Pick the person I follow (not private, not closed) whose favourites overlap with mine by the most
        songs. I'd like: a new private playlist, "{name}", of every available favourite of theirs that I've
        never played and isn't a favourite of mine; viewer access to it for them; a follow of each artist who
        appears on it at least {songs} times; and all their five-star albums saved.""",
    ]
    near_misses = {
        "includes_played": "Includes songs that the user has played.",
        "counts_all_favourites": "Counts artists over all of the twin's favourites, not the new playlist.",
        "more_than": "Skips artists with exactly the stated number of songs.",
        "four_stars": "Saves four-star albums too.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(name=rng.choice(["Borrowed Ears", "Twin Picks", "Kindred"]), songs=rng.choice([2, 3]))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        overlaps = world.sql(
            """SELECT user_id, count(*) AS n FROM user_follows JOIN users ON user_id = followed_id
               JOIN favourites USING (user_id) WHERE follower_id = $user AND NOT private AND NOT closed
               AND song_id IN (SELECT song_id FROM favourites WHERE user_id = $user) GROUP BY ALL"""
        )
        values = {"twin": best(overlaps, lambda row: row["n"])["user_id"], **bound(p, variant)}
        theirs = """WITH theirs AS (SELECT song_id, artist_id, available AND song_id NOT IN (
                SELECT song_id FROM favourites WHERE user_id = $user UNION
                SELECT song_id FROM plays WHERE user_id = $user AND $variant != 'includes_played') AS fresh
            FROM favourites JOIN songs USING (song_id) WHERE user_id = $twin)"""
        follow = world.column(
            f"""{theirs} SELECT artist_id FROM theirs WHERE fresh OR $variant = 'counts_all_favourites'
                GROUP BY ALL HAVING count(*) >= $songs + ($variant = 'more_than')::INT
                EXCEPT SELECT artist_id FROM artist_follows WHERE user_id = $user""",
            **values,
        )
        save = world.column(
            """SELECT album_id FROM ratings WHERE user_id = $twin AND stars >= if($variant = 'four_stars', 4, 5)
               EXCEPT SELECT album_id FROM saved_albums WHERE user_id = $user""",
            **values,
        )
        songs = world.column(f"{theirs} SELECT song_id FROM theirs WHERE fresh", **values)
        return {"twin": values["twin"], "songs": songs, "follow": follow, "save": save}

    def find(self, tools: Tools, p: Params) -> Targets:
        following, favourites, plays, follows, saved = mine(
            tools,
            "list_following",
            "list_favourites",
            "list_plays",
            "list_followed_artists",
            "list_saved_albums",
        )
        theirs = listings(tools, "list_favourites", "user_id", readable(following))
        twin = best(theirs, lambda user: len(ids(theirs[user]) & ids(favourites)))
        known = ids(favourites + plays)
        fresh = [song for song in theirs[twin] if song["available"] and song["song_id"] not in known]
        artists = Counter(song["artist_id"] for song in fresh)
        loved = (rating for rating in tools.pages("list_ratings", user_id=twin) if rating["stars"] == 5)
        return {
            "twin": twin,
            "songs": ids(fresh),
            "follow": {artist for artist in artists if artists[artist] >= p.songs}
            - ids(follows, "artist_id"),
            "save": ids(loved, "album_id") - ids(saved, "album_id"),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        playlist = new_playlist(tools, p.name, targets["songs"])
        tools.call("set_collaborator", playlist_id=playlist, user_id=targets["twin"], role="viewer")
        write_each(tools, "follow_artist", "artist_id", targets["follow"])
        write_each(tools, "save_album", "album_id", targets["save"])
