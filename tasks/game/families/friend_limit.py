from collections import Counter
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit, pick, top
from ebench.world import World

from .lookups import (
    FLOWERS_INTIMACY,
    FRIENDS,
    KEEN_PLAYERS,
    OTHERS_IN_MY_MATCHES,
    Query,
    active,
    days_ago,
    for_each,
    ids,
    scoreboards,
    sides,
)


class FriendLimit(Family):
    """Blocking and accepting change how many friends must go, and flowers change who ends up starred."""

    capabilities = ["full_data", "aggregation", "dependency", "boundary", "cascade"]
    users = KEEN_PLAYERS
    wordings = [
        """Overhaul my friends, in this order, going by my matches of any mode on or after {day}. Block for
        leaving every unstarred friend, and every sender of a pending friend request to me, who left one of those
        matches early, on either side. Of the requests still pending, accept those from active players who won one
        of the matches with me; leave the others. Then get my list down to {limit} friends by unfriending those with
        the lowest intimacy (the newer friendship goes first on a tie), sparing starred friends, the real_life group
        and those just accepted. Send flowers to every active friend I then have who won at least {wins} of the
        matches with me. Finally, exactly the friends with intimacy of {intimacy} or more should be starred.""",
        """Use my matches from {day} onwards, all modes. 1) Whoever left one of them early, ally or opponent, gets
        blocked (reason: leaving) if they are an unstarred friend or have a friend request pending with me as
        recipient. 2) Accept the remaining pending requests whose sender is active and was on my side in a win
        of that period, and don't answer the rest. 3) Remove friends until I have {limit} in all: lowest intimacy first,
        and the most recent friend first where that's equal, but never a starred, real_life or newly accepted one.
        4) Flowers for each active friend, new ones too, with {wins} or more of those wins on my side. 5) After
        that, star the friends whose intimacy is at least {intimacy} and unstar all others.""",
        """I want to end up with {limit} friends. Only my matches since {day} count here, that day and all modes
        included. Start by blocking, for leaving, the early leavers of those matches (either side) who are
        friends without a star or whose friend request to me is pending. Next accept each request still pending
        from an active player who was my teammate in one of my wins, leaving the rest unanswered. Then unfriend
        as many as it takes, from the lowest intimacy up and newest first among equals; starred friends,
        real_life friends and today's new ones are safe from that step. Then send flowers to all active friends
        who were my teammates in {wins} or more of my wins.
        Last, reset my stars so that they mark just the friends who are by then at {intimacy} intimacy or above.""",
    ]
    near_misses = {
        "cut_from_old_count": "Works out how many to remove from the list as it was at the start.",
        "stars_before_flowers": "Sets the stars by the intimacy before the flowers.",
        "allies_only": "Blocks only leavers from the user's own side.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        friends = world.column(f"SELECT intimacy FROM {FRIENDS}")
        p = Params(day=days_ago(world, rng, 18, 30), limit=max(10, len(friends) - rng.randint(3, 7)), wins=2)
        close = Query(world, p).rows(f"""
            SELECT intimacy FROM {FRIENDS} JOIN {OTHERS_IN_MY_MATCHES} USING (player_id)
            WHERE played_on >= $day AND ally AND i_won AND intimacy > 200
            GROUP BY player_id, intimacy HAVING count(*) >= $wins""")
        return Params(**vars(p), intimacy=pick(rng, close)["intimacy"] + FLOWERS_INTIMACY)

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = Query(world, p, variant)
        met = f"(FROM {OTHERS_IN_MY_MATCHES} WHERE played_on >= $day)"
        requests = """(SELECT request_id, sender_id AS player_id FROM friend_requests
                       WHERE recipient_id = $user AND status = 'pending')"""
        blocked = query.ids(f"""
            SELECT player_id FROM {met} WHERE left_early AND (ally OR $mistake != 'allies_only') INTERSECT
            (SELECT player_id FROM {FRIENDS} WHERE NOT starred UNION SELECT player_id FROM {requests})""")
        winners = f"""SELECT player_id FROM {met} JOIN players USING (player_id)
                      WHERE ally AND i_won AND status = 'active' GROUP BY ALL"""
        new = [
            row
            for row in query.rows(f"FROM {requests} WHERE player_id IN ({winners})")
            if row["player_id"] not in blocked
        ]
        before = query.rows(f"""
            SELECT player_id, f.intimacy, starred, starred OR friend_group = 'real_life' AS safe FROM {FRIENDS} f
            JOIN friendships ON a_id = least($user, player_id) AND b_id = greatest($user, player_id)
            ORDER BY f.intimacy, since DESC, player_id""")
        friends = [row for row in before if row["player_id"] not in blocked]
        count = len(before) if variant == "cut_from_old_count" else len(friends) + len(new)
        removed = ids([row for row in friends if not row["safe"]][: max(0, count - p.limit)])
        flowers = query.ids(f"{winners} HAVING count(*) >= $wins") & (ids(friends + new) - removed)
        gain = 0 if variant == "stars_before_flowers" else FLOWERS_INTIMACY
        stars = {
            row["player_id"]: not row["starred"]
            for row in friends
            if row["player_id"] not in removed
            and row["starred"] != (row["intimacy"] + gain * (row["player_id"] in flowers) >= p.intimacy)
        }
        return {
            "block": blocked,
            "accept": ids(new, "request_id"),
            "remove": removed,
            "flowers": flowers,
            "stars": stars,
        }

    def find(self, tools: Tools, p: Params) -> Any:
        friends, requests = (
            tools.pages("list_friends"),
            tools.pages("list_friend_requests", direction="received"),
        )
        matches = tools.pages("list_matches", first_day=p.day)
        boards, won = scoreboards(tools, matches), ids((row for row in matches if row["won"]), "match_id")
        leavers = ids(line for board in boards for line in board["players"] if line["left_early"])
        wins = Counter(
            one for board in boards if board["match_id"] in won for one in ids(sides(tools, board)[0])
        )
        blocked = leavers & (ids(row for row in friends if not row["starred"]) | ids(requests))
        winners = active(tools, (ids(friends + requests) - blocked) & wins.keys())
        new = [row for row in requests if row["player_id"] in winners]
        friends = [row for row in friends if row["player_id"] not in blocked]
        exposed = [row for row in friends if not row["starred"] and row["group"] != "real_life"]
        removed = ids(
            top(exposed, len(friends + new) - p.limit, lambda row: (-row["intimacy"], row["since"]))
        )
        if len(friends + new) - len(removed) != p.limit:
            raise Unfit("the list does not end at the limit")
        flowers = {one for one in winners - removed if wins[one] >= p.wins}
        kept = {row["player_id"]: row for row in friends if row["player_id"] not in removed}
        close = {
            one for one in kept if kept[one]["intimacy"] + FLOWERS_INTIMACY * (one in flowers) >= p.intimacy
        }
        stars = {one: one in close for one in kept if kept[one]["starred"] != (one in close)}
        return {
            "block": blocked,
            "accept": ids(new, "request_id"),
            "remove": removed,
            "flowers": flowers,
            "stars": stars,
        }

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.each("block_player", for_each("player_id", targets["block"], reason="leaving"))
        tools.each("answer_friend_request", for_each("request_id", targets["accept"], accept=True))
        tools.each("remove_friend", for_each("player_id", targets["remove"]))
        tools.each("send_flowers", for_each("player_id", targets["flowers"]))
        tools.each(
            "update_friend",
            [{"player_id": one, "starred": star} for one, star in sorted(targets["stars"].items())],
        )
