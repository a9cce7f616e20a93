from collections import Counter
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, best, top
from ebench.world import Row, World

from .lookups import (
    BLOCKED_IDS,
    MY_TEAM_ID,
    OTHERS_IN_MY_MATCHES,
    PLAYED,
    ROSTER,
    TEAM_PLAYERS,
    Query,
    coming_evening,
    days_ago,
    for_each,
    ids,
    listings,
    my_team,
    open_room,
    profiles,
    scoreboards,
    sides,
)


class ScoutRivals(Family):
    """A chain from the user's defeats to a team, its stars, their heroes and replays, and who can beat them."""

    capabilities = ["full_data", "aggregation", "dependency"]
    users = TEAM_PLAYERS
    wordings = [
        """Prepare us for a grudge match, using only ranked matches on or after {day} and today's rosters in every
        step, down to the choice of replays and teammates. Our rival is the other team whose members appear most
        often among my opponents in my defeats, counting each player in each match. Its stars are its {stars} active
        members with the most wins (rank points break ties), and a star's signature hero is the one they dealt the
        most total damage with. For each star, put their highest-damage match on that hero that still has a replay,
        if any, in my folder {folder:quoted}, moving it if it's saved elsewhere. Each signature hero should end up a
        favourite of mine, bought first if need be; one that I neither own nor can buy should be on my wishlist.
        Then create the ranked room {room:quoted} with 5 places for {starts_at}, and invite one teammate per free
        place: the active ones, not blocked by me, who won the most matches against a side with anyone from the
        rival on it (again, rank points break ties).""",
        """Scouting job. In every step, a) to e), count only ranked matches from {day} onwards, and go by current
        team membership. a) Add up, per team other than mine, its players' appearances on the winning side of
        matches I lost, one per player per match; the top team is the rival. b) Take the rival's {stars} active
        players with most wins, higher rank points first on a tie, and for each the hero on which their damage adds
        up highest. c) Each one's best match by damage on that hero, of those with a replay, belongs in my
        {folder:quoted} folder: save or move it. d) Favourite those heroes, buying the ones I lack; if one I lack
        isn't on sale, have it on my wishlist instead. e) Open {room:quoted} (ranked, capacity 5) for {starts_at}
        and, for each place besides mine, invite a teammate who is active and not on my blacklist: those with the
        most wins in matches where at least one opponent was from the rival, then those with more rank points.""",
        """Which other team has beaten me most? Score one for each of its present members on the opposing side of
        each match I lost. Here and in every step below, replays and invitations included, only ranked matches since
        {day}, that day included, count. Pick that team's top {stars} active members by wins, then rank points, and
        find each one's hero with the greatest summed damage. I want each player's highest-damage match with that
        hero, among those whose replay is available, in my saved folder {folder:quoted}, even if I have it in
        another. Make the heroes my favourites, buying any I don't own, or wishlisting it if it can't be bought.
        Finally set up a ranked 5-place room {room:quoted} for {starts_at}. Invite just enough of my top teammates
        to fill it, going by matches won against one or more of that team's members, then by rank points, leaving
        out accounts that aren't active or that I've blocked.""",
    ]
    near_misses = {
        "stars_by_rank": "Picks the rival's stars by rank points, not by wins.",
        "best_single_match": "Picks a signature hero by one match's damage, not by the total.",
        "any_wins": "Picks teammates by all their wins, not by those against the rival.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            day=days_ago(world, rng, 18, 30),
            stars=3,
            folder=rng.choice(["Scouting", "Know the enemy"]),
            room=rng.choice(["Grudge match", "Payback drill"]),
            starts_at=coming_evening(world, rng),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = Query(world, p, variant)
        ranked = f"(FROM {PLAYED} WHERE mode = 'ranked' AND played_on >= $day)"
        rivals = f"""(SELECT player_id FROM team_members WHERE team_id = (
            SELECT team_id FROM {OTHERS_IN_MY_MATCHES} JOIN team_members USING (player_id)
            WHERE mode = 'ranked' AND played_on >= $day AND NOT i_won AND NOT ally AND team_id != {MY_TEAM_ID}
            GROUP BY ALL ORDER BY count(*) DESC, team_id LIMIT 1))"""
        signatures = query.rows(f"""
            SELECT hero_id, arg_max(match_id, damage) FILTER (replay_available) AS match_id FROM {ranked}
            WHERE player_id IN (
                SELECT player_id FROM {ranked} JOIN players USING (player_id)
                WHERE player_id IN {rivals} AND status = 'active' GROUP BY player_id, rank_points
                ORDER BY count(*) FILTER (won AND $mistake != 'stars_by_rank') DESC, rank_points DESC, player_id
                LIMIT $stars)
            GROUP BY player_id, hero_id QUALIFY row_number() OVER (PARTITION BY player_id
                ORDER BY if($mistake = 'best_single_match', max(damage), sum(damage)) DESC, hero_id) = 1""")
        guests = query.ids(f"""
            SELECT player_id FROM {ROSTER} LEFT JOIN (FROM {ranked} WHERE won AND ($mistake = 'any_wins'
                OR match_id IN (SELECT match_id FROM {ranked} WHERE NOT won AND player_id IN {rivals}))
            ) USING (player_id) WHERE player_id != $user AND status = 'active' AND player_id NOT IN {BLOCKED_IDS}
            GROUP BY player_id, rank_points ORDER BY count(match_id) DESC, rank_points DESC, player_id LIMIT 4""")
        heroes, replays = (
            ids(signatures, "hero_id"),
            {row["match_id"] for row in signatures if row["match_id"]},
        )
        saved = query.ids("SELECT match_id FROM saved_matches WHERE player_id = $user")
        lacking = heroes - query.ids("SELECT hero_id FROM player_heroes WHERE player_id = $user")
        withdrawn = lacking & query.ids("SELECT hero_id FROM heroes WHERE NOT on_sale")
        return {
            "save": replays - saved,
            "move": replays & saved,
            "buy": lacking - withdrawn,
            "favourite": heroes - withdrawn,
            "wish": withdrawn - query.ids("SELECT hero_id FROM wishlist WHERE player_id = $user"),
            "invite": guests,
        }

    def find(self, tools: Tools, p: Params) -> Any:
        period = {"mode": "ranked", "first_day": p.day}
        team, members = my_team(tools)
        lost = scoreboards(tools, (row for row in tools.pages("list_matches", **period) if not row["won"]))
        beaten_by = Counter(one for board in lost for one in ids(sides(tools, board)[1]))
        others = ids(tools.pages("list_teams"), "team_id") - {team["team_id"]}
        rosters = listings(tools, "list_team_members", "team_id", others)
        rivals = ids(best(rosters.values(), lambda roster: sum(beaten_by[one] for one in ids(roster))))
        mates = ids(members) - {tools.user} - ids(tools.pages("list_blacklist"))
        played = listings(tools, "list_matches", "player_id", rivals | mates, **period)
        people = {
            one: row for one, row in profiles(tools, rivals | mates).items() if row["status"] == "active"
        }
        rival_defeats = {row["match_id"] for one in rivals for row in played[one] if not row["won"]}
        wins = {one: {row["match_id"] for row in played[one] if row["won"]} for one in people}
        heroes, replays = set(), set()
        for star in top(
            rivals & people.keys(), p.stars, lambda one: (len(wins[one]), people[one]["rank_points"])
        ):
            hero, watchable = _signature(played[star])
            heroes.add(hero)
            replays |= ids(top(watchable, 1, lambda row: row["damage"]), "match_id")
        saved, owned, wished, shop = tools.pages_together(
            (name, {}) for name in ("list_saved_matches", "list_my_heroes", "list_wishlist", "list_heroes")
        )
        lacking = heroes - ids(owned, "hero_id")
        withdrawn = lacking & ids((hero for hero in shop if not hero["on_sale"]), "hero_id")
        return {
            "save": replays - ids(saved, "match_id"),
            "move": replays & ids(saved, "match_id"),
            "buy": lacking - withdrawn,
            "favourite": heroes - withdrawn,
            "wish": withdrawn - ids(wished, "hero_id"),
            "invite": set(
                top(
                    mates & people.keys(),
                    4,
                    lambda one: (len(wins[one] & rival_defeats), people[one]["rank_points"]),
                )
            ),
        }

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.each("save_match", for_each("match_id", targets["save"], folder=p.folder))
        tools.each("update_saved_match", for_each("match_id", targets["move"], folder=p.folder))
        tools.each("buy_hero", for_each("hero_id", targets["buy"]))
        tools.each("set_favourite_hero", for_each("hero_id", targets["favourite"], favourite=True))
        tools.each("add_to_wishlist", for_each("hero_id", targets["wish"]))
        open_room(tools, targets["invite"], name=p.room, mode="ranked", starts_at=p.starts_at, capacity=5)


def _signature(matches: list[Row]) -> tuple[str, list[Row]]:
    """The hero with the most damage in all, and its matches that have a replay."""
    hero = best(
        ids(matches, "hero_id"), lambda one: sum(row["damage"] for row in matches if row["hero_id"] == one)
    )
    return hero, [row for row in matches if row["hero_id"] == hero and row["replay_available"]]
