from collections import Counter
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, best, pick
from ebench.world import World

from .lookups import BLOCKED_IDS, HOSTS, Query, active, for_each, ids, open_room


class MergeRooms(Family):
    """What the new room needs is erased by closing the old ones, so it must be read first."""

    capabilities = ["aggregation", "dependency", "boundary", "cascade"]
    users = f"{HOSTS} GROUP BY ALL HAVING count(*) > 2"
    wordings = [
        """Merge the open rooms I host that start on or before {day}. Close them all and open one room
        "{name}" for {capacity} players, with the start time and mode of the one that had the most members.
        Invite everyone who is now a guest in any of them, and everyone who has pending invitations to more than
        one of them, except accounts that aren't active and players I've blocked.""",
        """I'm hosting too many games. Replace all my open rooms starting up to and including {day} (just
        those I host) with a single new one, "{name}", capacity {capacity}, copying the mode and start of
        whichever has most members. Close the old ones. Invite their guests, plus anyone with an invitation
        still pending for at least two of them; skip banned or closed accounts and my blacklist.""",
        """Close every open room that I host with a start on {day} or earlier, and create "{name}" with
        {capacity} places in their stead, in the same mode and at the same time as the one with the most
        members. Invitations go to all active players I haven't blocked who, just before the closing, were a
        member of any of those rooms or had yet to answer for two or more of them.""",
    ]
    near_misses = {
        "last_day_left_out": "Leaves rooms that start on the last day.",
        "any_pending": "Invites players with a single pending invitation.",
        "declined_counted": "Counts declined invitations as pending.",
        "earliest_copied": "Copies the earliest room, not the fullest.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        days = world.column(
            "SELECT starts_at::DATE FROM rooms WHERE host_id = $user AND status = 'open' ORDER BY 1"
        )
        name = rng.choice(["One big night", "Everyone in", "The merger", "Grand lobby"])
        return Params(day=pick(rng, days[1:3]), name=name, capacity=rng.choice([8, 10]))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = Query(world, p, variant)
        merged = """(SELECT room_id FROM rooms WHERE host_id = $user AND status = 'open'
                     AND starts_at::DATE <= $day - ($mistake = 'last_day_left_out')::INT)"""
        rooms = query.rows(f"""
            SELECT room_id, mode, strftime(starts_at, '%Y-%m-%dT%H:%M:%S') AS start
            FROM rooms JOIN room_members USING (room_id)
            WHERE room_id IN {merged} GROUP BY ALL
            ORDER BY if($mistake = 'earliest_copied', 0, count(*)) DESC, start, room_id""")
        guests = query.ids(f"""
            SELECT player_id FROM players
            WHERE status = 'active' AND player_id != $user AND player_id NOT IN {BLOCKED_IDS}
               AND player_id IN (
                   SELECT player_id FROM room_members WHERE room_id IN {merged}
                   UNION SELECT player_id FROM room_invitations
                   WHERE room_id IN {merged}
                     AND (status = 'pending' OR status = 'declined' AND $mistake = 'declined_counted')
                   GROUP BY player_id HAVING count(*) > 1 OR $mistake = 'any_pending')""")
        return {
            "close": ids(rooms, "room_id"),
            "plan": [(row["mode"], row["start"]) for row in rooms[:1]],
            "guests": guests,
        }

    def find(self, tools: Tools, p: Params) -> Any:
        mine = [
            row
            for row in tools.pages("list_my_rooms")
            if row["host_id"] == tools.user and row["starts_at"][:10] <= str(p.day)
        ]
        rooms = tools.each("get_room", for_each("room_id", ids(mine, "room_id")))
        fullest = best(rooms, lambda room: len(room["members"]))
        pending = Counter(
            row["player_id"] for room in rooms for row in room["invitations"] if row["status"] == "pending"
        )
        wanted = ids(row for room in rooms for row in room["members"]) | {
            player for player, count in pending.items() if count > 1
        }
        guests = active(tools, wanted - ids(tools.pages("list_blacklist")) - {tools.user})
        return {
            "close": ids(rooms, "room_id"),
            "plan": [(fullest["mode"], fullest["starts_at"])],
            "guests": guests,
        }

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.each("close_room", for_each("room_id", targets["close"]))
        for mode, starts_at in targets["plan"]:
            open_room(
                tools, targets["guests"], name=p.name, mode=mode, starts_at=starts_at, capacity=p.capacity
            )
