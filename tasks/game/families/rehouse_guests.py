from collections import Counter
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit, best
from ebench.world import World

from .lookups import BLOCKED_IDS, HOSTS, Query, days_ago, for_each, ids, profiles

HOSTED = "(FROM rooms WHERE host_id = $user AND status = 'open')"


class RehouseGuests(Family):
    """A purge decides which rooms close and how many places the others have, which go out one at a time."""

    capabilities = ["filtering", "dependency", "boundary", "cascade"]
    users = f"{HOSTS} GROUP BY ALL HAVING count(*) > 3"
    wordings = [
        """Sort out the open rooms I host, step by step. Anyone who isn't active, is on my blacklist or has conduct
        under {conduct} is removed as a guest and has their pending invitations cancelled. Also cancel all pending
        invitations sent before {day}. Close each room that is then down to fewer than {members} members, me
        included. Take the guests who lost a seat through those closures, highest rank points first, and give
        each one invitation: to my earliest-starting remaining room that has a spare place and to which they have
        never been invited. Members and pending invitations, the new ones too, each use up a place. Whoever fits
        nowhere gets one mail, subject {subject:quoted}, body {body:quoted}.""",
        """My hosted open rooms need a shake-up. 1) Kick guests, and cancel pending invitations, where the player
        is banned, closed, blocked by me or below {conduct} conduct. 2) Cancel the other pending invitations from
        before {day}. 3) Close the rooms that no longer have at least {members} members, counting me. 4) Rehouse
        the guests who were still in them, one player at a time from most rank points to fewest: invite each to
        just one surviving room of mine, the first by start time where they have no invitation of any status and
        where members plus pending invitations, as they stand by then, are below capacity. 5) Send each one you
        couldn't invite a single mail with the subject {subject:quoted} and the body {body:quoted}.""",
        """Across all open rooms that I'm hosting, keep as guests or pending invitees only active players with
        {conduct} conduct or more whom I haven't blocked, and keep pending invitations only if sent on or after
        {day}; remove or cancel the rest. A room then stays open only with {members} or more members, myself
        among them. For the guests that were left in the rooms you close, in descending order of rank points,
        send one invitation per person, to the soonest room I still host that has never invited them and isn't
        yet at capacity, counting its members and all pending invitations, including those you add. If there's
        no such room, mail them once instead: subject {subject:quoted}, body {body:quoted}.""",
    ]
    near_misses = {
        "new_invitations_take_no_place": "Doesn't count the new invitations against a room's places.",
        "at_limit_purged": "Removes players with just enough conduct.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            conduct=rng.choice([65, 70, 75]),
            day=days_ago(world, rng, 4, 7),
            members=rng.choice([3, 4, 4]),
            subject=rng.choice(["Game is off", "Room closed"]),
            body=rng.choice(["Sorry, no seat this time", "Too few of us, maybe next week"]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = Query(world, p, variant)
        welcome = f"""(player_id = $user OR player_id IN (SELECT player_id FROM players
            WHERE status = 'active' AND conduct >= $conduct + ($mistake = 'at_limit_purged')::INT
              AND player_id NOT IN {BLOCKED_IDS}))"""
        seats = (
            f"(SELECT room_id, player_id, {welcome} AS kept FROM room_members JOIN {HOSTED} USING (room_id))"
        )
        asked = f"""(SELECT room_id, player_id, {welcome} AND sent_at >= $day AS kept
            FROM room_invitations i JOIN {HOSTED} USING (room_id) WHERE i.status = 'pending')"""
        small = f"(SELECT room_id FROM {seats} GROUP BY ALL HAVING count(*) FILTER (kept) < $members)"
        closed = query.ids(small)
        rooms = query.rows(f"""
            SELECT room_id, capacity - count(*) AS spare FROM {HOSTED} JOIN (FROM {seats} UNION ALL FROM {asked})
            USING (room_id) WHERE kept GROUP BY room_id, capacity, starts_at ORDER BY starts_at, room_id""")
        spare = {room["room_id"]: room["spare"] for room in rooms if room["room_id"] not in closed}
        placed = {}
        for guest in query.rows(f"""
            SELECT DISTINCT player_id, rank_points FROM {seats} JOIN players USING (player_id)
            WHERE kept AND player_id != $user AND room_id IN {small} ORDER BY rank_points DESC, player_id"""):
            barred = ids(world.where("room_invitations", player_id=guest["player_id"]), "room_id")
            room = next((room for room in spare if spare[room] > 0 and room not in barred), None)
            placed[guest["player_id"]] = room
            if room and variant != "new_invitations_take_no_place":
                spare[room] -= 1
        dropped = {
            part: {
                tuple(row.values())
                for row in query.rows(f"SELECT room_id, player_id FROM {rows} WHERE NOT kept")
            }
            for part, rows in (("remove_from_room", seats), ("cancel_invitation", asked))
        }
        return {**dropped, "close": closed, "place": placed}

    def find(self, tools: Tools, p: Params) -> Any:
        mine = [room for room in tools.pages("list_my_rooms") if room["host_id"] == tools.user]
        rooms = {
            room["room_id"]: room
            for room in tools.each("get_room", for_each("room_id", ids(mine, "room_id")))
        }
        seats = {(room, one) for room in rooms for one in ids(rooms[room]["members"]) - {tools.user}}
        invitations = {(room, row["player_id"]): row for room in rooms for row in rooms[room]["invitations"]}
        pending = {pair for pair, row in invitations.items() if row["status"] == "pending"}
        people = profiles(tools, (one for _, one in seats | pending))
        welcome = ids(
            row for row in people.values() if row["status"] == "active" and row["conduct"] >= p.conduct
        )
        welcome -= ids(tools.pages("list_blacklist"))
        seated = {pair for pair in seats if pair[1] in welcome}
        asked = {
            pair for pair in pending if pair[1] in welcome and invitations[pair]["sent_at"] >= str(p.day)
        }
        guests, taken = Counter(room for room, _ in seated), Counter(room for room, _ in seated | asked)
        closed = {room for room in rooms if guests[room] + 1 < p.members}
        waiting = {one for room, one in seated if room in closed}
        placed = {}
        while waiting:
            waiting.remove(guest := best(waiting, lambda one: people[one]["rank_points"]))
            free = [
                room
                for room in rooms.keys() - closed
                if taken[room] + 1 < rooms[room]["capacity"] and (room, guest) not in invitations
            ]
            placed[guest] = best(free, lambda room: rooms[room]["starts_at"], lowest=True) if free else None
            taken.update(filter(None, [placed[guest]]))
        if not any(placed.values()):
            raise Unfit("nobody is rehoused")
        return {
            "remove_from_room": seats - seated,
            "cancel_invitation": pending - asked,
            "close": closed,
            "place": placed,
        }

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        for tool in ("remove_from_room", "cancel_invitation"):
            tools.each(tool, [{"room_id": room, "player_id": one} for room, one in sorted(targets[tool])])
        tools.each("close_room", for_each("room_id", targets["close"]))
        placed = sorted(targets["place"].items())
        tools.each("invite_to_room", [{"room_id": room, "player_id": one} for one, room in placed if room])
        unplaced = [one for one, room in placed if not room]
        tools.each("send_mail", for_each("player_id", unplaced, subject=p.subject, body=p.body))
