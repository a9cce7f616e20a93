"""Makes a world from a seed. If yours comes from your own tables, delete this file."""

from datetime import timedelta

from ebench.world import Filling, fills


@fills("people")
def people(f: Filling) -> None:
    for _ in range(f.count(8)):
        f.world.insert("people", name=f.fake.name())


@fills("issues")
def issues(f: Filling) -> None:
    for person in f.world.where("people"):
        for _ in range(f.rng.randint(22, 35)):
            f.world.insert(
                "issues",
                title=f.fake.bs().capitalize(),
                owner_id=person["person_id"],
                status=f.rng.choice(["open", "open", "closed"]),
                due_on=f.world.now.date() + timedelta(days=f.rng.randint(-5, 15)),
            )


@fills("comments")
def comments(f: Filling) -> None:
    for issue in f.world.where("issues")[::4]:
        f.world.insert(
            "comments", issue_id=issue["issue_id"], author_id=issue["owner_id"], text=f.fake.sentence()
        )
