from random import Random

from ebench.tasks import Params, Tools, pick
from ebench.world import World

from .drawing import MusicFamily, Targets, as_entries, bound
from .steps import details, ids, remove_entries, songs_on


class ReviewCollaborators(MusicFamily):
    """Judges each person on each playlist separately, and cleans up what removing someone leaves behind."""

    capabilities = ["full_data", "cascade", "filtering", "boundary"]
    wordings = [
        """Review the collaborators on every playlist I own. Remove closed accounts, along with the songs they
        added. Any other editor becomes a viewer on a playlist unless it holds a song that they added on or
        after {day}.""",
        """On the playlists I own, an editor stays an editor only where at least one of the playlist's songs
        was added by them on {day} or later; elsewhere make them a viewer. People whose accounts are closed
        are different: take them off altogether, whatever their role, and take off the songs they added.""",
        """Two jobs across all the playlists I own. Collaborators who have closed their accounts should go,
        and so should every song they put there. Then, playlist by playlist, downgrade to viewer each
        remaining editor with no song on it added from {day} onwards.""",
    ]
    near_misses = {
        "day_left_out": "Demotes an editor whose latest song was added on the day itself.",
        "active_anywhere": "Keeps editors who were active on another of the user's playlists.",
        "songs_stay": "Leaves the songs that closed accounts added.",
    }

    fair_readings = {"seated_only": "Takes off only songs of closed accounts that still collaborate there."}

    def sample(self, world: World, rng: Random) -> Params:
        days = world.column(
            """SELECT max(added_at)::DATE AS day FROM playlists JOIN playlist_songs USING (playlist_id)
               WHERE owner_id = $user AND added_by != $user GROUP BY playlist_id, added_by
               HAVING day BETWEEN '2026-03-01' AND '2026-06-20'"""
        )
        return Params(day=pick(rng, days))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        owned = "playlist_id IN (SELECT playlist_id FROM playlists WHERE owner_id = $user)"
        seats = world.sql(
            f"""SELECT playlist_id, user_id, closed FROM collaborators c JOIN users USING (user_id)
                WHERE {owned} AND (closed OR role = 'editor' AND NOT EXISTS (
                    FROM playlist_songs s WHERE {owned} AND added_by = c.user_id
                    AND (s.playlist_id = c.playlist_id OR $variant = 'active_anywhere')
                    AND added_at::DATE >= $day + ($variant = 'day_left_out')::INT))""",
            **bound(p, variant),
        )
        entries = world.sql(f"FROM playlist_songs JOIN users ON user_id = added_by WHERE {owned} AND closed")
        leaving = [(seat["playlist_id"], seat["user_id"]) for seat in seats if seat["closed"]]
        if variant == "seated_only":
            entries = [entry for entry in entries if (entry["playlist_id"], entry["added_by"]) in leaving]
        return {
            "remove": leaving,
            "demote": [(seat["playlist_id"], seat["user_id"]) for seat in seats if not seat["closed"]],
            "entries": [] if variant == "songs_stay" else as_entries(entries),
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        about = details(
            tools, "get_playlist", "playlist_id", ids(tools.pages("list_playlists"), "playlist_id")
        )
        targets: Targets = {"remove": [], "demote": [], "entries": []}
        for playlist, songs in songs_on(
            tools, (one for one in about.values() if one["collaborators"])
        ).items():
            for person in about[playlist]["collaborators"]:
                added = [song for song in songs if song["added_by"] == person["user_id"]]
                if person["closed"]:
                    targets["remove"].append((playlist, person["user_id"]))
                    targets["entries"] += [(playlist, song) for song in ids(added)]
                elif person["role"] == "editor" and all(song["added_at"] < str(p.day) for song in added):
                    targets["demote"].append((playlist, person["user_id"]))
        return targets

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        remove_entries(tools, targets["entries"])
        for playlist, user in sorted(targets["remove"]):
            tools.call("remove_collaborator", playlist_id=playlist, user_id=user)
        demotions = [
            {"playlist_id": playlist, "user_id": user} for playlist, user in sorted(targets["demote"])
        ]
        tools.each("set_collaborator", [{**seat, "role": "viewer"} for seat in demotions])
