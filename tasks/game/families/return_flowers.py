from random import Random

from ebench.tasks import Family, Params, Tools, pick
from ebench.world import World

from .lookups import FLOWERS_INTIMACY, FRIENDS, REGULARS, Query, Targets, active, days_ago, for_each, ids


class ReturnFlowers(Family):
    """Compares the two directions of each friendship; the second part depends on a side effect of the first."""

    capabilities = ["full_data", "dependency", "boundary", "cascade"]
    users = REGULARS
    wordings = [
        """I owe people flowers. Send some to each friend with an active account who last sent me flowers on
        or after {day}, unless my last flowers to them went on the same day as theirs or later. Once that's
        done, star every friend whose intimacy with me is {intimacy} or more.""",
        """Which friends' latest flowers reached me on {day} or later, with none from me to them on the day
        they came or since? Send flowers to each of those whose account is active. Afterwards make sure that
        all my friends with an intimacy of at least {intimacy} are starred.""",
        """First return the flowers I've had from {day} onwards: any friend with an active account who sent
        some in that time gets flowers from me if I've never sent them any, or last did on an earlier day than
        they last did. Then go through my whole friends list and star everyone who is at {intimacy} intimacy
        or above by then.""",
    ]
    near_misses = {
        "starred_first": "Judges intimacy as it was before the flowers.",
        "never_sent_skipped": "Skips friends to whom the user has never sent flowers.",
        "returned_again": "Sends flowers to friends who already had theirs returned.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        day = days_ago(world, rng, 7, 14)
        after = f"""SELECT intimacy + {FLOWERS_INTIMACY} FROM {FRIENDS}
                    WHERE received_on >= $day AND NOT starred AND intimacy > 300"""
        return Params(day=day, intimacy=pick(rng, world.column(after, day=day)))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        friends = Query(world, p, variant).rows(f"""
            SELECT player_id,
                   coalesce(status = 'active' AND received_on >= $day AND ($mistake = 'returned_again'
                            OR coalesce(sent_on < received_on, $mistake != 'never_sent_skipped')), false) AS owed,
                   NOT starred AND intimacy + if(owed AND $mistake != 'starred_first', {FLOWERS_INTIMACY}, 0)
                       >= $intimacy AS close
            FROM {FRIENDS}""")
        return {
            "flowers": ids(row for row in friends if row["owed"]),
            "star": ids(row for row in friends if row["close"]),
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        friends = tools.pages("list_friends")
        recent = [row for row in friends if (row["flowers_received_on"] or "") >= str(p.day)]
        owed = active(
            tools, ids(row for row in recent if (row["flowers_sent_on"] or "") < row["flowers_received_on"])
        )
        close = [
            row
            for row in friends
            if row["intimacy"] + FLOWERS_INTIMACY * (row["player_id"] in owed) >= p.intimacy
        ]
        return {"flowers": owed, "star": ids(row for row in close if not row["starred"])}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("send_flowers", for_each("player_id", targets["flowers"]))
        tools.each("update_friend", for_each("player_id", targets["star"], starred=True))
