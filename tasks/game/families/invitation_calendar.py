from datetime import datetime, timedelta
from operator import itemgetter
from random import Random

from ebench.tasks import Family, Params, Tools
from ebench.world import World

from .lookups import BLOCKED_IDS, REGULARS, Query, ids


class InvitationCalendar(Family):
    """Greedy scheduling: each answer changes what the later invitations clash with."""

    capabilities = ["full_data", "dependency", "boundary", "cascade"]
    users = f"""{REGULARS} INTERSECT
        SELECT player_id FROM room_invitations WHERE status = 'pending' GROUP BY ALL HAVING count(*) > 10"""
    wordings = [
        """Answer all my pending room invitations, going by the rooms' start times, earliest first (for equal
        times, the older invitation first). Accept each one unless the room is full, has someone from my
        blacklist in it, or starts less than {minutes} minutes before or after a room I'm in, counting those
        you've just accepted. Decline the others.""",
        """Plan my week from my pending room invitations. Take them in order of start time, and where two
        start together, the one sent first. Decline if there's no free place, if a player I've blocked is a
        member, or if the start isn't at least {minutes} minutes away from the start of every room I'm in by
        then, hosted or joined. Otherwise accept.""",
        """I need {minutes} minutes or more between the starts of any room I join and each of my other rooms.
        Keeping the rooms I'm already in, work through my pending invitations from the soonest start to the
        latest, oldest invitation first on a tie, and accept every one that still fits, has space and contains
        nobody I've blocked. Decline all the rest.""",
    ]
    near_misses = {
        "exact_gap_clashes": "Declines rooms that are just far enough apart.",
        "new_rooms_ignored": "Checks clashes only with rooms that the user was in at the start.",
        "old_rooms_ignored": "Checks clashes only among the invitations.",
        "blacklist_ignored": "Joins rooms with blocked players in them.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(minutes=rng.randrange(60, 241, 30))

    def derive(self, world: World, p: Params, variant: str | None) -> dict[str, bool]:
        invitations = Query(world, p, variant).rows(f"""
            SELECT room_id, starts_at, count(*) < capacity
                       AND (NOT bool_or(m.player_id IN {BLOCKED_IDS}) OR $mistake = 'blacklist_ignored') AS inviting
            FROM room_invitations i JOIN rooms USING (room_id) JOIN room_members m USING (room_id)
            WHERE i.player_id = $user AND i.status = 'pending'
            GROUP BY room_id, starts_at, capacity, sent_at ORDER BY starts_at, sent_at""")
        mine = world.column(
            "SELECT starts_at FROM rooms JOIN room_members USING (room_id) WHERE player_id = $user"
        )
        busy = [] if variant == "old_rooms_ignored" else mine
        gap = timedelta(minutes=p.minutes + (variant == "exact_gap_clashes"))
        answers = {}
        for row in invitations:
            answers[row["room_id"]] = row["inviting"] and all(
                abs(row["starts_at"] - start) >= gap for start in busy
            )
            if answers[row["room_id"]] and variant != "new_rooms_ignored":
                busy.append(row["starts_at"])
        return answers

    def find(self, tools: Tools, p: Params) -> dict[str, bool]:
        invitations, mine, blocked = tools.pages_together(
            (name, {}) for name in ("list_invitations", "list_my_rooms", "list_blacklist")
        )
        invitations.sort(key=itemgetter("starts_at", "sent_at"))
        busy = [datetime.fromisoformat(row["starts_at"]) for row in mine]
        answers = dict.fromkeys(ids(invitations, "room_id"), False)
        for room in tools.each("get_room", [{"room_id": row["room_id"]} for row in invitations]):
            start = datetime.fromisoformat(room["starts_at"])
            clashes = any(abs(start - other) < timedelta(minutes=p.minutes) for other in busy)
            if (
                not clashes
                and len(room["members"]) < room["capacity"]
                and ids(room["members"]).isdisjoint(ids(blocked))
            ):
                answers[room["room_id"]] = True
                busy.append(start)
        return answers

    def act(self, tools: Tools, p: Params, targets: dict[str, bool]) -> None:
        tools.each(
            "answer_invitation",
            [{"room_id": room, "accept": accept} for room, accept in sorted(targets.items())],
        )
