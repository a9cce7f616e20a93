from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit, best, top
from ebench.world import Row, World

from .lookups import (
    CAPTAINS,
    CLAIMABLE,
    MY_TEAM_ID,
    PLAYED,
    ROSTER,
    Query,
    active,
    claimable,
    days_ago,
    for_each,
    ids,
    listings,
    my_team,
    scoreboards,
)

OFFICER_SEATS = 4


class SettleAccounts(Family):
    """Each share depends on a donation and on everyone else's record, and the shares decide who is an officer."""

    capabilities = ["full_data", "aggregation", "dependency", "cascade"]
    users = CAPTAINS
    wordings = [
        """Settle my team's accounts, in this order. Remove everyone whose account is banned or closed, officers
        too. Claim every reward in my mail that can still be claimed, and donate the gold from those. Then share
        out what the treasury holds above {reserve} gold among the others still in the team, in proportion to
        their ranked wins on or after {day}, rounding each share down to whole gold. Anyone who left a ranked match
        early in that time gets nothing, and their wins aren't counted. Demote the officers who got nothing, then
        fill all free officer seats with the best paid ordinary members. Last, replace the notice with just the
        nickname of the best paid player of all. Between equal shares, the higher contribution comes first.""",
        """It's payday for my team. First kick all accounts that aren't active, whatever their position. Collect
        my unclaimed, unexpired mail rewards and put that gold in the treasury. The pot is then the treasury less
        {reserve} gold. It goes to my remaining teammates (not me) who have not left any ranked match early from
        {day} onwards: each gets the pot times their ranked wins from that day onwards, divided by the sum of
        those players' wins, rounded down to whole gold. Unpaid officers become members. After that, promote
        ordinary members, biggest payment first, until no officer seat is free, and make the notice the nickname,
        alone, of whoever was paid most. Higher contribution breaks ties in pay.""",
        """Close the team's books for me. 1) Drop banned and closed accounts from the roster, officers included.
        2) Claim all my claimable mail and donate exactly the gold it brings. 3) Keeping {reserve} gold back, split
        the rest of the treasury by ranked wins since {day}, that day included, each share rounded down to whole
        gold. The split is only among those left on the roster, without me and without anyone who left early in a
        ranked match in that period. 4) Officers with no share go back to member. 5) Every officer seat that is
        then free goes to the ordinary members with the largest shares. 6) The notice becomes the top earner's
        nickname and nothing else. Break ties in 5 and 6 by higher contribution.""",
    ]
    near_misses = {
        "pot_before_donation": "Works out the pot before the donation has raised the treasury.",
        "leavers_paid": "Pays players who left a match early.",
        "own_wins_counted": "Counts the user's wins in the total that divides the pot.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(day=days_ago(world, rng, 8, 14), reserve=rng.randrange(9000, 19_000, 500))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = Query(world, p, variant)
        gift = query.rows(f"SELECT coalesce(sum(gold), 0)::INT AS gold FROM {CLAIMABLE}")[0]["gold"]
        paid = query.rows(
            f"""SELECT player_id, nickname, position, contribution,
                       ((SELECT treasury FROM teams WHERE team_id = {MY_TEAM_ID}) + $gift - $reserve)
                       * wins // (sum(wins) OVER ())::INT AS share
                FROM {ROSTER} JOIN (
                    SELECT player_id, count(*) FILTER (won) AS wins, bool_or(left_early) AS leaver FROM {PLAYED}
                    WHERE mode = 'ranked' AND played_on >= $day GROUP BY ALL
                ) USING (player_id)
                WHERE status = 'active' AND wins > 0 AND (NOT leaver OR $mistake = 'leavers_paid')
                  AND (player_id != $user OR $mistake = 'own_wins_counted')
                QUALIFY player_id != $user ORDER BY share DESC, contribution DESC, player_id""",
            gift=0 if variant == "pot_before_donation" else gift,
        )
        if not paid:
            raise Unfit("nobody is paid")
        officers = query.ids(
            f"SELECT player_id FROM {ROSTER} WHERE position = 'officer' AND status = 'active'"
        )
        seats = OFFICER_SEATS - len(officers & ids(paid))
        return {
            "remove": query.ids(f"SELECT player_id FROM {ROSTER} WHERE status != 'active'"),
            "claim": query.ids(f"SELECT mail_id FROM {CLAIMABLE}"),
            "donate": gift,
            "pay": {row["player_id"]: row["share"] for row in paid},
            "demote": officers - ids(paid),
            "promote": ids([row for row in paid if row["position"] == "member"][:seats]),
            "notice": paid[0]["nickname"],
        }

    def find(self, tools: Tools, p: Params) -> Any:
        team, members = my_team(tools)
        staying = active(tools, ids(members) - {tools.user})
        rewards = claimable(tools, tools.pages("list_mail"))
        gift = sum(row["gold"] for row in rewards)
        played = listings(tools, "list_matches", "player_id", staying, mode="ranked", first_day=p.day)
        boards = scoreboards(tools, (match for matches in played.values() for match in matches))
        leavers = ids(line for board in boards for line in board["players"] if line["left_early"])
        wins = {player: sum(match["won"] for match in played[player]) for player in staying - leavers}
        pot = team["treasury"] + gift - p.reserve
        shares = {player: pot * count // sum(wins.values()) for player, count in wins.items() if count}
        paid = [row for row in members if row["player_id"] in shares]
        officers = ids(row for row in members if row["position"] == "officer") & staying

        def standing(member: Row) -> tuple[int, int]:
            return shares[member["player_id"]], member["contribution"]

        ordinary = [row for row in paid if row["position"] == "member"]
        return {
            "remove": ids(members) - staying - {tools.user},
            "claim": ids(rewards, "mail_id"),
            "donate": gift,
            "pay": shares,
            "demote": officers - ids(paid),
            "promote": ids(top(ordinary, OFFICER_SEATS - len(officers & ids(paid)), standing)),
            "notice": best(paid, standing)["nickname"],
        }

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.each("remove_team_member", for_each("player_id", targets["remove"]))
        tools.each("claim_mail", for_each("mail_id", targets["claim"]))
        tools.call("donate_to_team", gold=targets["donate"])
        tools.each(
            "pay_team_bonus",
            [{"player_id": one, "gold": gold} for one, gold in sorted(targets["pay"].items())],
        )
        tools.each("set_team_position", for_each("player_id", targets["demote"], position="member"))
        tools.each("set_team_position", for_each("player_id", targets["promote"], position="officer"))
        tools.call("update_team", notice=targets["notice"])
