from collections import Counter
from operator import itemgetter
from random import Random

from ebench.tasks import Family, Params, Tools, top
from ebench.world import World

from .lookups import (
    APPLICANTS,
    ROSTER,
    TEAM_LEADERS,
    Query,
    Targets,
    applicants,
    days_ago,
    for_each,
    ids,
    my_team,
    profiles,
)


class FillRoles(Family):
    """A shortfall per group sets how many to take from each group's own ranking."""

    capabilities = ["full_data", "aggregation", "dependency", "cascade"]
    users = TEAM_LEADERS
    wordings = [
        """I want at least {count} players of every main role in my team, counting everyone in it with an
        active account, me included. For each role that is short, accept pending applicants with that main
        role, highest rank points first, until it has enough or they run out; only take active accounts with
        conduct of {conduct} or more. Then reject the applications still pending that were made before {day},
        and leave the newer ones.""",
        """Count the active accounts in our team, mine too, by main role. Top up any role with fewer than
        {count} to that number, as far as the pending applications allow, choosing the applicants of that role
        with the most rank points among those who are active and have at least {conduct} conduct. Of the
        applications you don't accept, reject just those from before {day}.""",
        """Our team should have {count} or more of each main role; banned and closed accounts don't count, but
        I do. Fill the gaps, and no more than the gaps, from pending applicants of the missing role, best rank
        points first, ignoring any who aren't active or have conduct below {conduct}. If a role can't be
        filled, so be it. Afterwards turn down every application dated before {day} that is still pending.""",
    ]
    near_misses = {
        "inactive_counted": "Counts banned and closed members towards their role.",
        "conduct_ignored": "Accepts applicants with poor conduct.",
        "newer_rejected": "Rejects the newer applications too.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            count=rng.randint(3, 4), conduct=rng.randrange(65, 90, 5), day=days_ago(world, rng, 8, 16)
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        query = Query(world, p, variant)
        accept = query.ids(f"""
            SELECT application_id FROM {APPLICANTS} LEFT JOIN (
                SELECT main_role, count(*) AS held FROM {ROSTER}
                WHERE status = 'active' OR $mistake = 'inactive_counted' GROUP BY ALL
            ) USING (main_role)
            WHERE status = 'active' AND (conduct >= $conduct OR $mistake = 'conduct_ignored')
            QUALIFY row_number() OVER (PARTITION BY main_role ORDER BY rank_points DESC, player_id)
                <= $count - coalesce(held, 0)""")
        old = query.ids(
            f"SELECT application_id FROM {APPLICANTS} WHERE applied_at < $day OR $mistake = 'newer_rejected'"
        )
        return {"accept": accept, "reject": old - accept}

    def find(self, tools: Tools, p: Params) -> Targets:
        members = profiles(tools, ids(my_team(tools)[1])).values()
        held = Counter(row["main_role"] for row in members if row["status"] == "active")
        pending = applicants(tools)
        eligible = [row for row in pending if row["status"] == "active" and row["conduct"] >= p.conduct]
        accept: set[str] = set()
        for role in ids(eligible, "main_role"):
            rivals = [row for row in eligible if row["main_role"] == role]
            accept |= ids(top(rivals, p.count - held[role], itemgetter("rank_points")), "application_id")
        return {
            "accept": accept,
            "reject": {row["application_id"] for row in pending if row["applied_at"] < str(p.day)} - accept,
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("decide_application", for_each("application_id", targets["accept"], accept=True))
        tools.each("decide_application", for_each("application_id", targets["reject"], accept=False))
