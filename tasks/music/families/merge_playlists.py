from random import Random

from ebench.tasks import Params, Tools, pick
from ebench.world import World

from .drawing import MusicFamily, Targets, a_playlist, bound, playlist_id, playlist_names
from .steps import add_songs, details, ids, named


class MergePlaylists(MusicFamily):
    """What a deletion would take with it must be read and carried over first."""

    capabilities = ["cascade", "dependency", "boundary", "filtering"]
    wordings = [
        """Fold my playlist "{source}" into my playlist "{target}". Copy over its available songs that last
        {minutes} minutes or less. Its collaborators should join "{target}" in the role they have now, except
        for closed accounts and people already on "{target}", whose role there stays. Then delete
        "{source}".""",
        """I want to delete my playlist "{source}", but first add its available songs to my "{target}",
        leaving out any longer than {minutes} minutes. Bring its collaborators along too, with the same roles,
        skipping closed accounts and leaving the existing collaborators of "{target}" as they are. Then go
        ahead and delete it.""",
        """My playlist "{target}" is taking over from my "{source}". It should gain each available song from
        there of at most {minutes} minutes, and each collaborator it doesn't have yet (same role, no closed
        accounts). Nothing already on "{target}" changes. Finish by deleting "{source}".""",
    ]
    near_misses = {
        "any_length": "Copies songs over the length limit too.",
        "shorter_than": "Leaves out songs of exactly the stated length.",
        "all_editors": "Makes viewers into editors.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        source = a_playlist(world, rng, 21)
        target = pick(rng, set(playlist_names(world, 1)) - {source})
        return Params(source=source, target=target, minutes=rng.choice([3, 4, 5]))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        lists = {"old": playlist_id(world, p.source), "new": playlist_id(world, p.target)}
        songs = world.column(
            """SELECT song_id FROM playlist_songs JOIN songs USING (song_id) WHERE playlist_id = $old AND available
               AND (seconds <= $minutes * 60 - ($variant = 'shorter_than')::INT OR $variant = 'any_length')""",
            **lists,
            **bound(p, variant),
        )
        people = world.sql(
            """SELECT user_id, if($variant = 'all_editors', 'editor', role) AS role
               FROM collaborators JOIN users USING (user_id) WHERE playlist_id = $old AND NOT closed
               AND user_id NOT IN (SELECT user_id FROM collaborators WHERE playlist_id = $new)""",
            **lists,
            **bound(p, variant),
        )
        return {**lists, "songs": songs, "people": {row["user_id"]: row["role"] for row in people}}

    def find(self, tools: Tools, p: Params) -> Targets:
        playlists = tools.pages("list_playlists")
        old, new = named(playlists, p.source), named(playlists, p.target)
        about = details(tools, "get_playlist", "playlist_id", [old, new])
        entries = tools.pages("list_playlist_songs", playlist_id=old)
        songs = details(tools, "get_song", "song_id", ids(song for song in entries if song["available"]))
        present = ids(about[new]["collaborators"], "user_id")
        joining = [
            one for one in about[old]["collaborators"] if not one["closed"] and one["user_id"] not in present
        ]
        return {
            "old": old,
            "new": new,
            "songs": ids(song for song in songs.values() if song["seconds"] <= p.minutes * 60),
            "people": {one["user_id"]: one["role"] for one in joining},
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        add_songs(tools, targets["new"], targets["songs"])
        seats = [{"user_id": user, "role": role} for user, role in sorted(targets["people"].items())]
        tools.each("set_collaborator", [{"playlist_id": targets["new"], **seat} for seat in seats])
        tools.call("delete_playlist", playlist_id=targets["old"])
