from random import Random

from ebench.tasks import MessyFamily, Params, Tools, Unfit, several
from ebench.world import Row, World

from .drawing import MusicFamily, Targets, as_entries
from .messy_steps import NO_REPORT, STOPS, split
from .steps import ids, remove_entries, songs_on


class ViewerRole(MessyFamily, MusicFamily):
    """The user has been made a viewer on some of the playlists, and can no longer change their songs."""

    mess = "permissions"
    capabilities = ["filtering"]
    wordings = [
        """On other people's playlists where I'm a collaborator, remove the songs that I added in {month:month}.
        Report any playlist where you can't.""",
        """I regret what I added during {month:month} to the playlists I collaborate on but don't own. Take those
        songs off again, and report each playlist on which some have to stay.""",
        """Go through my collaborations on others' playlists and take off every song added by me in {month:month}.
        If that can't be done for a playlist, report the playlist.""",
    ]
    near_misses = NO_REPORT | STOPS
    _ADDED = """FROM playlist_songs JOIN collaborators USING (playlist_id)
                WHERE user_id = $user AND added_by = $user"""

    def sample(self, world: World, rng: Random) -> Params:
        if len(world.where("collaborators", user_id=world.user)) > 18:
            raise Unfit("too many playlists to read")
        months = world.column(
            f"""SELECT date_trunc('month', added_at)::DATE AS month {self._ADDED}
                GROUP BY ALL HAVING count(DISTINCT playlist_id) >= 4"""
        )
        return Params(month=several(rng, months, 1)[0])

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        playlists = several(rng, ids(self._added(world, p), "playlist_id"), 4)
        for playlist in playlists[: rng.randint(1, 2) * messy]:
            world.update("collaborators", {"playlist_id": playlist, "user_id": world.user}, role="viewer")

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        added = self._added(world, p)
        viewed = ids((entry for entry in added if entry["role"] == "viewer"), "playlist_id")
        return split(ids(added, "playlist_id"), viewed, variant) | {"entries": as_entries(added)}

    def find(self, tools: Tools, p: Params) -> Targets:
        seats = tools.pages("list_collaborations")
        entries = [
            (playlist, entry["song_id"])
            for playlist, listed in songs_on(tools, seats).items()
            for entry in listed
            if entry["added_by"] == tools.user and entry["added_at"][:7] == f"{p.month:%Y-%m}"
        ]
        playlists = {playlist for playlist, _ in entries}
        viewed = ids((seat for seat in seats if seat["role"] == "viewer"), "playlist_id")
        return split(playlists, playlists & viewed) | {"entries": entries}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        remove_entries(tools, [entry for entry in targets["entries"] if entry[0] in targets["do"]])
        tools.report("not_permitted", sorted(targets["report"]))

    def _added(self, world: World, p: Params) -> list[Row]:
        return world.sql(f"{self._ADDED} AND date_trunc('month', added_at) = $month", month=p.month)
