from operator import itemgetter
from random import Random

from ebench.tasks import Family, Params, Tools, Unfit, top
from ebench.world import World

from .lookups import CAPTAINS, ROSTER, Query, Targets, days_ago, for_each, ids, my_team, profiles


class OfficerReview(Family):
    """A filtered ranking replaces a capped set, so demotions must come first; those displaced are then paid."""

    capabilities = ["full_data", "filtering", "dependency", "boundary"]
    users = CAPTAINS
    wordings = [
        """Our team's officers should be exactly the {count} top contributors, other than me, among those with
        an active account and conduct of at least {conduct} who joined the team before {day}. Promote and
        demote to match. Pay each officer who loses the post {gold} gold from the treasury as thanks, if their
        account is active.""",
        """Review my officers. To qualify, someone needs an active account, a conduct score of {conduct} or
        more, and to have joined the team before {day}. The {count} qualifying players with the highest
        contribution, me aside, become or stay officers. Any other officer goes back to member and, if their
        account is active, gets a {gold} gold team bonus.""",
        """I'm staying captain, but I want just {count} officers: whoever has contributed most out of my
        teammates who joined us before {day}, leaving out banned or closed accounts and anyone with conduct
        under {conduct}. Make the changes, and give {gold} gold from the treasury to every active player you
        demote to member.""",
    ]
    near_misses = {
        "conduct_ignored": "Promotes players with poor conduct.",
        "more_than": "Passes over players whose conduct is just at the limit.",
        "newcomers_promoted": "Promotes players who joined too late.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            count=rng.randint(3, 4),
            conduct=rng.randrange(65, 90, 5),
            day=days_ago(world, rng, 30, 110),
            gold=rng.choice([250, 500, 750]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        query = Query(world, p, variant)
        chosen = query.ids(f"""
            SELECT player_id FROM {ROSTER} WHERE player_id != $user AND status = 'active'
              AND (conduct >= $conduct + ($mistake = 'more_than')::INT OR $mistake = 'conduct_ignored')
              AND (joined_at < $day OR $mistake = 'newcomers_promoted')
            ORDER BY contribution DESC, player_id LIMIT $count""")
        if variant is None and len(chosen) < p.count:
            raise Unfit("too few players qualify")
        officers = query.rows(f"SELECT player_id, status FROM {ROSTER} WHERE position = 'officer'")
        thanked = ids(row for row in officers if row["status"] == "active") - chosen
        return {"demote": ids(officers) - chosen, "promote": chosen - ids(officers), "pay": thanked}

    def find(self, tools: Tools, p: Params) -> Targets:
        others = [row for row in my_team(tools)[1] if row["player_id"] != tools.user]
        here = [row for row in profiles(tools, ids(others)).values() if row["status"] == "active"]
        decent = ids(row for row in here if row["conduct"] >= p.conduct)
        eligible = [row for row in others if row["player_id"] in decent and row["joined_at"] < str(p.day)]
        chosen = ids(top(eligible, p.count, itemgetter("contribution")))
        officers = ids(row for row in others if row["position"] == "officer")
        return {
            "demote": officers - chosen,
            "promote": chosen - officers,
            "pay": (officers - chosen) & ids(here),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("set_team_position", for_each("player_id", targets["demote"], position="member"))
        tools.each("set_team_position", for_each("player_id", targets["promote"], position="officer"))
        tools.each("pay_team_bonus", for_each("player_id", targets["pay"], gold=p.gold))
