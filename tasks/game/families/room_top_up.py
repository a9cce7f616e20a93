from operator import itemgetter
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, only, pick, top
from ebench.world import World

from .lookups import FRIENDS, HOSTS, Query, days_ago, for_each, ids, profiles


class RoomTopUp(Family):
    """Two kinds of removal set how many to invite; the room shares its name with rooms of other hosts."""

    capabilities = ["full_data", "filtering", "dependency", "boundary"]
    users = HOSTS
    wordings = [
        """Sort out the open room I host called "{name}". Remove guests with fewer than {points} rank points,
        and cancel the pending invitations sent before {day}. Then invite friends, highest intimacy first,
        until members plus pending invitations equal the room's capacity. Only invite active accounts with at
        least {points} rank points who have never been invited to this room.""",
        """My room "{name}" (the open one I'm hosting) needs fresh faces. Cancel invitations from before {day}
        that are still unanswered, and kick any guest under {points} rank points. For each place then not
        taken by a member or a pending invitation, invite a friend: my closest by intimacy among those who are
        active, have {points} rank points or more, and have had no invitation of any kind to that room.""",
        """In "{name}", the open room that I host, guests who've joined need {points} rank points or more, so
        remove those who have less. Withdraw pending invitations dated before {day} and leave the newer ones.
        Then top it up, so that members and pending invitations together just reach capacity, by inviting my
        friends in order of intimacy, highest first, skipping any below {points} points, not active, or
        invited to it before.""",
    ]
    near_misses = {
        "at_limit_excluded": "Treats players with just enough rank points as too weak.",
        "pending_not_counted": "Fills places that pending invitations already hold.",
        "invited_again": "Invites friends who were invited before.",
        "guests_kept": "Removes no guests.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        room = pick(rng, world.where("rooms", host_id=world.user, status="open"))
        ranks = """SELECT rank_points FROM room_members JOIN players USING (player_id)
                   WHERE room_id = $room AND player_id != $user AND rank_points < 1900"""
        return Params(
            name=room["name"],
            points=pick(rng, world.column(ranks, room=room["room_id"])),
            day=days_ago(world, rng, 1, 5),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = Query(world, p, variant)
        room = only(query.rows("FROM rooms WHERE host_id = $user AND status = 'open' AND name = $name"))
        here = {"room": room["room_id"], "least": p.points + (variant == "at_limit_excluded")}
        guests = query.rows(
            """SELECT player_id, rank_points < $least AND $mistake != 'guests_kept' AS weak
               FROM room_members JOIN players USING (player_id) WHERE room_id = $room AND player_id != $user""",
            **here,
        )
        pending = query.rows(
            """SELECT player_id, sent_at < $day AS stale FROM room_invitations
               WHERE room_id = $room AND status = 'pending'""",
            **here,
        )
        remove, cancel = (
            ids(row for row in guests if row["weak"]),
            ids(row for row in pending if row["stale"]),
        )
        held = (
            1
            + len(guests)
            - len(remove)
            + (0 if variant == "pending_not_counted" else len(pending) - len(cancel))
        )
        invite = query.ids(
            f"""SELECT player_id FROM {FRIENDS} WHERE status = 'active' AND rank_points >= $least AND player_id NOT IN (
                    SELECT player_id FROM room_invitations WHERE room_id = $room
                       AND ($mistake != 'invited_again' OR status = 'accepted'
                            OR status = 'pending' AND sent_at >= $day))
                ORDER BY intimacy DESC, player_id LIMIT $places""",
            **here,
            places=max(0, room["capacity"] - held),
        )
        return {"room": room["room_id"], "remove": remove, "cancel": cancel, "invite": invite}

    def find(self, tools: Tools, p: Params) -> Any:
        listed = only(
            row
            for row in tools.pages("list_my_rooms")
            if row["name"] == p.name and row["host_id"] == tools.user
        )
        room = tools.call("get_room", room_id=listed["room_id"])
        fresh = [
            row for row in tools.pages("list_friends") if row["player_id"] not in ids(room["invitations"])
        ]
        guests = ids(room["members"]) - {tools.user}
        people = profiles(tools, guests | ids(fresh))
        strong = ids(row for row in people.values() if row["rank_points"] >= p.points)
        pending = [row for row in room["invitations"] if row["status"] == "pending"]
        cancel = ids(row for row in pending if row["sent_at"] < str(p.day))
        places = room["capacity"] - 1 - len(guests & strong) - len(pending) + len(cancel)
        eligible = [
            row
            for row in fresh
            if row["player_id"] in strong and people[row["player_id"]]["status"] == "active"
        ]
        invite = ids(top(eligible, places, itemgetter("intimacy")))
        return {"room": room["room_id"], "remove": guests - strong, "cancel": cancel, "invite": invite}

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        for name, part in {
            "remove_from_room": "remove",
            "cancel_invitation": "cancel",
            "invite_to_room": "invite",
        }.items():
            tools.each(name, for_each("player_id", targets[part], room_id=targets["room"]))
