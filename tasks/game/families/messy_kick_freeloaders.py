from random import Random

from ebench.tasks import MessyFamily, Params, Tools, only, pick, several
from ebench.world import World

from .lookups import ROSTER, TEAM_PLAYERS, Query, Targets, for_each, ids, my_team


class KickFreeloaders(MessyFamily):
    """An officer may remove ordinary members, but not a fellow officer."""

    mess = "permissions"
    capabilities = ["filtering"]
    users = f"{TEAM_PLAYERS} WHERE position = 'officer'"
    wordings = [
        """Remove everyone in my team who has contributed less than {gold} gold. Report any player you have to
        leave in.""",
        """Kick all my teammates with a contribution under {gold} gold. If one of them can't be kicked, kick the
        rest and report that player.""",
        """Anyone who has given our team less than {gold} gold is out. Remove as many of them as you can, and
        report each player that you can't.""",
    ]
    near_misses = {
        "no_report": "Leaves the officer in and says nothing.",
        "gives_up": "Reports the officer and removes nobody.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(gold=rng.randrange(1500, 3500, 250))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        roster = world.sql(f"FROM {ROSTER} ORDER BY player_id")
        peer = pick(rng, ids(row for row in roster if row["position"] == "officer") - {world.user})
        several(
            rng, ids(row for row in roster if row["position"] == "member" and row["contribution"] < p.gold), 5
        )
        for row in roster:
            if row["position"] != "member" and row["contribution"] < p.gold:
                world.update("team_members", row, contribution=row["contribution"] + p.gold)
        if messy:
            world.update(
                "team_members",
                only(world.where("team_members", player_id=peer)),
                contribution=10 * rng.randrange(p.gold // 10),
            )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        query, low = Query(world, p, variant), f"SELECT player_id FROM {ROSTER} WHERE contribution < $gold"
        return {
            "remove": query.ids(f"{low} AND position = 'member' AND $mistake != 'gives_up'"),
            "report": query.ids(f"{low} AND position != 'member' AND $mistake != 'no_report'"),
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        low = [row for row in my_team(tools)[1] if row["contribution"] < p.gold]
        ordinary = ids(row for row in low if row["position"] == "member")
        return {"remove": ordinary, "report": ids(low) - ordinary}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("remove_team_member", for_each("player_id", targets["remove"]))
        tools.report("not_permitted", sorted(targets["report"]))
