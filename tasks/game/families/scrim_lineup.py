from operator import itemgetter
from random import Random

from ebench.tasks import Family, Params, Tools, best
from ebench.world import World

from .lookups import (
    BLOCKED_IDS,
    FRIEND_IDS,
    PLAYED,
    ROSTER,
    TEAM_PLAYERS,
    Query,
    coming_evening,
    days_ago,
    ids,
    listings,
    my_team,
    open_room,
    profiles,
)


class ScrimLineup(Family):
    """The best of each group, with a second pool to fall back on for groups that come up empty."""

    capabilities = ["full_data", "filtering", "dependency"]
    users = TEAM_PLAYERS
    wordings = [
        """Open a ranked room "{name}" for {capacity} players, starting {starts_at}. For each main role other
        than my own, invite the member of my team with that main role who has the most rank points. Only
        consider active accounts that I haven't blocked and that have played at least {matches} ranked matches
        from {day} onwards. If my team has nobody like that for a role, invite the highest-ranked such friend
        of mine instead.""",
        """Set up "{name}", a ranked room with {capacity} places, for {starts_at}. I'll cover my own main
        role; invite one player for each of the other main roles. They need an active account and {matches} or
        more ranked matches on or after {day}, and mustn't be on my blacklist. Take the one with most rank
        points from my team, and only where the team has no such player, from my friends.""",
        """I need a line-up for {starts_at}: create the room "{name}" (ranked, capacity {capacity}) and invite
        the best player by rank points for every main role except mine. Teammates come first, and friends are
        used just for roles that no teammate can fill. Rule out banned or closed accounts, anyone I've
        blocked, and anyone with fewer than {matches} ranked matches since {day}, that day included.""",
    ]
    near_misses = {
        "idle_invited": "Invites players with too few recent matches.",
        "no_fallback": "Leaves a role empty when no teammate fits.",
        "one_pool": "Ranks friends and teammates together.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            name=rng.choice(["Scrim squad", "Cup warm-up", "A-team", "League night"]),
            capacity=rng.choice([5, 6, 10]),
            starts_at=coming_evening(world, rng),
            day=days_ago(world, rng, 10, 20),
            matches=rng.randint(3, 6),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> set[str]:
        return Query(world, p, variant).ids(f"""
            SELECT first(player_id ORDER BY teammate OR $mistake = 'one_pool' DESC, rank_points DESC, player_id)
            FROM (SELECT *, player_id IN (SELECT player_id FROM {ROSTER}) AS teammate FROM players)
            WHERE (teammate OR player_id IN {FRIEND_IDS} AND $mistake != 'no_fallback')
              AND status = 'active' AND player_id NOT IN {BLOCKED_IDS}
              AND main_role != (SELECT main_role FROM players WHERE player_id = $user)
              AND ($mistake = 'idle_invited' OR player_id IN (
                  SELECT player_id FROM {PLAYED} WHERE mode = 'ranked' AND played_on >= $day
                  GROUP BY ALL HAVING count(*) >= $matches))
            GROUP BY main_role""")

    def find(self, tools: Tools, p: Params) -> set[str]:
        teammates, blocked = ids(my_team(tools)[1]), ids(tools.pages("list_blacklist"))
        lineup = {tools.call("get_player")["main_role"]: tools.user}
        for pool in (teammates - blocked - {tools.user}, ids(tools.pages("list_friends")) - teammates):
            people = [
                row
                for row in profiles(tools, pool).values()
                if row["status"] == "active" and row["main_role"] not in lineup
            ]
            played = listings(tools, "list_matches", "player_id", ids(people), mode="ranked", first_day=p.day)
            ready = [row for row in people if len(played[row["player_id"]]) >= p.matches]
            for role in ids(ready, "main_role"):
                lineup[role] = best(
                    (row for row in ready if row["main_role"] == role), itemgetter("rank_points")
                )["player_id"]
        return set(lineup.values()) - {tools.user}

    def act(self, tools: Tools, p: Params, targets: set[str]) -> None:
        open_room(tools, targets, name=p.name, mode="ranked", starts_at=p.starts_at, capacity=p.capacity)
