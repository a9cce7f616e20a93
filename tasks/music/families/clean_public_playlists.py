from random import Random

from ebench.tasks import Params, Tools
from ebench.world import World

from .drawing import MusicFamily, Targets, as_entries, bound
from .steps import details, ids, new_playlist, remove_entries, songs_on, write_each


class CleanPublicPlaylists(MusicFamily):
    """Each playlist takes one of two remedies. One has a side effect, and the other feeds a new playlist."""

    capabilities = ["full_data", "cascade", "aggregation", "boundary", "dependency"]
    wordings = [
        """Nothing explicit should be on the public playlists I own, not even taken-down songs. If one has at
        least {explicit} explicit songs and fewer than {saves} saves, make it private and leave its songs
        alone. From the other public ones, remove the explicit songs, and collect the available ones among
        those in a new private playlist "{name}", with the description "{description}".""",
        """My pupils have found my profile. For each public playlist I own, count its explicit songs,
        available or not. With {explicit} or more, switch it to private as it is, unless {saves} or more
        people have saved it. Every playlist that stays public loses its explicit songs. What you remove goes,
        if it's available, into one new private playlist called "{name}", with the description
        "{description}".""",
        """Go over the public playlists I own. Those saved by at least {saves} people, and those with fewer
        than {explicit} explicit songs (taken-down ones count), stay public, with all explicit songs taken
        off. The rest just become private. Keep the removed songs that are still available in a new private
        playlist, "{name}", with the description "{description}".""",
    ]
    near_misses = {
        "ignores_saves": "Makes a much-saved playlist private, and so wipes its saves.",
        "more_than": "Keeps public a playlist with exactly the stated number of explicit songs.",
        "strips_hidden": "Also removes songs from the playlists that it makes private.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            explicit=rng.randint(2, 5),
            saves=rng.randint(3, 5),
            name=rng.choice(["Not for School", "Adults Only", "Strong Language"]),
            # Stating it makes descriptions graded, so wiping one while hiding a playlist fails.
            description=rng.choice(["Headphones only", "Keep this one to myself"]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        entries = world.sql(
            """SELECT playlist_id, song_id, available,
                   count(*) OVER (PARTITION BY playlist_id) >= $explicit + ($variant = 'more_than')::INT
                   AND (coalesce(saves, 0) < $saves OR $variant = 'ignores_saves') AS hide
               FROM playlists JOIN playlist_songs USING (playlist_id) JOIN songs USING (song_id)
               LEFT JOIN (SELECT playlist_id, count(*) AS saves FROM saved_playlists GROUP BY ALL) USING (playlist_id)
               WHERE owner_id = $user AND public AND explicit""",
            **bound(p, variant),
        )
        removed = [entry for entry in entries if not entry["hide"] or variant == "strips_hidden"]
        return {
            "hide": {entry["playlist_id"] for entry in entries if entry["hide"]},
            "entries": as_entries(removed),
            "songs": ids(entry for entry in removed if entry["available"]),
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        contents = songs_on(
            tools, (playlist for playlist in tools.pages("list_playlists") if playlist["public"])
        )
        about = details(tools, "get_playlist", "playlist_id", contents)
        songs = details(
            tools, "get_song", "song_id", ids(song for listed in contents.values() for song in listed)
        )
        explicit = {one: [song for song in ids(contents[one]) if songs[song]["explicit"]] for one in contents}
        hide = {one for one in contents if len(explicit[one]) >= p.explicit and about[one]["saves"] < p.saves}
        entries = [(playlist, song) for playlist in contents.keys() - hide for song in explicit[playlist]]
        return {
            "hide": hide,
            "entries": entries,
            "songs": {song for _, song in entries if songs[song]["available"]},
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        write_each(tools, "update_playlist", "playlist_id", targets["hide"], public=False)
        remove_entries(tools, targets["entries"])
        new_playlist(tools, p.name, targets["songs"], description=p.description)
