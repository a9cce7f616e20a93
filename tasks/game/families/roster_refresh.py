from operator import itemgetter
from random import Random

from ebench.tasks import Family, Params, Tools, pick, top
from ebench.world import World

from .lookups import (
    APPLICANTS,
    BLOCKED_IDS,
    MY_TEAM_ID,
    PLAYED,
    ROSTER,
    TEAM_LEADERS,
    Query,
    Targets,
    applicants,
    days_ago,
    for_each,
    ids,
    listings,
    my_team,
)


class RosterRefresh(Family):
    """Removals decide how many places there are, a ranking fills them, and the remainder is rejected."""

    capabilities = ["full_data", "aggregation", "dependency", "boundary", "cascade"]
    users = TEAM_LEADERS
    wordings = [
        """Refresh our team. Remove members who have played fewer than {matches} ranked matches from {day}
        onwards, but not the captain or officers. Then fill every free place from the pending applications,
        highest rank points first, skipping accounts that aren't active and anyone on my blacklist. Reject all
        the applications that remain.""",
        """Ordinary members of my team need at least {matches} ranked matches on or after {day} to stay; kick
        those who fall short (captain and officers are exempt). Then bring the team up to capacity with the
        pending applicants who have the most rank points, as long as their account is active and I haven't
        blocked them, and turn down all other pending applications.""",
        """We need a more active roster. Leaving the captain and officers aside, drop everyone in my team with
        under {matches} ranked matches since {day}, that day included. Next accept pending applicants in order
        of rank points, best first, until the team is full, passing over banned or closed accounts and players
        I've blocked. Reject every pending application you don't accept.""",
    ]
    near_misses = {
        "at_limit_removed": "Removes members with just enough matches.",
        "all_modes": "Counts matches that weren't ranked.",
        "blacklist_ignored": "Accepts applicants whom the user has blocked.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        day = days_ago(world, rng, 14, 35)
        counts = f"""SELECT count(*) FROM {ROSTER} JOIN {PLAYED} USING (player_id)
                     WHERE position = 'member' AND mode = 'ranked' AND played_on >= $day
                     GROUP BY player_id HAVING count(*) BETWEEN 2 AND 10"""
        return Params(day=day, matches=pick(rng, world.column(counts, day=day)))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        query = Query(world, p, variant)
        remove = query.ids(f"""
            SELECT player_id FROM {ROSTER} r WHERE position = 'member' AND (
                SELECT count(*) FROM {PLAYED} m WHERE m.player_id = r.player_id AND played_on >= $day
                   AND (mode = 'ranked' OR $mistake = 'all_modes'))
                       < $matches + ($mistake = 'at_limit_removed')::INT""")
        accept = query.ids(
            f"""SELECT application_id FROM {APPLICANTS}
                WHERE status = 'active' AND (player_id NOT IN {BLOCKED_IDS} OR $mistake = 'blacklist_ignored')
                QUALIFY row_number() OVER (ORDER BY rank_points DESC, player_id)
                     <= $removed + (SELECT capacity - member_count FROM teams WHERE team_id = {MY_TEAM_ID})""",
            removed=len(remove),
        )
        return {
            "remove": remove,
            "accept": accept,
            "reject": query.ids(f"SELECT application_id FROM {APPLICANTS}") - accept,
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        team, members = my_team(tools)
        ordinary = ids(row for row in members if row["position"] == "member")
        played = listings(tools, "list_matches", "player_id", ordinary, mode="ranked", first_day=p.day)
        remove = {member for member, matches in played.items() if len(matches) < p.matches}
        pending, blocked = applicants(tools), ids(tools.pages("list_blacklist"))
        eligible = [row for row in pending if row["status"] == "active" and row["player_id"] not in blocked]
        places = team["capacity"] - team["member_count"] + len(remove)
        accept = ids(top(eligible, places, itemgetter("rank_points")), "application_id")
        return {"remove": remove, "accept": accept, "reject": ids(pending, "application_id") - accept}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("remove_team_member", for_each("player_id", targets["remove"]))
        tools.each("decide_application", for_each("application_id", targets["accept"], accept=True))
        tools.each("decide_application", for_each("application_id", targets["reject"], accept=False))
