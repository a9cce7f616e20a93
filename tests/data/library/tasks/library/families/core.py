from datetime import timedelta
from random import Random

from ebench.tasks import Family, Params, Tools
from ebench.world import World


class RenewDue(Family):
    """A date boundary over a listing that also holds returned loans."""

    capabilities = ["full_data", "boundary"]
    wordings = [
        "Renew every book I still have that is due on or before {day}, for {days} more days.",
        "Of the books I haven't returned, give those due by {day}, that day included, {days} more days.",
        "I need {days} more days on each book that I have out with a due date of {day} or earlier.",
    ]
    near_misses = {"day_left_out": "Skips loans due on the day.", "overdue_left_out": "Skips overdue loans."}

    def sample(self, world: World, rng: Random) -> Params:
        return Params(day=world.now.date() + timedelta(days=rng.randint(1, 8)), days=rng.choice([14, 21, 28]))

    def derive(self, world: World, p: Params, variant: str | None) -> list[str]:
        return world.column(
            f"""SELECT book_id FROM loans WHERE member_id = $user AND NOT returned
                AND due_on {"<" if variant == "day_left_out" else "<="} $day
                {"AND due_on >= $now::DATE" if variant == "overdue_left_out" else ""}""",
            day=p.day,
        )

    def find(self, tools: Tools, p: Params) -> list[str]:
        loans = tools.pages("list_loans")
        return [loan["book_id"] for loan in loans if not loan["returned"] and loan["due_on"] <= str(p.day)]

    def act(self, tools: Tools, p: Params, targets: list[str]) -> None:
        tools.each("renew_loan", [{"book_id": book, "days": p.days} for book in targets])


class LongReads(Family):
    """A filter on facts that need a lookup per book, written into a new list."""

    capabilities = ["full_data", "filtering", "dependency"]
    wordings = [
        'Make a list "{name}" of every book I have ever borrowed that has {pages} pages or more.',
        'Start a list called "{name}" with all the books of at least {pages} pages that I have or had on loan.',
        'Put my loans, past and present, on a new list "{name}", leaving out books under {pages} pages.',
    ]
    near_misses = {"more_than": "Skips books of just that length.", "current_only": "Skips returned books."}

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            name=rng.choice(["Doorstops", "Long reads", "Winter"]), pages=rng.choice([300, 350, 400])
        )

    def derive(self, world: World, p: Params, variant: str | None) -> list[str]:
        return world.column(
            f"""SELECT book_id FROM loans JOIN books USING (book_id) WHERE member_id = $user
                AND pages {">" if variant == "more_than" else ">="} $pages
                {"AND NOT returned" if variant == "current_only" else ""}""",
            pages=p.pages,
        )

    def find(self, tools: Tools, p: Params) -> list[str]:
        books = tools.each("get_book", [{"book_id": loan["book_id"]} for loan in tools.pages("list_loans")])
        return [book["book_id"] for book in books if book["pages"] >= p.pages]

    def act(self, tools: Tools, p: Params, targets: list[str]) -> None:
        made = tools.call("create_list", name=p.name)
        tools.each("add_to_list", [{"list_id": made["list_id"], "book_id": book} for book in targets])
