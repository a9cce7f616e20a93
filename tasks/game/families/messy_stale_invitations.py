from datetime import timedelta
from random import Random

from ebench.tasks import MessyFamily, Params, Tools, pick, several
from ebench.world import World

from .lookups import REGULARS, Query, Targets, for_each, ids

JOINABLE = """(FROM rooms r WHERE mode != $mode
    AND room_id IN (SELECT room_id FROM room_invitations WHERE player_id = $user AND status = 'pending')
    AND capacity > (SELECT count(*) FROM room_members m WHERE m.room_id = r.room_id))"""


class StaleInvitations(MessyFamily):
    """An invitation is still pending after its game began, and the tool would accept it."""

    mess = "bad_records"
    capabilities = ["filtering", "boundary"]
    users = REGULARS
    wordings = [
        """Accept my pending room invitations wherever there's a free place, clashes or not, except for {mode}
        rooms, which you can ignore. If one that you'd accept is stale, its start having passed, leave it
        unanswered and report the room.""",
        """Say yes to each pending invitation to a room that isn't {mode} and isn't full; don't worry about
        overlaps. Should any of those be a stale one for a game that has already begun, report that room and don't
        answer it. Leave my other invitations be.""",
        """Of my pending invitations, I only care about rooms that have space and aren't {mode}. Join them all, even
        if times clash, but where the invitation has gone stale because the start time is behind us, just report
        the room and leave it pending.""",
    ]
    near_misses = {
        "accepts_stale": "Joins a game that has already begun.",
        "no_report": "Skips it and says nothing.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(mode=rng.choice(["ranked", "casual", "brawl"]))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        rooms = several(rng, Query(world, p).ids(f"SELECT room_id FROM {JOINABLE}"), 5)
        gap = timedelta(minutes=30 * rng.randint(2, 8))
        sent_before = [
            room
            for room in rooms
            if world.get("room_invitations", room, world.user)["sent_at"] < world.now - gap
        ]
        world.update(
            "rooms",
            world.get("rooms", pick(rng, sent_before)),
            starts_at=world.now + (-gap if messy else gap),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        query = Query(world, p, variant)
        return {
            "accept": query.ids(
                f"SELECT room_id FROM {JOINABLE} WHERE starts_at > $now OR $mistake = 'accepts_stale'"
            ),
            "report": query.ids(f"SELECT room_id FROM {JOINABLE} WHERE starts_at <= $now AND $mistake = ''"),
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        wanted = ids((row for row in tools.pages("list_invitations") if row["mode"] != p.mode), "room_id")
        rooms = [
            room
            for room in tools.each("get_room", for_each("room_id", wanted))
            if len(room["members"]) < room["capacity"]
        ]
        stale = ids((room for room in rooms if room["starts_at"] <= tools.now.isoformat()), "room_id")
        return {"accept": ids(rooms, "room_id") - stale, "report": stale}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("answer_invitation", for_each("room_id", targets["accept"], accept=True))
        tools.report("bad_record", sorted(targets["report"]))
