from random import Random

from ebench.tasks import Family, Params, Tools
from ebench.world import World

from .lookups import FRIEND_IDS, REGULARS, Query, Targets, for_each, ids, listings, profiles


class TriageRequests(Family):
    """Three outcomes in order of precedence, one of which intersects other players' paged friend lists."""

    capabilities = ["full_data", "aggregation", "boundary", "cascade"]
    users = f"""{REGULARS} INTERSECT
        SELECT recipient_id FROM friend_requests WHERE status = 'pending' GROUP BY ALL HAVING count(*) > 10"""
    wordings = [
        """Deal with all the pending friend requests I've received. Block, for spam, every sender whose
        conduct score is below {conduct}. Of the others, accept those with an active account who have at least
        {mutual} friends in common with me, going by my friends list before you accept anyone. Decline the
        rest.""",
        """Clear my incoming friend requests. A sender with conduct under {conduct} gets blocked, reason spam,
        no matter what. Otherwise accept if their account is active and {mutual} or more of my current friends
        are also theirs (people you accept now don't count), and decline if not.""",
        """I want no friend requests left waiting for my answer. Accept senders who have an active account,
        conduct of {conduct} or more and at least {mutual} mutual friends with me as things stand before you
        start. Decline everyone else, and put those whose conduct is below {conduct} on my blacklist for
        spam.""",
    ]
    near_misses = {
        "at_limit_blocked": "Blocks senders whose conduct is just at the limit.",
        "more_than": "Declines senders with just enough mutual friends.",
        "accepted_before_blocking": "Accepts senders with poor conduct if they have enough mutual friends.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(conduct=rng.choice([60, 65, 70, 75]), mutual=rng.randint(4, 10))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        requests = Query(world, p, variant).rows(f"""
            SELECT request_id, player_id, conduct < $conduct + ($mistake = 'at_limit_blocked')::INT AS rude,
                   players.status = 'active' AND (NOT rude OR $mistake = 'accepted_before_blocking') AND (
                       SELECT count(*) FROM friendships
                       WHERE player_id IN (a_id, b_id) AND if(a_id = player_id, b_id, a_id) IN {FRIEND_IDS}
                   ) >= $mutual + ($mistake = 'more_than')::INT AS welcome
            FROM friend_requests r JOIN players ON player_id = sender_id
            WHERE recipient_id = $user AND r.status = 'pending'""")
        refused = [row for row in requests if not row["welcome"]]
        return {
            "accept": ids(requests, "request_id") - ids(refused, "request_id"),
            "decline": ids((row for row in refused if not row["rude"]), "request_id"),
            "block": ids(row for row in refused if row["rude"]),
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        requests = {
            row["player_id"]: row["request_id"]
            for row in tools.pages("list_friend_requests", direction="received")
        }
        mine, senders = ids(tools.pages("list_friends")), profiles(tools, requests).values()
        rude = ids(row for row in senders if row["conduct"] < p.conduct)
        polite = ids(row for row in senders if row["status"] == "active") - rude
        circles = listings(tools, "list_friends", "player_id", polite)
        welcome = {sender for sender, theirs in circles.items() if len(mine & ids(theirs)) >= p.mutual}
        return {
            "accept": {requests[sender] for sender in welcome},
            "decline": {requests[sender] for sender in requests.keys() - welcome - rude},
            "block": rude,
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("block_player", for_each("player_id", targets["block"], reason="spam"))
        tools.each("answer_friend_request", for_each("request_id", targets["accept"], accept=True))
        tools.each("answer_friend_request", for_each("request_id", targets["decline"], accept=False))
