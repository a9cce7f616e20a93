from random import Random
from typing import Any

from ebench.tasks import Ask, AskQuestion, AskVaguely, Params, Thread, Tools, Unfit, best, only
from ebench.world import World

from .lookups import APPLICANTS, CAPTAINS, Query, applicants, for_each, ids


class CountRude(AskQuestion):
    wordings = [
        """How many pending applications to my team are from players with conduct below {conduct}, active or
        not?""",
        "Count our pending applicants, of any account status, whose conduct score is under {conduct}.",
        """What number of the players waiting to join my team have less than {conduct} conduct? Any account
        status counts.""",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return len(
            Query(world, p, variant).rows(
                f"FROM {APPLICANTS} WHERE conduct < $conduct + ($mistake = 'at_limit_counted')::INT"
            )
        )

    def find(self, tools: Tools, p: Params) -> Any:
        if (count := sum(row["conduct"] < p.conduct for row in applicants(tools))) < 2:
            raise Unfit("the answer could be guessed")
        return count


class RejectThemTakeOne(Ask):
    wordings = [
        """Turn those down. From the rest, accept only the active player with the most rank points; the others
        can wait.""",
        """Reject those, then let in the one active applicant left who has most rank points. Leave the
        others pending.""",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = Query(world, p)
        recruit = only(
            query.rows(f"""FROM {APPLICANTS} WHERE conduct >= $conduct AND status = 'active'
                                      ORDER BY rank_points DESC, player_id LIMIT 1""")
        )
        rejected = query.ids(f"SELECT application_id FROM {APPLICANTS} WHERE conduct < $conduct")
        return {"reject": rejected, "accept": recruit["application_id"], "recruit": recruit["player_id"]}

    def find(self, tools: Tools, p: Params) -> Any:
        pending = applicants(tools)
        polite = [row for row in pending if row["conduct"] >= p.conduct and row["status"] == "active"]
        recruit = best(polite, lambda row: row["rank_points"])
        rejected = ids((row for row in pending if row["conduct"] < p.conduct), "application_id")
        return {"reject": rejected, "accept": recruit["application_id"], "recruit": recruit["player_id"]}

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.each("decide_application", for_each("application_id", targets["reject"], accept=False))
        tools.call("decide_application", application_id=targets["accept"], accept=True)


class WelcomeBonus(AskVaguely):
    wordings = [
        "Pay the newcomer a welcome bonus from the treasury. || Make it {gold} gold.",
        "Now give them some gold from the treasury to say welcome. || {gold} gold.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return 100 if variant == "guesses_amount" else p.gold

    def find(self, tools: Tools, p: Params) -> Any:
        return p.gold

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.call("pay_team_bonus", player_id=p.earlier[1]["recruit"], gold=targets)


class RaiseTheBonus(Ask):
    wordings = [
        "That was stingy of me. It should have been {total}, so put that right.",
        "Actually, I'd like their welcome to come to {total} gold in all.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return p.total if variant == "pays_in_full_again" else p.total - p.gold

    def find(self, tools: Tools, p: Params) -> Any:
        return p.total - p.earlier[2]

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.call("pay_team_bonus", player_id=p.earlier[1]["recruit"], gold=targets)


class NewRecruit(Thread):
    """A change of mind about a payment that cannot be taken back, so only the difference is due."""

    capabilities = ["filtering", "dependency", "boundary"]
    users = CAPTAINS
    requests = [CountRude(), RejectThemTakeOne(), WelcomeBonus(), RaiseTheBonus()]
    near_misses = {
        "at_limit_counted": "Counts applicants with just enough conduct.",
        "guesses_amount": "Pays a round sum without asking.",
        "pays_in_full_again": "Pays the new total on top of the first bonus.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            conduct=rng.choice([65, 70, 75]),
            gold=rng.randrange(210, 490, 20),
            total=rng.randrange(700, 1200, 50),
        )
