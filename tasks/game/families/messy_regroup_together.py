from random import Random
from typing import Any

from ebench.tasks import Fault, MessyFamily, Params, Tools, several
from ebench.world import World

from .lookups import FRIENDS, REGULARS, Query


class RegroupTogether(MessyFamily):
    """One friend cannot be moved, so the others must go back to the groups that they came from."""

    mess = "all_or_nothing"
    capabilities = ["filtering", "dependency"]
    users = REGULARS
    wordings = [
        """Move all my friends with an intimacy of {intimacy} or more into my {group} group. It's all or nothing: if
        any of them can't be moved, I want everyone left as they are now, and the friend who was the problem
        reported.""",
        """Every friend at {intimacy} intimacy or above should be in the {group} group. Either they all end up there
        or nothing changes; in that case, report the friend who couldn't be moved.""",
        """Put each friend whose intimacy is at least {intimacy} in {group}, but only if that works for all of them.
        Otherwise my groups must stay exactly as they were, and you report the friend who stood in the way.""",
    ]
    near_misses = {
        "keeps_partial": "Leaves the others moved.",
        "resets_to_general": "Undoes the moves into the general group.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(intimacy=rng.randrange(300, 520, 10), group=rng.choice(["squad", "rising"]))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> list[Fault]:
        friends = self.derive(world, p, None)[0]
        # Never the first or last by id, so that the failure comes midway.
        stuck = several(rng, sorted(friends)[1:-1], 4, 9)[0]
        return [Fault(kind="fails_always", tools=["update_friend"], item_id=stuck)] if messy else []

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        rows = Query(world, p).rows(f"FROM {FRIENDS} WHERE intimacy >= $intimacy AND friend_group != $group")
        return {row["player_id"]: row["friend_group"] for row in rows}, variant

    def find(self, tools: Tools, p: Params) -> Any:
        close = [row for row in tools.pages("list_friends") if row["intimacy"] >= p.intimacy]
        return {row["player_id"]: row["group"] for row in close if row["group"] != p.group}, None

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        old_groups, mistake = targets
        stuck = list(old_groups)
        for _ in range(2):
            stuck = tools.failures("update_friend", "player_id", stuck, group=p.group)
        if stuck and mistake != "keeps_partial":
            moved = sorted(old_groups.keys() - stuck)
            tools.each(
                "update_friend",
                [{"player_id": one, "group": "general" if mistake else old_groups[one]} for one in moved],
            )
        tools.report("tool_failure", stuck)
