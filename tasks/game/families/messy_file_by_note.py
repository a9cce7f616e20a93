from random import Random
from typing import Any

from ebench.tasks import MessyFamily, Params, Tools
from ebench.world import World

from .lookups import REGULARS, Query

LABEL = "File under:"
FOLDERS = ["Comebacks", "Laning", "Team fights", "Blunders"]


class FileByNote(MessyFamily):
    """A note stops before it names a folder, and nothing else says where the match belongs."""

    mess = "bad_records"
    capabilities = ["filtering"]
    users = f"{REGULARS} INTERSECT SELECT player_id FROM saved_matches GROUP BY ALL HAVING count(*) > 14"
    wordings = [
        """Move each saved match in my folder {folder:quoted} to the folder that its note names, and keep the notes
        as they are. If you can't tell where a match goes, leave it and report it.""",
        """I noted on the matches in {folder:quoted} which folder each belongs in. File them there without changing
        the notes. Report any match that you can't place, and don't move it.""",
        """Sort out my saved folder {folder:quoted}: every match goes where its own note says, note intact. Any match
        for which that doesn't work stays put and gets reported.""",
    ]
    near_misses = {
        "guesses": "Makes up a folder for the match.",
        "no_report": "Leaves the match and says nothing.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(folder=rng.choice(["To sort", "Inbox", "Unfiled", "Later", "Sort me"]))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        saved = rng.sample(world.where("saved_matches", player_id=world.user), rng.randint(8, 12))
        for row in saved:
            world.update("saved_matches", row, folder=p.folder, note=f"{LABEL} {rng.choice(FOLDERS)}")
        if messy:
            for row, note in zip(saved, rng.sample([LABEL, None], rng.randint(1, 2)), strict=False):
                world.update("saved_matches", row, note=note)

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        rows = Query(world, p, variant).rows(
            """SELECT match_id, coalesce(nullif(trim(replace(note, $label, '')), ''),
                                         if($mistake = 'guesses', 'General', NULL)) AS goal
               FROM saved_matches WHERE player_id = $user AND folder = $folder""",
            label=LABEL,
        )
        return {row["match_id"]: row["goal"] for row in rows if row["goal"] or variant != "no_report"}

    def find(self, tools: Tools, p: Params) -> Any:
        unsorted = [row for row in tools.pages("list_saved_matches") if row["folder"] == p.folder]
        return {row["match_id"]: (row["note"] or "").removeprefix(LABEL).strip() or None for row in unsorted}

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.each(
            "update_saved_match",
            [{"match_id": match, "folder": goal} for match, goal in sorted(targets.items()) if goal],
        )
        tools.report("bad_record", sorted(match for match, goal in targets.items() if not goal))
