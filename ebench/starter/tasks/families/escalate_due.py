"""A family draws many tasks from one line of reasoning, and ebench proves each of them."""

from datetime import timedelta
from random import Random

from ebench.tasks import Family, Params, Tools
from ebench.world import World


class EscalateDue(Family):
    """A date boundary over a listing of several pages."""

    capabilities = ["full_data", "boundary"]
    wordings = [
        "Make all my open issues that are due on or before {day} urgent.",
        "Any open issue of mine with a due date of {day} or earlier should be urgent.",
        "Set the priority to urgent on my open issues due by {day}, that day and overdue ones included.",
    ]
    near_misses = {
        "day_left_out": "Skips issues due on the day.",
        "overdue_left_out": "Skips overdue issues.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(day=world.now.date() + timedelta(days=rng.randint(1, 9)))

    def derive(self, world: World, p: Params, variant: str | None) -> list[int]:
        return world.column(
            f"""SELECT issue_id FROM issues WHERE owner_id = $user AND status = 'open'
                AND due_on {"<" if variant == "day_left_out" else "<="} $day
                {"AND due_on >= $now::DATE" if variant == "overdue_left_out" else ""}""",
            day=p.day,
        )

    def find(self, tools: Tools, p: Params) -> list[int]:
        dated = [
            issue for issue in tools.pages("list_issues") if issue["status"] == "open" and issue["due_on"]
        ]
        return [issue["issue_id"] for issue in dated if issue["due_on"] <= str(p.day)]

    def act(self, tools: Tools, p: Params, targets: list[int]) -> None:
        tools.each("set_priority", [{"issue_id": issue, "priority": "urgent"} for issue in targets])
