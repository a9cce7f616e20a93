from random import Random
from typing import Any

from ebench.tasks import Ask, AskQuestion, AskVaguely, Params, SmallTalk, Thread, Tools, best, only
from ebench.world import World

from .lookups import KEEN_PLAYERS, MY_MATCHES, Query, days_ago, for_each, ids


class SaveWins(AskVaguely):
    wordings = [
        """Save my ranked wins from {day} onwards that have a replay and aren't saved yet. They go in a new folder,
        for which I've thought of a name. || It's {folder:quoted}.""",
        """I've picked a name for a new replay folder. Fill it with the unsaved ranked matches I won on or after {day},
        where the replay is available. || Call it {folder:quoted}.""",
        """Take my ranked wins since {day}, that day included, that still have a replay and that I haven't saved, and
        save them to a new folder with the name I have in mind. || The name is {folder:quoted}.""",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return Query(world, p).ids(f"""
            SELECT match_id FROM {MY_MATCHES} ANTI JOIN saved_matches USING (player_id, match_id)
            WHERE won AND mode = 'ranked' AND replay_available AND played_on >= $day""")

    def find(self, tools: Tools, p: Params) -> Any:
        wins = [
            row
            for row in tools.pages("list_matches", mode="ranked", first_day=p.day)
            if row["won"] and row["replay_available"]
        ]
        return ids(wins, "match_id") - ids(tools.pages("list_saved_matches"), "match_id")

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.each("save_match", for_each("match_id", targets, folder=p.folder))


class LongestOfThem(AskQuestion):
    wordings = ["Which of those lasted longest? Give me its match id.", "What's the id of the longest one?"]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return only(
            Query(world, p, variant).ids("""
            SELECT match_id FROM saved_matches JOIN matches USING (match_id)
            WHERE player_id = $user AND (folder = $folder OR $mistake = 'all_folders')
            ORDER BY duration_seconds DESC, match_id LIMIT 1""")
        )

    def find(self, tools: Tools, p: Params) -> Any:
        boards = tools.each("get_match", for_each("match_id", p.earlier[0]))
        return best(boards, lambda board: board["duration_seconds"])["match_id"]


class PinAndThin(Ask):
    wordings = [
        """Pin that one. And I've changed my mind about the others: unsave any of them where I died {deaths}
        times or more.""",
        """That one gets a pin. Of the rest you saved, I now only want those with fewer than {deaths} deaths
        of mine.""",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return Query(world, p, variant).ids(
            f"""SELECT match_id FROM {MY_MATCHES} JOIN saved_matches USING (player_id, match_id)
                WHERE folder = $folder AND deaths >= $deaths
                  AND (match_id != $longest OR $mistake = 'longest_unsaved')""",
            longest=p.earlier[1],
        )

    def find(self, tools: Tools, p: Params) -> Any:
        bloody = [
            row
            for row in tools.pages("list_matches", mode="ranked", first_day=p.day)
            if row["deaths"] >= p.deaths
        ]
        return (ids(bloody, "match_id") & p.earlier[0]) - {p.earlier[1]}

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.call("update_saved_match", match_id=p.earlier[1], pinned=True)
        tools.each("unsave_match", for_each("match_id", targets))


class ReplayShelf(Thread):
    """The words "those", "that one" and "the others" each pick out another part of one set of matches."""

    capabilities = ["filtering", "dependency"]
    users = KEEN_PLAYERS
    requests = [
        SaveWins(),
        LongestOfThem(),
        PinAndThin(),
        SmallTalk(
            "Perfect. Time for popcorn, I think.", "Thanks, that's my evening sorted. Have a good one!"
        ),
    ]
    near_misses = {
        "all_folders": "Looks for the longest match in every folder.",
        "longest_unsaved": "Unsaves the pinned match too.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        folder = rng.choice(["Glory days", "Victory lap", "Good nights"])
        return Params(day=days_ago(world, rng, 18, 35), folder=folder, deaths=rng.choice([5, 6]))
