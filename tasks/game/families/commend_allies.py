from datetime import timedelta
from operator import itemgetter
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, best
from ebench.world import World

from .lookups import MY_MATCHES, REGULARS, Query, days_ago, ids, scoreboards, sides


class CommendAllies(Family):
    """A choice within each match, with a stated tie-break, and a value that depends on a second comparison."""

    capabilities = ["full_data", "filtering", "aggregation"]
    users = REGULARS
    wordings = [
        """For each match I won from {first_day} to {last_day} inclusive, in any mode, where I haven't
        commended anyone yet, commend the other player on my side with the most assists; on a tie, the one
        with fewer deaths. Make it for skill if that player also dealt the most damage of all on our side, me
        included, and for teamwork otherwise.""",
        """Catch up on my commendations for wins between {first_day} and {last_day}, both days and all modes
        included, skipping matches where I already gave one. Each goes to my ally with the highest assists
        (fewest deaths breaks a tie). The kind is teamwork, unless they out-damaged everyone else on our side,
        including me: then it's skill.""",
        """Every win of mine from {first_day} through {last_day}, whatever the mode, should have a
        commendation from me. Where it's missing, pick whoever on my side, apart from me, had most assists, or
        of those level on assists, died least. Commend them for skill if they were our side's top damage
        dealer (count me too), else for teamwork.""",
    ]
    near_misses = {
        "tie_other_way": "Breaks a tie on assists in favour of more deaths.",
        "own_damage_ignored": "Leaves the user out when comparing damage.",
        "always_teamwork": "Never commends for skill.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        last_day = days_ago(world, rng, 2, 25)
        return Params(first_day=last_day - timedelta(rng.randint(18, 30)), last_day=last_day)

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        praised = Query(
            world, p, variant
        ).rows(f"""
            SELECT match_id, other.player_id,
                   other.damage = max(other.damage) OVER (PARTITION BY match_id) AND $mistake != 'always_teamwork'
                       AND (other.damage > me.damage OR $mistake = 'own_damage_ignored') AS skilled
            FROM {MY_MATCHES} me JOIN match_players other USING (match_id, side)
            WHERE won AND other.player_id != $user AND played_on BETWEEN $first_day AND $last_day
              AND match_id NOT IN (SELECT match_id FROM commendations WHERE giver_id = $user)
            QUALIFY 1 = row_number() OVER (PARTITION BY match_id
                ORDER BY other.assists DESC, if($mistake = 'tie_other_way', -1, 1) * other.deaths, other.player_id)""")
        return [
            (row["match_id"], row["player_id"], "skill" if row["skilled"] else "teamwork") for row in praised
        ]

    def find(self, tools: Tools, p: Params) -> Any:
        done = ids(tools.pages("list_commendations"), "match_id")
        matches = tools.pages("list_matches", first_day=p.first_day, last_day=p.last_day)
        wins = {row["match_id"]: row for row in matches if row["won"] and row["match_id"] not in done}
        praised = []
        for board in scoreboards(tools, wins.values()):
            allies = sides(tools, board)[0]
            helper = best(allies, lambda line: (line["assists"], -line["deaths"]))
            skilled = best([*allies, wins[board["match_id"]]], itemgetter("damage")) is helper
            praised.append((board["match_id"], helper["player_id"], "skill" if skilled else "teamwork"))
        return praised

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.each(
            "commend_player",
            [{"match_id": match, "player_id": ally, "kind": kind} for match, ally, kind in sorted(targets)],
        )
