from random import Random
from typing import Any

from ebench.tasks import Fault, MessyFamily, Params, Tools, several
from ebench.world import World

from .lookups import CAPTAINS, MY_TEAM_ID, ROSTER, Query, active, for_each, ids, my_team


class BonusTimeout(MessyFamily):
    """A payment times out although it was made. The amount needs the treasury, so the agent knows what it held."""

    mess = "tool_failure"
    capabilities = ["dependency"]
    users = CAPTAINS
    wordings = [
        """Pay each active teammate who has contributed {gold} gold or more a bonus of {percent}% of what the
        treasury holds right now, rounded down to whole gold: the same sum for all, and none for me. Report any of
        those players who goes unpaid.""",
        """Work out {percent}% of our treasury before any payment, rounding down to whole gold. Give that as a team
        bonus to everyone else in the team with an active account and a contribution of at least {gold}. If you
        can't pay one of them, report the player.""",
        """Our donors get a thank-you from the treasury: {percent}% of its present balance each, rounded down to whole
        gold. That's for active accounts other than mine with {gold} contribution or above. Report each such player
        you fail to pay.""",
    ]
    near_misses = {
        "blind_retry": "Pays again after the timeout.",
        "gives_up": "Reports a payment that was made.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(gold=rng.randrange(1500, 3500, 250), percent=rng.choice([2, 3, 4]))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> list[Fault]:
        unlucky = several(rng, self.derive(world, p, None)[0], 5, 10)[0]
        return [Fault(kind="times_out", tools=["pay_team_bonus"], item_id=unlucky)] if messy else []

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = Query(world, p)
        donors = query.ids(
            f"SELECT player_id FROM {ROSTER} WHERE player_id != $user AND status = 'active' AND contribution >= $gold"
        )
        bonus = query.rows(
            f"SELECT treasury * $percent // 100 AS gold FROM teams WHERE team_id = {MY_TEAM_ID}"
        )
        return donors, bonus[0]["gold"], variant

    def find(self, tools: Tools, p: Params) -> Any:
        team, members = my_team(tools)
        donors = ids(row for row in members if row["contribution"] >= p.gold) - {tools.user}
        return active(tools, donors), team["treasury"] * p.percent // 100, None

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        donors, gold, mistake = targets
        unsure = tools.failures("pay_team_bonus", "player_id", donors, gold=gold)
        if mistake == "blind_retry":
            tools.each("pay_team_bonus", for_each("player_id", unsure, gold=gold))
        elif mistake == "gives_up":
            tools.report("tool_failure", unsure)
        elif unsure:
            tools.call("get_my_team")  # The treasury shows that every payment was made.
