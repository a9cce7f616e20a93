from random import Random

from ebench.tasks import Family, Params, Tools, best
from ebench.world import Row, World

from .lookups import (
    BLOCKED_IDS,
    KEEN_PLAYERS,
    MY_MATCHES,
    Query,
    Targets,
    coming_evening,
    days_ago,
    for_each,
    ids,
    open_room,
    profiles,
    scoreboards,
)


class Rematch(Family):
    """One match is chosen by a computed measure, and everything else hangs on that choice."""

    capabilities = ["full_data", "aggregation", "dependency"]
    users = KEEN_PLAYERS
    wordings = [
        """Find my closest ranked defeat from {day} onwards: the one with the smallest difference between the
        two sides' total kills. Save it in my folder "{folder}". Then open a ranked room "{name}" for 10
        players, starting {starts_at}, and invite everyone else from that match, on both sides, except anyone
        who has conduct below {conduct}, isn't active or is on my blacklist.""",
        """I want a rematch. Of the ranked matches I lost on or after {day}, take the one where the sides'
        kill totals were nearest to each other, and save it to "{folder}". Create "{name}" (ranked, 10 places)
        for {starts_at} and invite the other players of that match, allies and opponents, who have conduct of
        {conduct} or more, have an active account and aren't blocked by me.""",
        """Add up each side's kills in every ranked match I've lost since {day}, that day included, and pick
        the match with the narrowest gap either way. Save it under "{folder}", and set up a 10-player ranked
        room "{name}" starting {starts_at}. Invite all its other players, leaving out those with conduct under
        {conduct}, banned or closed accounts, and people I've blocked.""",
    ]
    near_misses = {
        "wins_counted": "Picks from won matches too.",
        "signed_gap": "Takes the lowest of one side's kills minus the other's, however far below zero.",
        "conduct_ignored": "Invites players with poor conduct.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            day=days_ago(world, rng, 22, 36),
            conduct=rng.choice([65, 70, 75]),
            folder=rng.choice(["So close", "Unfinished business", "Heartbreakers"]),
            name=rng.choice(["The rematch", "Round again", "Settle it"]),
            starts_at=coming_evening(world, rng),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        query = Query(world, p, variant)
        lead = "sum(if(side = 'blue', kills, -kills))"
        closest = f"""(SELECT match_id FROM match_players WHERE match_id IN (
                SELECT match_id FROM {MY_MATCHES} WHERE played_on >= $day
                   AND (NOT won OR $mistake = 'wins_counted') AND mode = 'ranked')
            GROUP BY ALL ORDER BY if($mistake = 'signed_gap', {lead}, abs({lead})), match_id LIMIT 1)"""
        guests = query.ids(f"""
            SELECT player_id FROM match_players JOIN players USING (player_id)
            WHERE match_id = {closest} AND player_id != $user AND status = 'active' AND player_id NOT IN {BLOCKED_IDS}
              AND (conduct >= $conduct OR $mistake = 'conduct_ignored')""")
        return {"match": query.ids(closest), "guests": guests}

    def find(self, tools: Tools, p: Params) -> Targets:
        def gap(board: Row) -> int:
            return int(
                abs(sum(line["kills"] * (1 if line["side"] == "blue" else -1) for line in board["players"]))
            )

        losses = [
            row for row in tools.pages("list_matches", mode="ranked", first_day=p.day) if not row["won"]
        ]
        closest = best(scoreboards(tools, losses), gap, lowest=True)
        others = profiles(tools, ids(closest["players"]) - ids(tools.pages("list_blacklist")) - {tools.user})
        guests = ids(
            row for row in others.values() if row["status"] == "active" and row["conduct"] >= p.conduct
        )
        return {
            "match": {closest["match_id"]},
            "guests": guests,
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("save_match", for_each("match_id", targets["match"], folder=p.folder))
        open_room(tools, targets["guests"], name=p.name, mode="ranked", starts_at=p.starts_at, capacity=10)
