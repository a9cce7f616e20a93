from itertools import groupby
from operator import itemgetter
from random import Random

from ebench.tasks import Family, Params, Tools, Unfit, best, only, pick
from ebench.world import World

from .lookups import FRIENDS, PLAYED, REGULARS, Query, Targets, days_ago, for_each, ids


class StudyStreak(Family):
    """The longest run in a sequence, for a player whose nickname is part of other players' nicknames."""

    capabilities = ["full_data", "aggregation", "dependency"]
    users = REGULARS
    wordings = [
        """I want to learn from the player called exactly "{nickname}". Find their longest run of consecutive
        ranked wins from {day} onwards; matches in other modes don't count and don't break a run. Save the
        matches of that run to my folder "{folder}", except any with no replay or that I've already saved.
        Then, for every hero they played in the run, favourite it if I own it, or else make sure it's on my
        wishlist.""",
        """Looking only at the ranked matches that "{nickname}" (that exact nickname) played on or after
        {day}, find the longest winning streak. Put each of its matches that has a replay and isn't saved yet
        in my folder "{folder}". All heroes they used during the streak, replay or not, should be my
        favourites where I own them and on my wishlist where I don't.""",
        """Take the ranked history of "{nickname}", spelled just like that, since {day} inclusive, and pick
        out the most wins they had in a row within it. Wishlist the heroes from that whole streak that I lack
        and haven't wished for, and favourite those I have. Also save the streak's matches under "{folder}",
        skipping ones without a replay and ones I have saved.""",
    ]
    near_misses = {
        "namesake": "Studies another player whose nickname contains the one given.",
        "all_modes": "Lets matches in other modes join or break a run.",
        "every_win": "Takes all the wins, not the longest run.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        shared = f"""SELECT DISTINCT them.nickname FROM {FRIENDS} them
                     JOIN players other ON contains(other.nickname, them.nickname)
                      AND other.nickname != them.nickname"""
        folder = rng.choice(["Masterclass", "On a roll", "Lessons"])
        return Params(
            nickname=pick(rng, world.column(shared)), day=days_ago(world, rng, 35, 55), folder=folder
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        query = Query(world, p, variant)
        streak = query.rows(f"""
            WITH wins AS (
                SELECT *, count(*) FILTER (NOT won AND $mistake != 'every_win') OVER (ORDER BY started_at) AS run
                FROM {PLAYED} WHERE played_on >= $day AND (mode = 'ranked' OR $mistake = 'all_modes') AND player_id = (
                    SELECT min(player_id) FROM players
                    WHERE contains(nickname, $nickname) AND (nickname = $nickname) != ($mistake = 'namesake'))
                QUALIFY won)
            FROM wins WHERE run = (SELECT run FROM wins GROUP BY run ORDER BY count(*) DESC, run LIMIT 1)""")
        if variant is None and len(streak) < 4:
            raise Unfit("the streak is short")
        heroes = ids(streak, "hero_id")
        known = (
            "SELECT hero_id FROM (FROM player_heroes UNION ALL BY NAME FROM wishlist) WHERE player_id = $user"
        )
        return {
            "save": {row["match_id"] for row in streak if row["replay_available"]}
            - query.ids("SELECT match_id FROM saved_matches WHERE player_id = $user"),
            "mark": heroes
            & query.ids("SELECT hero_id FROM player_heroes WHERE player_id = $user AND NOT favourite"),
            "wish": heroes - query.ids(known),
        }

    def find(self, tools: Tools, p: Params) -> Targets:
        them = only(
            row for row in tools.pages("search_players", nickname=p.nickname) if row["nickname"] == p.nickname
        )
        played = tools.pages("list_matches", player_id=them["player_id"], mode="ranked", first_day=p.day)
        runs = groupby(sorted(played, key=itemgetter("started_at")), itemgetter("won"))
        streak = best((list(run) for won, run in runs if won), len)
        saved, owned, wishes = tools.pages_together(
            (name, {}) for name in ("list_saved_matches", "list_my_heroes", "list_wishlist")
        )
        heroes = ids(streak, "hero_id")
        return {
            "save": {row["match_id"] for row in streak if row["replay_available"]} - ids(saved, "match_id"),
            "mark": heroes & {row["hero_id"] for row in owned if not row["favourite"]},
            "wish": heroes - ids(owned + wishes, "hero_id"),
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("save_match", for_each("match_id", targets["save"], folder=p.folder))
        tools.each("set_favourite_hero", for_each("hero_id", targets["mark"], favourite=True))
        tools.each("add_to_wishlist", for_each("hero_id", targets["wish"]))
