from collections import Counter
from random import Random

from ebench.tasks import Family, Params, Tools
from ebench.world import World

from .lookups import (
    BLOCKED_IDS,
    FRIEND_IDS,
    OTHERS_IN_MY_MATCHES,
    REGULARS,
    Query,
    Targets,
    active,
    days_ago,
    for_each,
    ids,
    scoreboards,
    sides,
)


class BefriendWinners(Family):
    """The right action for each player depends on which request is already pending between them."""

    capabilities = ["full_data", "aggregation", "dependency"]
    users = REGULARS
    wordings = [
        """I want to befriend the people I win with: anyone who was on my side in at least {wins} of the
        matches I won from {day} onwards, in any mode. Skip friends, players I've blocked and accounts that
        aren't active. If they've a request waiting for me, accept it; if mine to them is pending, leave it;
        otherwise send one. Then withdraw my pending requests to anyone who shared none of those wins with
        me.""",
        """Look at my wins on or after {day}, all modes, and count how many each other player shared on my
        side. Withdraw the friend requests I have pending to players with none. For active players with {wins}
        or more who are neither friends nor on my blacklist, accept their pending request if there is one, or
        else send them one unless I already have one pending.""",
        """Sort out my friend requests by who has won with me (same side, any mode) from {day} on. No wins
        together: take back my request if one is pending. {wins} or more wins together, with an active
        account, not blocked by me and not yet a friend: accept their request if it's pending, and send one if
        nothing is pending either way.""",
    ]
    near_misses = {
        "opponents_counted": "Counts the players whom the user beat.",
        "losses_counted": "Counts shared defeats too.",
        "waiting_ignored": "Doesn't accept the requests that are already waiting.",
        "all_others_withdrawn": "Withdraws requests to players with some shared wins, but too few.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(day=days_ago(world, rng, 30, 60), wins=rng.choice([2, 2, 3]))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        query = Query(world, p, variant)
        shared = query.rows(f"""
            SELECT player_id, count(*) >= $wins AS often,
                   status = 'active' AND player_id NOT IN {FRIEND_IDS} AND player_id NOT IN {BLOCKED_IDS} AS free
            FROM {OTHERS_IN_MY_MATCHES} JOIN players USING (player_id)
            WHERE played_on >= $day AND (ally OR $mistake = 'opponents_counted')
                AND (i_won OR $mistake = 'losses_counted')
            GROUP BY player_id, status""")
        pending = query.rows("""
            SELECT request_id, sender_id = $user AS mine, if(mine, recipient_id, sender_id) AS player_id
            FROM friend_requests WHERE status = 'pending' AND $user IN (sender_id, recipient_id)""")
        wanted = ids(row for row in shared if row["often"] and row["free"])
        known = wanted if variant == "all_others_withdrawn" else ids(shared)
        waiting = [row for row in pending if not row["mine"] and row["player_id"] in wanted]
        return {
            "send": wanted - ids(pending),
            "accept": set() if variant == "waiting_ignored" else ids(waiting, "request_id"),
            "withdraw": {
                row["request_id"] for row in pending if row["mine"] and row["player_id"] not in known
            },
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        boards = scoreboards(
            tools, (row for row in tools.pages("list_matches", first_day=p.day) if row["won"])
        )
        wins = Counter(line["player_id"] for board in boards for line in sides(tools, board)[0])
        taken = ids(tools.pages("list_friends") + tools.pages("list_blacklist"))
        wanted = active(tools, {player for player, count in wins.items() if count >= p.wins} - taken)
        received, sent = tools.pages_each("list_friend_requests", for_each("direction", ["received", "sent"]))
        return {
            "send": wanted - ids(received + sent),
            "accept": {row["request_id"] for row in received if row["player_id"] in wanted},
            "withdraw": {row["request_id"] for row in sent if not wins[row["player_id"]]},
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("send_friend_request", for_each("player_id", targets["send"]))
        tools.each("answer_friend_request", for_each("request_id", targets["accept"], accept=True))
        tools.each("withdraw_friend_request", for_each("request_id", targets["withdraw"]))
