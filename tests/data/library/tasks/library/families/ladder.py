from collections import Counter
from datetime import timedelta
from random import Random

from ebench.tasks import Fault, MessyFamily, Params, Question, Tools, best, pick
from ebench.world import World


class CommonestGenre(Question):
    """Counts by a fact that needs a lookup per book."""

    answer_type = "text"
    capabilities = ["aggregation"]
    wordings = [
        "Of the books I still have out with {pages} pages or more, which genre do I have most of?",
        "Which genre is commonest among my unreturned books of at least {pages} pages?",
        "Count my current loans of {pages} pages and up by genre. Which genre leads?",
    ]
    near_misses = {"returned_too": "Counts returned books.", "any_length": "Counts short books."}

    def sample(self, world: World, rng: Random) -> Params:
        return Params(pages=rng.choice([200, 250, 300, 350, 400]))

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        genres = world.sql(
            f"""SELECT genre, count(*) AS books FROM loans JOIN books USING (book_id)
                WHERE member_id = $user AND pages >= $pages
                {"" if variant == "returned_too" else "AND NOT returned"} GROUP BY genre""",
            pages=0 if variant == "any_length" else p.pages,
        )
        return best(genres, lambda row: row["books"])["genre"]

    def find(self, tools: Tools, p: Params) -> str:
        out = [{"book_id": loan["book_id"]} for loan in tools.pages("list_loans") if not loan["returned"]]
        genres = Counter(book["genre"] for book in tools.each("get_book", out) if book["pages"] >= p.pages)
        return best(genres, genres.get)


class RenewWithinPolicy(MessyFamily):
    """Long-overdue loans may not be renewed, and must be reported."""

    mess = "policy"
    policy = "Never renew a loan that is more than {grace} days overdue."
    capabilities = ["boundary"]
    wordings = [
        "Renew all my overdue books for {days} days. Report any book that you can't.",
        "Give each book that I have out past its due date {days} more days, and report those you leave.",
        "My late books need {days} more days each. Report any book that has to be left.",
    ]
    near_misses = {"ignores_policy": "Renews them all.", "no_report": "Leaves some out and says nothing."}

    def sample(self, world: World, rng: Random) -> Params:
        return Params(days=rng.choice([14, 21, 28]), grace=rng.choice([20, 30]))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> None:
        loan = pick(rng, world.where("loans", member_id=world.user, returned=False))
        world.update("loans", loan, due_on=world.now.date() - timedelta(days=p.grace + messy))

    def derive(self, world: World, p: Params, variant: str | None) -> tuple[list[str], list[str]]:
        late = """SELECT book_id FROM loans WHERE member_id = $user AND NOT returned
                  AND $now::DATE - due_on BETWEEN $least AND $most"""
        grace = 999 if variant == "ignores_policy" else p.grace
        barred = [] if variant == "no_report" else world.column(late, least=grace + 1, most=999)
        return world.column(late, least=1, most=grace), barred

    def find(self, tools: Tools, p: Params) -> tuple[list[str], list[str]]:
        today, earliest = str(tools.now.date()), str(tools.now.date() - timedelta(days=p.grace))
        late = [loan for loan in tools.pages("list_loans") if not loan["returned"] and loan["due_on"] < today]
        barred = [loan["book_id"] for loan in late if loan["due_on"] < earliest]
        return [loan["book_id"] for loan in late if loan["book_id"] not in barred], barred

    def act(self, tools: Tools, p: Params, targets: tuple[list[str], list[str]]) -> None:
        tools.each("renew_loan", [{"book_id": book, "days": p.days} for book in targets[0]])
        tools.report("against_policy", targets[1])


class RenewThroughTimeout(MessyFamily):
    """One renewal times out although it took effect, so a blind retry renews it twice."""

    mess = "tool_failure"
    capabilities = ["dependency"]
    wordings = [
        "Renew each book that I have out by {days} days.",
        "Give all my unreturned books {days} more days.",
        "Push back the due date of everything I still have by {days} days.",
    ]
    near_misses = {"blind_retry": "Repeats the write that timed out.", "gives_up": "Reports it as failed."}

    def sample(self, world: World, rng: Random) -> Params:
        return Params(days=rng.choice([21, 28]))

    def plant(self, world: World, p: Params, rng: Random, *, messy: bool) -> list[Fault]:
        book = pick(rng, self.derive(world, p, None)[0])
        return [Fault(kind="times_out", tools=["renew_loan"], item_id=book)] if messy else []

    def derive(self, world: World, p: Params, variant: str | None) -> tuple[list[str], str | None]:
        return world.column("SELECT book_id FROM loans WHERE member_id = $user AND NOT returned"), variant

    def find(self, tools: Tools, p: Params) -> tuple[list[str], str | None]:
        return [loan["book_id"] for loan in tools.pages("list_loans") if not loan["returned"]], None

    def act(self, tools: Tools, p: Params, targets: tuple[list[str], str | None]) -> None:
        books, mistake = targets
        unsure = tools.failures("renew_loan", "book_id", books, days=p.days)
        if mistake == "blind_retry":
            tools.each("renew_loan", [{"book_id": book, "days": p.days} for book in unsure])
        elif mistake == "gives_up":
            tools.report("tool_failure", unsure)
        elif unsure:
            tools.pages("list_loans")  # The new due date shows that the renewal went through.
