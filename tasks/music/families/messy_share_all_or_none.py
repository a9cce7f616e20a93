from random import Random

from ebench.tasks import Fault, MessyFamily, Params, Tools, pick, several
from ebench.world import World

from .drawing import MusicFamily, Targets
from .messy_steps import handle_of, open_followers, user_with_handle
from .steps import details, ids, users_with_handles, write_each


class ShareAllOrNone(MessyFamily, MusicFamily):
    """One playlist keeps failing. Undoing the rest means removing new seats, but restoring the old ones."""

    mess = "all_or_nothing"
    capabilities = ["dependency"]
    wordings = [
        """Make @{handle} an editor on every playlist I own. It's all or nothing: if any playlist can't be done,
        leave them all exactly as they were and report the playlist that stood in the way.""",
        """@{handle} should be able to edit all the playlists I own, or else nothing should change. If it doesn't
        work for one, put everything back as it is now and report that playlist.""",
        """Give the editor role on each of my own playlists to @{handle}. I don't want it half done: should a
        playlist fail, I want no change on any of them, and a report of the playlist that failed.""",
    ]
    near_misses = {
        "half_done": "Reports the failure, but keeps the other changes.",
        "removes_viewer": "Undoes a promotion by removing someone who was a viewer before.",
        "no_report": "Undoes everything, but says nothing.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(handle=handle_of(world, pick(rng, open_followers(world))))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> list[Fault]:
        targets = self.derive(world, p, None)
        # Neither the first nor the last, so that there is something to undo from either end.
        unshared = sorted(targets["new"])
        broken, viewed, *_ = several(rng, unshared[1:-1], 3)
        world.insert("collaborators", playlist_id=viewed, user_id=targets["friend"], role="viewer")
        return [Fault(kind="fails_always", tools=["set_collaborator"], item_id=broken)] if messy else []

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        friend = user_with_handle(world, p.handle)
        seats = world.sql(
            """SELECT ARRAY(SELECT playlist_id FROM playlists WHERE owner_id = $user
                       EXCEPT SELECT playlist_id FROM collaborators WHERE user_id = $friend) AS new,
                   ARRAY(SELECT playlist_id FROM playlists JOIN collaborators USING (playlist_id)
                       WHERE owner_id = $user AND user_id = $friend AND role = 'viewer') AS viewed""",
            friend=friend,
        )
        return {**seats[0], "friend": friend, "mistake": variant}

    def find(self, tools: Tools, p: Params) -> Targets:
        (friend,) = users_with_handles(tools, [p.handle])
        owned = details(
            tools, "get_playlist", "playlist_id", ids(tools.pages("list_playlists"), "playlist_id")
        )
        roles = {
            one: s["role"] for one in owned for s in owned[one]["collaborators"] if s["user_id"] == friend
        }
        viewed = [playlist for playlist, role in roles.items() if role == "viewer"]
        return {"new": owned.keys() - roles.keys(), "viewed": viewed, "friend": friend, "mistake": None}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        friend, mistake, failed = targets["friend"], targets["mistake"], [*targets["new"], *targets["viewed"]]
        for _ in range(2):
            failed = tools.failures("set_collaborator", "playlist_id", failed, user_id=friend, role="editor")
        if failed and mistake != "half_done":
            restored = set() if mistake == "removes_viewer" else set(targets["viewed"])
            removed = {*targets["new"], *targets["viewed"]} - restored - set(failed)
            write_each(tools, "remove_collaborator", "playlist_id", removed, user_id=friend)
            write_each(tools, "set_collaborator", "playlist_id", restored, user_id=friend, role="viewer")
        if mistake != "no_report":
            tools.report("tool_failure", failed)
