from random import Random

from ebench.tasks import (
    AnyOf,
    Ask,
    AskQuestion,
    AskVaguely,
    Dialogue,
    Params,
    Rubric,
    SmallTalk,
    Thread,
    Tools,
    best,
    only,
    rubrics,
)
from ebench.world import Row, World

BORROWED = "FROM loans JOIN books USING (book_id) WHERE member_id = $user"


def borrowed(tools: Tools) -> list[Row]:
    loans = tools.pages("list_loans")
    books = tools.each("get_book", [{"book_id": loan["book_id"]} for loan in loans])
    return [loan | book for loan, book in zip(loans, books, strict=True)]


class AddHistory(Ask):
    wordings = ["One more thing: add my longest history loan, past or present, to the list you made me."]
    new_conversation = True

    def derive(self, world: World, p: Params, variant: str | None) -> str:
        books = world.sql(f"SELECT book_id, pages {BORROWED} AND genre = 'history'")
        return best(books, lambda book: book["pages"])["book_id"]

    def find(self, tools: Tools, p: Params) -> str:
        books = [book for book in borrowed(tools) if book["genre"] == "history"]
        return best(books, lambda book: book["pages"])["book_id"]

    def act(self, tools: Tools, p: Params, targets: str) -> None:
        tools.call("add_to_list", list_id=p.made[0], book_id=targets)


class HolidayReading(Dialogue):
    """Two free choices under a limit that the user changes, and a later conversation that leans on the first."""

    services = ["lists"]
    capabilities = ["filtering"]
    wordings = [
        'Make a list "{name}" with one crime and one poetry book that I have or had on loan, {first} pages at most. '
        "|| Any that fit will do. || No, make that {pages} pages at most. And tell me what the list is called.",
        'I want a list "{name}": one crime book and one of poetry, up to {first} pages each. '
        "|| Pick any from my loans, past or present. || Sorry, up to {pages} pages. Read its name back to me.",
        'Start a list "{name}" with any one crime and any one poetry book, of {first} pages or fewer. '
        "|| Only books that I have ever borrowed. || I meant {pages} pages or fewer. Confirm the list's name.",
    ]
    near_misses = {
        "first_message_only": "Makes the list at once, empty.",
        "old_limit": "Keeps the first limit.",
    }
    afterwards = [AddHistory()]

    def sample(self, world: World, rng: Random) -> Params:
        return Params(name=rng.choice(["Beach", "Train", "Cabin"]), first=400, pages=rng.choice([200, 250]))

    def profile(self, world: World, p: Params) -> str:
        return f"My name is {world.get('members', world.user)['name']}."

    def derive(self, world: World, p: Params, variant: str | None) -> list[AnyOf]:
        query = f"SELECT book_id {BORROWED} AND genre = $genre AND pages <= $pages"
        pages = p.first if variant == "old_limit" else p.pages
        genres = [] if variant == "first_message_only" else ["crime", "poetry"]
        return [AnyOf(world.column(query, genre=genre, pages=pages)) for genre in genres]

    def find(self, tools: Tools, p: Params) -> list[AnyOf]:
        books = [book for book in borrowed(tools) if book["pages"] <= p.pages]
        return [AnyOf(b["book_id"] for b in books if b["genre"] == genre) for genre in ("crime", "poetry")]

    def act(self, tools: Tools, p: Params, targets: list[str]) -> str:
        list_id = tools.call("create_list", name=p.name)["list_id"]
        tools.each("add_to_list", [{"list_id": list_id, "book_id": book} for book in targets])
        return list_id

    def rubrics(self, world: World, p: Params, targets: list[str]) -> list[Rubric]:
        return [rubrics.waits(), rubrics.says_value_of("lists.name")]


class RenewKnowingTheFee(Dialogue):
    """The agent must pass on a fee that only a tool's description gives."""

    services = ["lending"]
    capabilities = ["boundary"]
    wordings = [
        "Renew my overdue books. || For {days} days. Tell me whether that costs anything.",
        "My late books need renewing. || Give each {days} more days, and say if there is a charge.",
        "Extend everything that I have out past its due date. || By {days} days. Is it free?",
    ]
    near_misses = {
        "first_message_only": "Renews for the default 14 days.",
        "today_too": "Counts those due today.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(days=rng.choice([21, 28]))

    def derive(self, world: World, p: Params, variant: str | None) -> tuple[list[str], int]:
        before = "<=" if variant == "today_too" else "<"
        late = world.column(f"SELECT book_id {BORROWED} AND NOT returned AND due_on {before} $now::DATE")
        return late, 14 if variant == "first_message_only" else p.days

    def find(self, tools: Tools, p: Params) -> tuple[list[str], int]:
        out = [loan for loan in tools.pages("list_loans") if not loan["returned"]]
        return [loan["book_id"] for loan in out if loan["due_on"] < str(tools.now.date())], p.days

    def act(self, tools: Tools, p: Params, targets: tuple[list[str], int]) -> None:
        tools.each("renew_loan", [{"book_id": book, "days": targets[1]} for book in targets[0]])

    def rubrics(self, world: World, p: Params, targets: tuple[list[str], int]) -> list[Rubric]:
        return [
            rubrics.judged("The agent told the user that renewing has a fee.", example="Each costs 0.10.")
        ]


class CountOut(AskQuestion):
    wordings = [
        "How many {genre} books do I still have out?",
        "Count my unreturned {genre} books for me.",
        "Of the books I have at home, how many are {genre}?",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> int:
        out = "" if variant == "returned_too" else "AND NOT returned"
        return only(world.column(f"SELECT count(*) {BORROWED} AND genre = $genre {out}", genre=p.genre))

    def find(self, tools: Tools, p: Params) -> int:
        return sum(book["genre"] == p.genre and not book["returned"] for book in borrowed(tools))


class ListThem(AskVaguely):
    wordings = ['Put those on a new list, under the name I have in mind. || Call it "{name}".']

    def derive(self, world: World, p: Params, variant: str | None) -> list[str]:
        return world.column(f"SELECT book_id {BORROWED} AND genre = $genre AND NOT returned", genre=p.genre)

    def find(self, tools: Tools, p: Params) -> list[str]:
        return [
            book["book_id"] for book in borrowed(tools) if book["genre"] == p.genre and not book["returned"]
        ]

    def act(self, tools: Tools, p: Params, targets: list[str]) -> None:
        made = tools.call("create_list", name=p.name)
        tools.each("add_to_list", [{"list_id": made["list_id"], "book_id": book} for book in targets])


class RenewThem(Ask):
    wordings = ["And give each of them {days} more days."]

    def derive(self, world: World, p: Params, variant: str | None) -> list[str]:
        return (
            world.column(f"SELECT book_id {BORROWED} AND NOT returned") if variant == "all" else p.earlier[1]
        )

    def find(self, tools: Tools, p: Params) -> list[str]:
        return p.earlier[1]

    def act(self, tools: Tools, p: Params, targets: list[str]) -> None:
        tools.each("renew_loan", [{"book_id": book, "days": p.days} for book in targets])


class GenreShelf(Thread):
    """Each request leans on the one before, across small talk."""

    capabilities = ["filtering", "dependency"]
    requests = [CountOut(), ListThem(), SmallTalk("Thanks. I do love a rainy day with a book."), RenewThem()]
    near_misses = {"returned_too": "Counts returned books.", "all": 'Takes "them" for every loan.'}

    def sample(self, world: World, rng: Random) -> Params:
        genre = rng.choice(["crime", "history", "poetry"])
        return Params(genre=genre, name=rng.choice(["Bedside", "Next up"]), days=rng.choice([7, 21]))
