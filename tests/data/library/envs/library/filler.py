from datetime import timedelta

from ebench.world import Filling, fills


@fills("branches")
def branches(f: Filling) -> None:
    for _ in range(f.count(2)):
        f.world.insert("branches", name=f.fake.city())


@fills("members")
def members(f: Filling) -> None:
    homes = f.world.where("branches")
    for index in range(f.count(12)):
        f.world.insert("members", name=f.fake.name(), branch_id=homes[index % len(homes)]["branch_id"])


@fills("books")
def books(f: Filling) -> None:
    for _ in range(f.count(80)):
        genre = f.rng.choice(["crime", "history", "poetry"])
        f.world.insert("books", title=f.fake.catch_phrase(), genre=genre, pages=f.rng.randrange(100, 501, 50))


@fills("loans")
def loans(f: Filling) -> None:
    catalogue = f.world.where("books")
    for member in f.world.where("members"):
        for book in f.rng.sample(catalogue, min(len(catalogue), f.rng.randint(18, 30))):
            due_on = f.world.now.date() + timedelta(days=f.rng.randint(-10, 10))
            keys = {"member_id": member["member_id"], "book_id": book["book_id"]}
            f.world.insert("loans", **keys, due_on=due_on, returned=f.rng.random() < 0.4)


@fills("lists")
def lists(f: Filling) -> None:
    for member in f.world.where("members"):
        f.world.insert("lists", member_id=member["member_id"], name="Some day", created_at=f.world.now)


@fills("list_books")
def list_books(f: Filling) -> None:
    catalogue = f.world.where("books")
    for reading_list in f.world.where("lists"):
        for book in f.rng.sample(catalogue, 3):
            f.world.insert("list_books", list_id=reading_list["list_id"], book_id=book["book_id"])


@fills("branches", second_pass=True)
def stewards(f: Filling) -> None:
    for branch in f.world.where("branches"):
        local = f.rng.choice(f.world.where("members", branch_id=branch["branch_id"]))
        f.world.update("branches", branch, steward_id=local["member_id"])
