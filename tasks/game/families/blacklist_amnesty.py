from random import Random

from ebench.tasks import Family, Params, Tools
from ebench.world import World

from .lookups import REGULARS, Query, Targets, days_ago, for_each, ids, profiles


class BlacklistAmnesty(Family):
    """Two separate grounds for unblocking; a further step is open only to some of those unblocked."""

    capabilities = ["full_data", "filtering", "dependency", "boundary"]
    users = f"{REGULARS} INTERSECT SELECT player_id FROM blacklist GROUP BY ALL HAVING count(*) > 10"
    wordings = [
        """Time for second chances. Unblock every active account that I blocked before {day} and that now has
        conduct of {conduct} or more, unless I blocked it for cheating. Send a friend request to those of them
        whose rank points are no more than {gap} above or below mine. Also take all closed accounts off my
        blacklist, whenever I blocked them and for whatever reason. Banned ones stay.""",
        """Clean up my blacklist. Closed accounts all come off and banned accounts all stay. An active account
        comes off if its conduct is at least {conduct}, I blocked it before {day}, and the reason wasn't
        cheating. Then ask each active player you unblocked to be my friend, if our rank points differ by
        {gap} or less.""",
        """Please unblock two kinds of player: anyone whose account is closed (not banned), and anyone active,
        with a conduct score of at least {conduct}, whom I blocked before {day} for something other than
        cheating. Those of the second kind who are within {gap} rank points of me, inclusive, should also get
        a friend request.""",
    ]
    near_misses = {
        "cheats_forgiven": "Unblocks players who were blocked for cheating.",
        "more_than": "Keeps players whose conduct is just at the limit.",
        "date_ignored": "Unblocks players who were blocked recently.",
        "any_lower_rank": "Sends requests to players far below the user's rank.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            day=days_ago(world, rng, 20, 50),
            conduct=rng.choice([65, 70, 75, 80]),
            gap=rng.choice([300, 400, 500]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        freed = Query(world, p, variant).rows("""
            SELECT blocked_id AS player_id, them.rank_points - me.rank_points AS above,
                   them.status = 'active' AND if($mistake = 'any_lower_rank', above, abs(above)) <= $gap AS peer
            FROM blacklist JOIN players me USING (player_id) JOIN players them ON them.player_id = blocked_id
            WHERE me.player_id = $user AND (them.status = 'closed' OR them.status = 'active'
              AND them.conduct >= $conduct + ($mistake = 'more_than')::INT
              AND (blocked_at < $day OR $mistake = 'date_ignored')
              AND (reason != 'cheating' OR $mistake = 'cheats_forgiven'))""")
        return {"unblock": ids(freed), "befriend": ids(row for row in freed if row["peer"])}

    def find(self, tools: Tools, p: Params) -> Targets:
        blocked = tools.pages("list_blacklist")
        people = profiles(tools, ids(blocked) | {tools.user})
        old = [
            people[row["player_id"]]
            for row in blocked
            if row["blocked_at"] < str(p.day) and row["reason"] != "cheating"
        ]
        forgiven = [row for row in old if row["status"] == "active" and row["conduct"] >= p.conduct]
        mine = people[tools.user]["rank_points"]
        return {
            "unblock": ids(forgiven) | ids(row for row in people.values() if row["status"] == "closed"),
            "befriend": ids(row for row in forgiven if abs(row["rank_points"] - mine) <= p.gap),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("unblock_player", for_each("player_id", targets["unblock"]))
        tools.each("send_friend_request", for_each("player_id", targets["befriend"]))
