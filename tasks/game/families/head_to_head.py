from collections import Counter
from random import Random

from ebench.tasks import Family, Params, Tools, best
from ebench.world import World

from .lookups import (
    FRIENDS,
    OTHERS_IN_MY_MATCHES,
    REGULARS,
    Query,
    Targets,
    days_ago,
    for_each,
    ids,
    scoreboards,
    sides,
)


class HeadToHead(Family):
    """A signed balance per friend selects a group and one leader, whose matches are then gathered again."""

    capabilities = ["full_data", "aggregation", "dependency"]
    users = REGULARS
    wordings = [
        """Work out my head-to-head record with each friend, over matches of any mode from {day} onwards where
        we were on opposite sides. Move every friend who has beaten me more often than I've beaten them to my
        rivals group. For the one with the biggest lead (their wins minus mine), set my remark to "{remark}"
        and save my defeats against them in that period to the folder "{folder}", except any that are already
        saved or have no replay.""",
        """Which friends have a winning record against me in matches on or after {day}, counting all modes but
        only games where they were my opponent? Put them all in the rivals group. Whoever is furthest ahead,
        by wins minus losses against me, gets the remark "{remark}", and each of those matches that I lost to
        them goes in my folder "{folder}", if its replay is available and I haven't saved it before.""",
        """Since {day}, that day included, I've faced several friends on the other side, in all modes. Any
        friend with more wins than losses against me in those matches should be in my rivals group. Then take
        the friend whose wins exceed their losses by the most: make their remark "{remark}", and save to
        "{folder}" the matches from that time in which they beat me, skipping ones I already have saved and
        ones with no replay.""",
    ]
    near_misses = {
        "allies_counted": "Counts matches in which the friend was on the user's side.",
        "level_is_ahead": "Makes rivals of friends with an even record.",
        "my_wins_ignored": "Counts only the user's defeats.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        remark = rng.choice(["my nemesis", "study this one", "owes me a rematch"])
        return Params(
            day=days_ago(world, rng, 25, 45),
            remark=remark,
            folder=rng.choice(["Scouting", "Know your enemy", "Homework"]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        query = Query(world, p, variant)
        faced = f"""(FROM {OTHERS_IN_MY_MATCHES} JOIN {FRIENDS} USING (player_id)
                     WHERE played_on >= $day AND (NOT ally OR $mistake = 'allies_counted'))"""
        ahead = query.rows(f"""
            SELECT player_id, friend_group, sum(if(i_won, -($mistake != 'my_wins_ignored')::INT, 1)) AS margin,
                   list(match_id) FILTER (NOT i_won AND replay_available) AS defeats
            FROM {faced} GROUP BY player_id, friend_group HAVING margin + ($mistake = 'level_is_ahead')::INT > 0
            ORDER BY margin DESC, player_id""")
        saved = query.ids("SELECT match_id FROM saved_matches WHERE player_id = $user")
        return {
            "rivals": ids(row for row in ahead if row["friend_group"] != "rivals"),
            "nemesis": ids(ahead[:1]),
            "save": {match for row in ahead[:1] for match in row["defeats"] or []} - saved,
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        groups = {row["player_id"]: row["group"] for row in tools.pages("list_friends")}
        matches = {row["match_id"]: row for row in tools.pages("list_matches", first_day=p.day)}
        faced = [
            (friend, matches[board["match_id"]])
            for board in scoreboards(tools, matches.values())
            for friend in ids(sides(tools, board)[1]) & groups.keys()
        ]
        lead = Counter(friend for friend, match in faced if not match["won"]) - Counter(
            friend for friend, match in faced if match["won"]
        )
        nemesis = best(lead, lead.__getitem__)
        defeats = [
            match
            for friend, match in faced
            if friend == nemesis and not match["won"] and match["replay_available"]
        ]
        return {
            "rivals": {friend for friend in lead if groups[friend] != "rivals"},
            "nemesis": {nemesis},
            "save": ids(defeats, "match_id") - ids(tools.pages("list_saved_matches"), "match_id"),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("update_friend", for_each("player_id", targets["rivals"], group="rivals"))
        tools.each("update_friend", for_each("player_id", targets["nemesis"], remark=p.remark))
        tools.each("save_match", for_each("match_id", targets["save"], folder=p.folder))
