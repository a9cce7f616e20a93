from random import Random
from typing import Any

from ebench.tasks import Params, Question, Tools
from ebench.world import World

from .lookups import REGULARS, Query, for_each, ids, profiles


class LobbyStrength(Question):
    """A mean over distinct players, three look-ups away from the user."""

    answer_type = "number"
    capabilities = ["full_data", "aggregation"]
    users = f"""{REGULARS} INTERSECT
        SELECT player_id FROM room_invitations WHERE status = 'pending' GROUP BY ALL HAVING count(*) > 10"""
    wordings = [
        """Take everyone who is a member, hosts included, of a {mode} room to which I have a pending invitation,
        each player once. What are their mean rank points, rounded down to a whole number?""",
        """How strong are the {mode} rooms whose invitations to me are still pending? Give the average rank points of
        the distinct players in them, hosts too, rounded down to a whole point.""",
        """Pool the hosts and guests of all {mode} rooms where my invitation is pending, counting nobody twice.
        Tell me their average rank points as a whole number, rounding down.""",
    ]
    near_misses = {
        "counted_per_room": "Counts a player once per room.",
        "hosts_left_out": "Leaves out the hosts.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(mode=rng.choice(["ranked", "casual", "brawl"]))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return Query(world, p, variant).rows("""
            SELECT coalesce(floor(avg(rank_points)), 0) AS points FROM (
                SELECT DISTINCT player_id, rank_points, if($mistake = 'counted_per_room', room_id, '')
                FROM rooms JOIN room_members USING (room_id) JOIN players USING (player_id)
                WHERE mode = $mode AND (player_id != host_id OR $mistake != 'hosts_left_out') AND room_id IN (
                    SELECT room_id FROM room_invitations WHERE player_id = $user AND status = 'pending'))""")[
            0
        ]["points"]

    def find(self, tools: Tools, p: Params) -> Any:
        invited = ids((row for row in tools.pages("list_invitations") if row["mode"] == p.mode), "room_id")
        rooms = tools.each("get_room", for_each("room_id", invited))
        people = profiles(tools, ids(member for room in rooms for member in room["members"]))
        return sum(row["rank_points"] for row in people.values()) // len(people)
