from random import Random
from statistics import fmean

from ebench.tasks import Family, Params, Tools, best, pick
from ebench.world import World

from .lookups import (
    APPLICANTS,
    CAPTAINS,
    MY_TEAM_ID,
    PLAYED,
    ROSTER,
    Query,
    Targets,
    applicants,
    days_ago,
    for_each,
    ids,
    listings,
    my_team,
    open_to,
)


class HandOver(Family):
    """Four steps, each of which gives up a right that the one before needs."""

    capabilities = ["full_data", "aggregation", "dependency", "cascade"]
    users = CAPTAINS
    wordings = [
        """I'm moving on from my team. While I'm still captain, reject the pending applications from players
        with fewer than {points} rank points. Then hand the captaincy to the officer who has won the most
        ranked matches from {day} onwards, and leave. Finally apply to the other team with the highest average
        contribution per member, out of those that are recruiting, have a free place and ask for no more rank
        points than I have.""",
        """Help me step down. First turn down every pending applicant under {points} rank points. Next make
        our officer with the most ranked wins on or after {day} the captain, and take me out of the team. Then
        send one application for me: among the other teams I'm able to apply to, pick the one whose members
        have contributed the most on average.""",
        """Before I quit my team, reject all pending applications except those from players with {points} rank
        points or more, and pass the captaincy to whichever officer has most ranked wins since {day}, that day
        included. Once I'm out, apply to a different team: the one with the best mean contribution per member
        that will take my application.""",
    ]
    near_misses = {
        "any_member": "Picks the successor from all members, not from the officers.",
        "most_played": "Picks the officer with the most matches, not the most wins.",
        "at_limit_rejected": "Rejects applicants with just enough rank points.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        points = pick(
            rng, world.column(f"SELECT rank_points FROM {APPLICANTS} WHERE rank_points BETWEEN 1200 AND 2000")
        )
        return Params(points=points, day=days_ago(world, rng, 10, 55))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        query = Query(world, p, variant)
        return {
            "reject": query.ids(f"""SELECT application_id FROM {APPLICANTS}
                                    WHERE rank_points < $points + ($mistake = 'at_limit_rejected')::INT"""),
            "captain": query.ids(f"""
                SELECT player_id FROM {ROSTER} JOIN {PLAYED} USING (player_id)
                WHERE (position = 'officer' OR position = 'member' AND $mistake = 'any_member')
                  AND mode = 'ranked' AND played_on >= $day AND (won OR $mistake = 'most_played')
                GROUP BY ALL ORDER BY count(*) DESC, player_id LIMIT 1"""),
            "team": query.ids(f"""
                SELECT team_id FROM teams JOIN team_members USING (team_id)
                WHERE team_id != {MY_TEAM_ID} AND recruiting AND member_count < capacity
                  AND min_rank_points <= (SELECT rank_points FROM players WHERE player_id = $user)
                GROUP BY ALL ORDER BY avg(contribution) DESC, team_id LIMIT 1"""),
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        team, members = my_team(tools)
        officers = ids(row for row in members if row["position"] == "officer")
        played = listings(tools, "list_matches", "player_id", officers, mode="ranked", first_day=p.day)
        others = open_to(tools, tools.pages("list_teams")) - {team["team_id"]}
        rosters = listings(tools, "list_team_members", "team_id", others)
        return {
            "reject": {row["application_id"] for row in applicants(tools) if row["rank_points"] < p.points},
            "captain": {best(played, lambda officer: sum(row["won"] for row in played[officer]))},
            "team": {best(rosters, lambda other: fmean(row["contribution"] for row in rosters[other]))},
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("decide_application", for_each("application_id", targets["reject"], accept=False))
        tools.each("set_team_position", for_each("player_id", targets["captain"], position="captain"))
        tools.call("leave_team")
        tools.each("apply_to_team", for_each("team_id", targets["team"]))
