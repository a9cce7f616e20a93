from random import Random

from ebench.tasks import Family, Params, Tools, Unfit, pick
from ebench.world import World

from .lookups import BLOCKED_IDS, FRIEND_IDS, REGULARS, Query, Targets, for_each, ids, listings, open_to


class FindTeam(Family):
    """Weighs two overlaps with every team's roster, then reconciles what is pending with the result."""

    capabilities = ["full_data", "filtering", "aggregation"]
    users = f"{REGULARS} EXCEPT SELECT player_id FROM team_members"
    wordings = [
        """I'm looking for a team. One suits me if it's recruiting, has a free place, asks for no more rank
        points than I have, and my friends in it outnumber the players from my blacklist in it by at least
        {lead}. Withdraw my pending applications to teams that don't suit me, keep the others, and apply to
        every other team that does with the message "{message}".""",
        """Make my pending applications cover exactly the teams that I could apply to today (recruiting, not
        full, minimum rank points met) and in which my friends outnumber the players I've blocked by {lead} or
        more. Leave existing ones that qualify alone, withdraw those that don't, and write "{message}" on the
        new ones.""",
        """Apply, with the message "{message}", to each team that is recruiting, isn't full, has a rank
        minimum I meet, and has a margin of {lead} or more when you take my friends in it minus the people in
        it whom I've blocked, unless I'm already waiting on it. Take back any pending application of mine to a
        team that fails any of those tests.""",
    ]
    near_misses = {
        "blacklist_ignored": "Counts friends without taking off the blocked players.",
        "nothing_withdrawn": "Keeps the applications to teams that don't suit.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        contested = f"""SELECT count(*) FILTER (player_id IN {FRIEND_IDS}) AS friends FROM team_members
                        GROUP BY team_id HAVING friends > 0 AND bool_or(player_id IN {BLOCKED_IDS})"""
        lead = pick(rng, world.column(contested))
        me = world.get("players", world.user)
        return Params(message=f"Level {me['level']} {me['main_role']}, on most evenings", lead=lead)

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        teams = Query(
            world, p, variant
        ).rows(f"""
            SELECT team_id, application_id, recruiting AND member_count < capacity
                       AND min_rank_points <= (SELECT rank_points FROM players WHERE player_id = $user)
                   AND friends - if($mistake = 'blacklist_ignored', 0, foes) >= $lead AS suits
            FROM teams JOIN (
                SELECT team_id, count(*) FILTER (player_id IN {FRIEND_IDS}) AS friends,
                       count(*) FILTER (player_id IN {BLOCKED_IDS}) AS foes FROM team_members GROUP BY team_id
            ) USING (team_id)
            LEFT JOIN (FROM team_applications WHERE player_id = $user AND status = 'pending') USING (team_id)""")
        apply = {row["team_id"] for row in teams if row["suits"] and not row["application_id"]}
        if variant is None and not apply:
            raise Unfit("no new team suits the user")
        unsuited = {row["application_id"] for row in teams if row["application_id"] and not row["suits"]}
        return {"apply": apply, "withdraw": set() if variant == "nothing_withdrawn" else unsuited}

    def find(self, tools: Tools, p: Params) -> Targets:
        names = ("list_teams", "list_friends", "list_blacklist", "list_my_applications")
        teams, friends, blocked, pending = tools.pages_together((name, {}) for name in names)
        rosters = listings(tools, "list_team_members", "team_id", open_to(tools, teams))
        suitable = {
            team
            for team, members in rosters.items()
            if len(ids(members) & ids(friends)) - len(ids(members) & ids(blocked)) >= p.lead
        }
        return {
            "apply": suitable - ids(pending, "team_id"),
            "withdraw": {row["application_id"] for row in pending if row["team_id"] not in suitable},
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("withdraw_application", for_each("application_id", targets["withdraw"]))
        tools.each("apply_to_team", for_each("team_id", targets["apply"], message=p.message))
