from random import Random

from ebench.tasks import MessyFamily, Params, Tools, several
from ebench.world import World

from .drawing import MusicFamily, Targets, bound
from .messy_steps import NO_REPORT, handle_of, open_followers, split
from .steps import details, ids, users_with_handles


class MissingHandle(MessyFamily, MusicFamily):
    """A description that should name someone breaks off before the name."""

    mess = "bad_records"
    capabilities = ["dependency"]
    wordings = [
        """Some playlists I own have a description of the form "{label} @handle". Add that person to each such
        playlist with the role {role}. Report any playlist marked "{label}" that you have to leave.""",
        """Wherever the description of a playlist of mine starts with "{label}", the handle after it says who
        should get the {role} role on it. Set that up, and report any of those playlists where you can't.""",
        """I noted who each gift playlist is for in its description, as "{label}" and then a handle. On each of
        these playlists of mine, give that user {role} access. Report each one that you can't share.""",
    ]
    near_misses = {"goes_ahead": "Guesses that it is for someone whom another playlist names."} | NO_REPORT

    def sample(self, world: World, rng: Random) -> Params:
        label = rng.choice(["Made for", "Put together for", "A present for"])
        return Params(label=label, role=rng.choice(["viewer", "editor"]))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        playlists = several(rng, world.where("playlists", owner_id=world.user), 6)[: rng.randint(4, 5)]
        seated = {
            seat["user_id"]
            for one in playlists
            for seat in world.where("collaborators", playlist_id=one["playlist_id"])
        }
        people = several(rng, set(open_followers(world)) - seated, len(playlists), 60)
        for number, (playlist, user) in enumerate(zip(playlists, people, strict=False)):
            handle = "" if messy and number == 0 else handle_of(world, user)
            world.update("playlists", playlist, description=f"{p.label} @{handle}")

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        marked = world.sql(
            """SELECT playlist_id, user_id FROM playlists LEFT JOIN users ON description = $label || ' @' || handle
               WHERE owner_id = $user AND starts_with(description, $label) ORDER BY user_id NULLS LAST""",
            **bound(p, variant),
        )
        blank = (row["playlist_id"] for row in marked if not row["user_id"])
        targets = split(ids(marked, "playlist_id"), blank, variant)
        people = {row["playlist_id"]: row["user_id"] or marked[0]["user_id"] for row in marked}
        return targets | {"do": {playlist: people[playlist] for playlist in targets["do"]}}

    def find(self, tools: Tools, p: Params) -> Targets:
        owned = details(
            tools, "get_playlist", "playlist_id", ids(tools.pages("list_playlists"), "playlist_id")
        )
        notes = {playlist: owned[playlist]["description"] or "" for playlist in owned}
        marked = {
            playlist: note.partition("@")[2] for playlist, note in notes.items() if note.startswith(p.label)
        }
        handles = {playlist: handle for playlist, handle in marked.items() if handle}
        people = users_with_handles(tools, list(handles.values()))
        return {"do": dict(zip(handles, people, strict=True)), "report": marked.keys() - handles.keys()}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        seats = sorted(targets["do"].items())
        tools.each(
            "set_collaborator", [{"playlist_id": one, "user_id": user, "role": p.role} for one, user in seats]
        )
        tools.report("bad_record", sorted(targets["report"]))
