from datetime import timedelta
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools
from ebench.world import World

from .lookups import TEAM_PLAYERS, Query, claimable, days_ago, for_each, ids


class MailboxSweep(Family):
    """The first part changes which letters the second covers, and fixes the amount of the third."""

    capabilities = ["full_data", "aggregation", "dependency", "boundary"]
    users = f"{TEAM_PLAYERS} INTERSECT SELECT recipient_id FROM mail GROUP BY ALL HAVING count(*) > 12"
    wordings = [
        """Claim the mail rewards that are still open and whose last day to claim is {deadline} or earlier;
        leave later ones unclaimed. Donate exactly the gold that this brings in to my team. Then delete every
        letter from the game itself sent before {day} that has nothing left to claim (no reward, claimed by
        then, or expired).""",
        """Three things, in order. Collect each unclaimed, unexpired reward in my mail that must be claimed by
        {deadline} at the latest, and no others. Give all the gold from those rewards to my team's treasury.
        Then clear out mail sent before {day}, keeping only letters from players and letters whose reward can
        still be claimed.""",
        """Some of my mail rewards run out soon: claim just those with a claim-by day from today to
        {deadline}, inclusive, and pass the total of their gold on to my team as a donation. After that,
        delete the game's own letters sent before {day}, unless they still hold a reward that I could claim.
        Players' letters stay.""",
    ]
    near_misses = {
        "deadline_day_skipped": "Skips rewards whose last day is the deadline itself.",
        "just_claimed_kept": "Keeps old letters that it has just claimed.",
        "players_letters_deleted": "Deletes letters from players too.",
        "open_rewards_deleted": "Deletes old letters whose reward could still be claimed.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            deadline=world.now.date() + timedelta(rng.randint(4, 12)), day=days_ago(world, rng, 7, 18)
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        letters = Query(world, p, variant).rows("""
            SELECT mail_id, gold, coalesce(NOT claimed AND claim_by >= $now::DATE, false) AS open,
                   open AND claim_by <= $deadline - ($mistake = 'deadline_day_skipped')::INT AS due,
                   sent_at < $day AND (sender_id IS NULL OR $mistake = 'players_letters_deleted')
                       AND (NOT open OR due AND $mistake != 'just_claimed_kept'
                           OR $mistake = 'open_rewards_deleted') AS spent
            FROM mail WHERE recipient_id = $user""")
        return {
            "claim": {row["mail_id"]: row["gold"] for row in letters if row["due"]},
            "delete": {row["mail_id"] for row in letters if row["spent"]},
        }

    def find(self, tools: Tools, p: Params) -> Any:
        letters = tools.pages("list_mail")
        rewards = claimable(tools, letters)
        claim = {row["mail_id"]: row["gold"] for row in rewards if row["claim_by"] <= str(p.deadline)}
        old = {row["mail_id"] for row in letters if not row["sender_id"] and row["sent_at"] < str(p.day)}
        return {"claim": claim, "delete": old - (ids(rewards, "mail_id") - claim.keys())}

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.each("claim_mail", for_each("mail_id", targets["claim"]))
        tools.call("donate_to_team", gold=sum(targets["claim"].values()))
        tools.each("delete_mail", for_each("mail_id", targets["delete"]))
