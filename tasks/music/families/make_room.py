from datetime import timedelta
from random import Random

from ebench.tasks import Params, Tools, Unfit, best, top
from ebench.world import World

from .drawing import MusicFamily, Targets, as_entries, bound
from .steps import details, ids, mine, new_playlist, remove_entries, songs_on, write_each

FREE_PLAYLISTS = 15
SMALL_PLAYLISTS = """Airport, Barbecue, Bath Time, Bike Ride, Garden, Ironing, Late Shift, Picnic, Quiz Night, Sauna,
    Tea Break"""


class MakeRoom(MusicFamily):
    """The plan's limit decides how much to delete, a clean-up decides what, and the deletions fill a new playlist."""

    users = "SELECT user_id FROM users WHERE NOT closed AND plan = 'free'"
    capabilities = ["full_data", "aggregation", "dependency", "cascade", "boundary"]
    wordings = [
        """Reorganise the playlists I own. First remove all taken-down songs from them. I then want a new playlist
        for each genre in which I have {songs} or more available favourites, holding just those and named after the
        genre in lower case (like "hip hop"), plus one called "{name}". To fit them into my plan, delete as few of
        my old playlists as it takes: those with the fewest songs after the clean-up go first, the older first on a
        tie, but never one that has a collaborator or that anyone has saved. "{name}" gets the songs from the
        deleted playlists that would otherwise be on none of my own playlists, old or new. The new playlist with
        the most songs is to be public, the other new ones private.""",
        """1) Clear the taken-down songs off every playlist I own. 2) Plan these new playlists: "{name}", and one
        per genre with at least {songs} available songs among my favourites, whose name is just the genre in lower
        case. 3) Delete only as many of my present playlists as my plan requires for all of those to fit. Spare any
        that someone has saved or collaborates on; of the rest, go from the smallest after step 1 upwards, oldest
        first among equals. 4) Create them. A genre's playlist holds my available favourites of that genre, and
        "{name}" holds whatever was on a deleted playlist after step 1 and is on no other playlist I own by the end.
        5) Of the new ones, only the one with the most songs is public.""",
        """I'd like my available favourites sorted into new playlists by genre, each named as the genre in lower
        case, but only for genres that would get {songs} songs or more. Before that, strip taken-down songs from
        the playlists I own. My plan won't have room, so delete the minimum number of my playlists, choosing among
        those with no saves and no collaborators: smallest first once stripped, and the earlier created if two are
        equal. Leave room for one more new playlist, "{name}", and put on it every available song of the deleted
        ones that no remaining or new playlist of mine has. Keep the new playlists private, apart from whichever of
        them has the most songs, which should be public.""",
    ]
    near_misses = {
        "sizes_before": "Ranks playlists by their size before the clean-up.",
        "ignores_saves": "Deletes playlists that others have saved.",
        "rescues_favourites": "Rescues songs that are on a new genre playlist.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(songs=rng.randint(6, 11), name=rng.choice(["Leftovers", "Odds and Ends", "Rescued"]))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        """Small playlists bring the user close to the limit."""
        pool = world.column(
            """SELECT song_id FROM plays WHERE user_id = $user AND played_at < '2026-06-01'
               GROUP BY ALL ORDER BY song_id"""
        )
        fans = [follow["follower_id"] for follow in world.where("user_follows", followed_id=world.user)]
        wanted = rng.randint(13, FREE_PLAYLISTS) - len(world.where("playlists", owner_id=world.user))
        for name in rng.sample(SMALL_PLAYLISTS.split(","), wanted):
            made, saved = world.now - timedelta(minutes=rng.randrange(2000, 45000)), rng.random() < 0.25
            playlist = world.insert(
                "playlists", owner_id=world.user, name=name.strip(), public=saved, created_at=made
            )["playlist_id"]
            for song in rng.sample(pool, rng.randint(6, 9)):
                world.insert(
                    "playlist_songs", playlist_id=playlist, song_id=song, added_by=world.user, added_at=made
                )
            if saved and fans:
                world.insert("saved_playlists", user_id=rng.choice(fans), playlist_id=playlist, saved_at=made)

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        values = bound(p, variant)
        genres = world.sql(
            """SELECT genre, list(song_id) AS songs FROM favourites JOIN songs USING (song_id)
               JOIN artists USING (artist_id) WHERE user_id = $user AND available
               GROUP BY ALL HAVING count(*) >= $songs""",
            **values,
        )
        entries = "playlists JOIN playlist_songs USING (playlist_id) JOIN songs USING (song_id) WHERE owner_id = $user"
        spare = world.column(
            f"""SELECT playlist_id FROM {entries} AND playlist_id NOT IN (SELECT playlist_id FROM collaborators
                    UNION SELECT playlist_id FROM saved_playlists WHERE $variant != 'ignores_saves')
                GROUP BY playlist_id, created_at
                ORDER BY count(*) FILTER (available OR $variant = 'sizes_before'), created_at""",
            **values,
        )
        excess = len(world.where("playlists", owner_id=world.user)) + len(genres) + 1 - FREE_PLAYLISTS
        if not variant and not 2 <= excess < len(spare):
            raise Unfit("there is no choice of playlists to delete")
        new, delete = {row["genre"]: row["songs"] for row in genres}, spare[:excess]
        homeless = world.column(
            f"SELECT song_id FROM {entries} AND available GROUP BY ALL HAVING bool_and(playlist_id IN $delete)",
            delete=delete,
        )
        housed = [] if variant == "rescues_favourites" else [song for songs in new.values() for song in songs]
        new[p.name] = set(homeless) - set(housed)
        dead = world.sql(f"FROM {entries} AND NOT available AND playlist_id NOT IN $delete", delete=delete)
        public = (
            max(new, key=lambda name: len(new[name])) if variant else best(new, lambda name: len(new[name]))
        )
        return {"remove": as_entries(dead), "delete": delete, "new": new, "public": public}

    def find(self, tools: Tools, p: Params) -> Targets:
        tools.call("get_user", user_id=tools.user)  # Shows the plan.
        playlists, favourites = mine(tools, "list_playlists", "list_favourites")
        artists = details(tools, "get_artist", "artist_id", ids(favourites, "artist_id"))
        by_genre: dict[str, set[str]] = {}
        for song in (song for song in favourites if song["available"]):
            by_genre.setdefault(artists[song["artist_id"]]["genre"], set()).add(song["song_id"])
        new = {genre: songs for genre, songs in by_genre.items() if len(songs) >= p.songs}
        owned = details(tools, "get_playlist", "playlist_id", ids(playlists, "playlist_id"))
        entries = songs_on(tools, playlists)
        live = {one: ids(entry for entry in entries[one] if entry["available"]) for one in owned}
        spare = [one for one in owned if not owned[one]["saves"] and not owned[one]["collaborators"]]
        excess = len(owned) + len(new) + 1 - FREE_PLAYLISTS
        delete = top(spare, excess, lambda one: (len(live[one]), owned[one]["created_at"]), lowest=True)
        kept = [one for one in owned if one not in delete]
        lost = {song for one in delete for song in live[one]}
        new[p.name] = lost.difference(*new.values(), *(live[one] for one in kept))
        return {
            "remove": [(one, song) for one in kept for song in ids(entries[one]) - live[one]],
            "delete": delete,
            "new": new,
            "public": best(new, lambda name: len(new[name])),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        remove_entries(tools, targets["remove"])
        write_each(tools, "delete_playlist", "playlist_id", targets["delete"])
        for name, songs in sorted(targets["new"].items()):
            new_playlist(tools, name, songs, public=name == targets["public"])
