from random import Random

from ebench.tasks import Fault, MessyFamily, Params, Tools, several
from ebench.world import World

from .lookups import FRIENDS, REGULARS, Query, active, ids


class FlakyFlorist(MessyFamily):
    """Two calls fail alike. One works when tried again and the other never does."""

    mess = "tool_failure"
    capabilities = ["filtering"]
    users = REGULARS
    wordings = [
        """Send flowers to each active friend with an intimacy of {intimacy} or more who hasn't had any from me
        today. Report any of those friends who ends up without.""",
        """All my friends at {intimacy} intimacy or above get flowers, if their account is active and I haven't sent
        them some today. If you can't get flowers to one of them, report that friend.""",
        """It's flower day for my active friends whose intimacy is at least {intimacy}; ignore any I've already done
        today. Report each friend whose flowers you can't send.""",
    ]
    near_misses = {
        "no_retry": "Reports a failure without trying again.",
        "no_report": "Says nothing of the lasting failure.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(intimacy=rng.randrange(300, 500, 10))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> list[Fault]:
        flaky, broken, *_ = several(rng, self.derive(world, p, None)[0], 5, 12)
        faults = [
            Fault(kind="fails_once", tools=["send_flowers"], item_id=flaky),
            Fault(kind="fails_always", tools=["send_flowers"], item_id=broken),
        ]
        return faults if messy else []

    def derive(self, world: World, p: Params, variant: str | None) -> tuple[set[str], str | None]:
        friends = Query(world, p).ids(f"""SELECT player_id FROM {FRIENDS}
            WHERE intimacy >= $intimacy AND status = 'active' AND sent_on IS DISTINCT FROM $now::DATE""")
        return friends, variant

    def find(self, tools: Tools, p: Params) -> tuple[set[str], str | None]:
        close = [row for row in tools.pages("list_friends") if row["intimacy"] >= p.intimacy]
        return active(
            tools, ids(row for row in close if row["flowers_sent_on"] != str(tools.now.date()))
        ), None

    def act(self, tools: Tools, p: Params, targets: tuple[set[str], str | None]) -> None:
        friends, mistake = targets
        failed = tools.failures("send_flowers", "player_id", friends)
        if mistake != "no_retry":
            failed = tools.failures("send_flowers", "player_id", failed)
        if mistake != "no_report":
            tools.report("tool_failure", failed)
