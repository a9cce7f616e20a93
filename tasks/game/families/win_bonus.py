from collections import Counter
from datetime import timedelta
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools
from ebench.world import World

from .lookups import CAPTAINS, PLAYED, ROSTER, Query, active, days_ago, ids, listings, my_team


class WinBonus(Family):
    """A capped amount per player, from a count that joins every member's history to every other's."""

    capabilities = ["full_data", "aggregation", "boundary"]
    users = CAPTAINS
    wordings = [
        """Pay out our teamwork bonus from the treasury. Everyone in my team but me, if their account is
        active, gets {gold} gold for each ranked match they won from {first_day} to {last_day}, both included,
        with at least one other current member of the team on their side (any member counts for that, me too).
        Nobody gets more than {cap} gold.""",
        """For ranked matches between {first_day} and {last_day} inclusive, a win earns a bonus if anyone else
        who is now in our team, myself included, was on the same side. Pay each of my teammates with an active
        account {gold} gold per such win out of the treasury, up to {cap} gold each.""",
        """I promised my team {gold} gold a head for every ranked win shared with another of us, meaning
        anyone on today's roster, me included, from {first_day} through {last_day}, capped at {cap} gold per
        player. Pay it from the treasury. I take nothing myself, and banned or closed accounts aren't
        paid.""",
    ]
    near_misses = {
        "solo_wins_paid": "Pays for wins with no teammate on the same side.",
        "cap_ignored": "Pays more than the cap.",
        "last_day_left_out": "Skips matches on the last day.",
        "captain_not_counted": "Doesn't count the user as a teammate on the same side.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        last_day, gold = days_ago(world, rng, 2, 25), rng.choice([75, 120, 150, 200])
        return Params(
            first_day=last_day - timedelta(rng.choice([13, 20])),
            last_day=last_day,
            gold=gold,
            cap=gold * rng.randint(4, 6) + 50,
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        bonuses = Query(world, p, variant).rows(f"""
            SELECT player_id,
                   if($mistake = 'cap_ignored', count(*) * $gold, least(count(*) * $gold, $cap)) AS bonus
            FROM (
                SELECT player_id, status FROM {PLAYED} JOIN {ROSTER} USING (player_id)
                WHERE won AND mode = 'ranked' AND (player_id != $user OR $mistake != 'captain_not_counted')
                  AND played_on BETWEEN $first_day AND $last_day - ($mistake = 'last_day_left_out')::INT
                QUALIFY count(*) OVER (PARTITION BY match_id) > 1 OR $mistake = 'solo_wins_paid'
            ) WHERE player_id != $user AND status = 'active' GROUP BY player_id""")
        return {row["player_id"]: row["bonus"] for row in bonuses}

    def find(self, tools: Tools, p: Params) -> Any:
        period = {"mode": "ranked", "first_day": p.first_day, "last_day": p.last_day}
        played = listings(tools, "list_matches", "player_id", ids(my_team(tools)[1]), **period)
        wins = [
            (member, row["match_id"]) for member, matches in played.items() for row in matches if row["won"]
        ]
        winners = Counter(match for _, match in wins)
        shared = Counter(member for member, match in wins if winners[match] > 1 and member != tools.user)
        return {member: min(shared[member] * p.gold, p.cap) for member in active(tools, shared)}

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.each(
            "pay_team_bonus",
            [{"player_id": member, "gold": gold} for member, gold in sorted(targets.items())],
        )
