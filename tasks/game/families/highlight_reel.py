from operator import itemgetter
from random import Random

from ebench.tasks import Family, Params, Tools, best
from ebench.world import World

from .lookups import MY_MATCHES, REGULARS, Query, Targets, days_ago, for_each, ids


class HighlightReel(Family):
    """A ratio with a boundary; each match needs one of two tools, and the best of the result a third step."""

    capabilities = ["full_data", "filtering", "dependency", "boundary"]
    users = f"{REGULARS} INTERSECT SELECT player_id FROM saved_matches"
    wordings = [
        """Collect my highlights in a folder "{folder}": every match I won from {day} onwards, in any mode,
        where my kills plus assists were at least {ratio} times my deaths and the replay is available. If one
        is already saved, move it there rather than saving it afresh. Then pin the highlight in which I dealt
        the most damage.""",
        """Go through my wins on or after {day}, all modes. Those that still have a replay and in which kills
        and assists together came to {ratio} times my deaths or more belong in my saved folder "{folder}".
        Save the new ones, and just change the folder of any I'd saved before. Of all these, pin the one with
        my highest damage.""",
        """Fill "{folder}" with my best wins since {day}, that day and every mode included: replay available,
        and my kills + assists no less than {ratio} x my deaths. Matches I have saved elsewhere get moved,
        keeping everything else about them. Finally make sure the one in that folder where I did most damage
        is pinned.""",
    ]
    near_misses = {
        "more_than": "Skips matches with just that ratio.",
        "saved_left": "Leaves matches that were already saved in their old folder.",
        "losses_counted": "Includes defeats.",
        "expired_moved": "Includes matches whose replay has expired.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        folder = rng.choice(["Highlights", "Montage", "Showreel", "Clean games"])
        return Params(folder=folder, day=days_ago(world, rng, 28, 55), ratio=rng.randint(3, 5))

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        matches = Query(world, p, variant).rows(f"""
            SELECT match_id, folder FROM {MY_MATCHES} LEFT JOIN saved_matches USING (match_id, player_id)
            WHERE played_on >= $day AND (won OR $mistake = 'losses_counted')
                AND (replay_available OR $mistake = 'expired_moved')
              AND kills + assists >= $ratio * deaths + ($mistake = 'more_than')::INT
              AND (folder IS NULL OR $mistake != 'saved_left')
            ORDER BY damage DESC, match_id""")
        saved = {row["match_id"] for row in matches if row["folder"]}
        return {"save": ids(matches, "match_id") - saved, "move": saved, "pin": ids(matches[:1], "match_id")}

    def find(self, tools: Tools, p: Params) -> Targets:
        wins = [
            row
            for row in tools.pages("list_matches", first_day=p.day)
            if row["won"] and row["replay_available"]
        ]
        highlights = [row for row in wins if row["kills"] + row["assists"] >= p.ratio * row["deaths"]]
        wanted, saved = ids(highlights, "match_id"), ids(tools.pages("list_saved_matches"), "match_id")
        return {
            "save": wanted - saved,
            "move": wanted & saved,
            "pin": {best(highlights, itemgetter("damage"))["match_id"]},
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("save_match", for_each("match_id", targets["save"], folder=p.folder))
        tools.each("update_saved_match", for_each("match_id", targets["move"], folder=p.folder))
        tools.each("update_saved_match", for_each("match_id", targets["pin"], pinned=True))
