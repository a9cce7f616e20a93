from collections import Counter
from random import Random

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import (
    BLOCKED_IDS,
    PLAYED,
    ROSTER,
    TEAM_LEADERS,
    Query,
    Targets,
    coming_evening,
    days_ago,
    ids,
    listings,
    my_team,
    open_room,
    profiles,
)


class SnakeDraft(Family):
    """Every place in a two-key ranking decides a room, so one wrong count shifts all who follow."""

    capabilities = ["full_data", "aggregation", "dependency"]
    users = TEAM_LEADERS
    wordings = [
        """Set up a practice for my team: two casual rooms for 10 players each, "{first}" and "{second}", both
        starting {starts_at}. Rank my teammates (not me) by ranked matches won from {day} onwards, most first,
        with higher rank points breaking ties. Leave out anyone with no such win, an account that isn't active
        or a place on my blacklist. Invite them in a snake: the 1st to "{first}", the 2nd and 3rd to
        "{second}", the 4th and 5th to "{first}", and so on.""",
        """I want even sides for {starts_at}. Create casual rooms "{first}" and "{second}" for then, capacity
        10. Take the other members of my team who are active, not blocked by me and have won a ranked match on
        or after {day}, and order them by their number of such wins, then by rank points, highest first. The
        top player is invited to "{first}"; after that the rooms alternate in pairs, starting with "{second}",
        until everyone has an invitation.""",
        """Run a snake draft of my team into new 10-player casual rooms "{first}" (A) and "{second}" (B), both
        starting {starts_at}, inviting players in the repeating pattern A, B, B, A. Draft order is most ranked
        wins since {day}, that day included, and on equal wins the most rank points. Don't draft me, banned or
        closed accounts, people I've blocked, or anyone without a ranked win in that time.""",
    ]
    near_misses = {
        "alternating": "Deals players to the rooms in turn, not in a snake.",
        "most_played": "Ranks by matches played, not won.",
        "tie_other_way": "Breaks ties in favour of fewer rank points.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        first, second = rng.choice([("Sun", "Moon"), ("Hammers", "Tongs"), ("Salt", "Pepper")])
        return Params(
            first=first, second=second, starts_at=coming_evening(world, rng), day=days_ago(world, rng, 20, 40)
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        drafted = Query(world, p, variant).rows(f"""
            SELECT player_id, row_number() OVER (
                       ORDER BY count(*) FILTER (won OR $mistake = 'most_played') DESC,
                                if($mistake = 'tie_other_way', 1, -1) * rank_points, player_id) AS place,
                   if($mistake = 'alternating', place % 2 = 1, place % 4 < 2) AS in_first
            FROM {ROSTER} JOIN {PLAYED} USING (player_id)
            WHERE player_id != $user AND status = 'active' AND player_id NOT IN {BLOCKED_IDS}
              AND mode = 'ranked' AND played_on >= $day
            GROUP BY player_id, rank_points HAVING bool_or(won)""")
        first = ids(row for row in drafted if row["in_first"])
        return {p.first: first, p.second: ids(drafted) - first}

    def find(self, tools: Tools, p: Params) -> Targets:
        people = profiles(tools, ids(my_team(tools)[1]) - ids(tools.pages("list_blacklist")) - {tools.user})
        here = ids(row for row in people.values() if row["status"] == "active")
        played = listings(tools, "list_matches", "player_id", here, mode="ranked", first_day=p.day)
        wins = Counter(member for member, matches in played.items() for row in matches if row["won"])
        merit = {member: (count, people[member]["rank_points"]) for member, count in wins.items()}
        if len(set(merit.values())) < len(merit):
            raise Unfit("a tie decides the answer")
        order = sorted(merit, key=merit.__getitem__, reverse=True)
        return {p.first: {*order[::4], *order[3::4]}, p.second: {*order[1::4], *order[2::4]}}

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        for name, guests in targets.items():
            open_room(tools, guests, name=name, mode="casual", starts_at=p.starts_at, capacity=10)
