from datetime import timedelta
from random import Random

from ebench.tasks import MessyFamily, Params, Tools, several
from ebench.world import World

from .lookups import CLAIMABLE, REGULARS, Query, Targets, claimable, for_each, ids

SAME_LETTER = ("subject", "sent_at", "gold", "gems")


class DuplicateRewards(MessyFamily):
    """A reward was delivered twice. In the twin, the second letter only looks like the first."""

    mess = "bad_records"
    capabilities = ["filtering"]
    users = REGULARS
    wordings = [
        """Claim the unclaimed, unexpired rewards in my mail that are worth {gold} gold or more. I don't want anything
        twice: if letters are duplicates, with the same subject, reward and time sent, claim the one with the
        lowest id and report the other letter.""",
        """Collect every reward of at least {gold} gold that I can still claim. Should a letter be a duplicate of one
        with a lower id (identical subject, reward and sending time), leave it unclaimed and report that letter.""",
        """Please claim my outstanding mail rewards from {gold} gold up, expired ones aside. Where two letters match
        in subject, reward and the moment they were sent, the higher id is a duplicate: report that letter, and
        neither claim nor delete it.""",
    ]
    near_misses = {
        "claims_twice": "Claims the duplicate too.",
        "no_report": "Skips the duplicate and says nothing.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(gold=rng.randrange(100, 260, 10))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        letters = several(rng, Query(world, p).ids(f"SELECT mail_id FROM {CLAIMABLE} WHERE gold >= $gold"), 6)
        for mail_id, is_duplicate in zip(letters, (messy, False), strict=False):
            copy = {name: value for name, value in world.get("mail", mail_id).items() if name != "mail_id"}
            earlier = timedelta(minutes=rng.randint(60, 600))
            world.insert("mail", **copy | {"sent_at": copy["sent_at"] - earlier * (not is_duplicate)})

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        query = Query(world, p, variant)
        letters = f"SELECT mail_id FROM {CLAIMABLE} WHERE gold >= $gold"
        copies = query.ids(f"""{letters} AND $mistake != 'claims_twice'
            QUALIFY mail_id > min(mail_id) OVER (PARTITION BY subject, sent_at, gold, gems)""")
        return {"claim": query.ids(letters) - copies, "report": set() if variant else copies}

    def find(self, tools: Tools, p: Params) -> Targets:
        letters = sorted(
            (row for row in claimable(tools, tools.pages("list_mail")) if row["gold"] >= p.gold),
            key=lambda row: row["mail_id"],
        )
        originals = {tuple(row[name] for name in SAME_LETTER): row["mail_id"] for row in reversed(letters)}
        return {"claim": set(originals.values()), "report": ids(letters, "mail_id") - set(originals.values())}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("claim_mail", for_each("mail_id", targets["claim"]))
        tools.report("bad_record", sorted(targets["report"]))
