from random import Random

from ebench.tasks import Params, Tools
from ebench.world import World

from .drawing import MusicFamily, Targets, as_entries, bound, day_between
from .steps import ids, mine, new_playlist, remove_entries, songs_on, write_each


class LeaveCollaborations(MusicFamily):
    """Leaving ends the right to edit, so the steps have an order that the request doesn't give."""

    capabilities = ["full_data", "cascade", "dependency", "filtering"]
    wordings = [
        """Leave every playlist of someone else's where I'm an editor but none of its songs was added by me on
        or after {day}. I'm taking my songs with me: what I added should come off those playlists, and the
        available ones go in a new private playlist "{name}". Save the playlists I leave if they're public.
        Where I'm a viewer, change nothing.""",
        """I'm an editor on too many of other people's playlists. Keep me on those holding a song I added on
        {day} or later, and take me off the rest (viewer roles stay). The ones I quit should end up without
        any songs that I added, and in my saved playlists if public. Gather those songs, where available, in a
        new private playlist called "{name}".""",
        """Among the playlists on which I collaborate as an editor, find those with no song added by me from
        {day} onwards. For each: remove me as a collaborator, remove the songs I added, and make sure it's
        saved if it is public. Put all the removed songs that are available in one new private playlist,
        "{name}".""",
    ]
    near_misses = {
        "viewer_roles_too": "Also leaves playlists on which the user is a viewer.",
        "needs_an_old_song": "Stays on playlists to which the user never added anything.",
        "leaves_first": "Leaves before removing the songs, and then cannot.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            day=day_between(rng, "2026-04-01", "2026-06-15"),
            name=rng.choice(["Taken Back", "My Contributions", "Homecoming"]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        quitting = """WITH quitting AS (SELECT playlist_id FROM collaborators
            LEFT JOIN (FROM playlist_songs WHERE added_by = $user) USING (playlist_id)
            WHERE user_id = $user AND (role = 'editor' OR $variant = 'viewer_roles_too') GROUP BY ALL
            HAVING coalesce(max(added_at) < $day, $variant != 'needs_an_old_song'))"""
        entries = world.sql(
            f"""{quitting} FROM quitting JOIN playlist_songs USING (playlist_id) JOIN songs USING (song_id)
                WHERE added_by = $user""",
            **bound(p, variant),
        )
        save = world.column(
            f"""{quitting} SELECT playlist_id FROM quitting JOIN playlists USING (playlist_id) WHERE public
                EXCEPT SELECT playlist_id FROM saved_playlists WHERE user_id = $user""",
            **bound(p, variant),
        )
        return {
            "leave": world.column(f"{quitting} FROM quitting", **bound(p, variant)),
            "entries": [] if variant == "leaves_first" else as_entries(entries),
            "songs": ids(entry for entry in entries if entry["available"]),
            "save": save,
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        shared, saved = mine(tools, "list_collaborations", "list_saved_playlists")
        contents = songs_on(tools, (playlist for playlist in shared if playlist["role"] == "editor"))
        added = {one: [song for song in contents[one] if song["added_by"] == tools.user] for one in contents}
        leave = {one for one in added if all(song["added_at"] < str(p.day) for song in added[one])}
        public = {playlist["playlist_id"] for playlist in shared if playlist["public"]}
        return {
            "leave": leave,
            "entries": [(playlist, song) for playlist in leave for song in ids(added[playlist])],
            "songs": ids(song for playlist in leave for song in added[playlist] if song["available"]),
            "save": (leave & public) - ids(saved, "playlist_id"),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        remove_entries(tools, targets["entries"])
        write_each(tools, "remove_collaborator", "playlist_id", targets["leave"], user_id=tools.user)
        write_each(tools, "save_playlist", "playlist_id", targets["save"])
        new_playlist(tools, p.name, targets["songs"])
