from operator import itemgetter
from random import Random

from ebench.tasks import Family, Params, Tools, best
from ebench.world import World

from .lookups import MY_MATCHES, REGULARS, Query, Targets, for_each, ids


class ReplayCleanup(Family):
    """Keeps the best of each group among what an earlier removal leaves, with an exception in only one part."""

    capabilities = ["full_data", "aggregation", "dependency"]
    users = f"{REGULARS} INTERSECT SELECT player_id FROM saved_matches GROUP BY ALL HAVING count(*) BETWEEN 14 AND 40"
    wordings = [
        """Thin out my saved matches. First remove all whose replay is no longer available, even pinned ones.
        Among the rest, find for each hero I played the match where I dealt the most damage, and move it to
        the folder "{folder}". Remove the others, unless they're pinned: those stay where they are.""",
        """Unsave every saved match of mine that has lost its replay, pinned or not. Group what's left, pinned
        ones included, by the hero I played. Each hero's highest-damage match (my damage) gets moved into
        "{folder}"; of the remaining matches, leave the pinned ones untouched and unsave the unpinned.""",
        """I only want one saved replay per hero I played: the one with my best damage out of all the saved
        matches that can still be watched. Move those, pinned or not, to "{folder}". Unsave everything else,
        except other pinned matches whose replay is still available, which stay as they are.""",
    ]
    near_misses = {
        "expired_compete": "Lets a match with no replay be a hero's best.",
        "pinned_removed": "Removes pinned matches that aren't a hero's best.",
        "pinned_expired_kept": "Keeps pinned matches that have no replay.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            folder=rng.choice(
                ["Best by hero", "Personal bests", "Keepers", "Hero guides", "Top damage", "Archive"]
            )
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        saved = Query(world, p, variant).rows(f"""
            SELECT match_id, replay_available AND 1 = row_number() OVER (
                       PARTITION BY hero_id
                       ORDER BY replay_available OR $mistake = 'expired_compete' DESC, damage DESC
                   ) AS finest,
                   pinned AND if(replay_available, $mistake != 'pinned_removed', $mistake = 'pinned_expired_kept')
                       AS spared
            FROM {MY_MATCHES} JOIN saved_matches USING (match_id, player_id)""")
        move = {row["match_id"] for row in saved if row["finest"]}
        return {"move": move, "unsave": {row["match_id"] for row in saved if not row["spared"]} - move}

    def find(self, tools: Tools, p: Params) -> Targets:
        saved = tools.pages("list_saved_matches")
        watchable = {row["match_id"]: row["pinned"] for row in saved if row["replay_available"]}
        played = [row for row in tools.pages("list_matches") if row["match_id"] in watchable]
        by_hero = [[row for row in played if row["hero_id"] == hero] for hero in ids(played, "hero_id")]
        move = {best(matches, itemgetter("damage"))["match_id"] for matches in by_hero}
        return {
            "move": move,
            "unsave": {match for match in ids(saved, "match_id") - move if not watchable.get(match)},
        }

    def act(self, tools: Tools, p: Params, targets: Targets) -> None:
        tools.each("unsave_match", for_each("match_id", targets["unsave"]))
        tools.each("update_saved_match", for_each("match_id", targets["move"], folder=p.folder))
