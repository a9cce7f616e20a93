"""Group chats, with stale members, pinned notices and sign-up threads."""

from datetime import date, datetime, timedelta

from ebench.world import Filling, Row, fills

from . import vocabulary as words
from .organisation import TEAM_DEPTH, colleagues, depth_of
from .timeline import employed_on, office_moment, workday


@fills("chat_members")
def chats_with_members(f: Filling) -> None:
    world, rng = f.world, f.rng
    for department in world.where("departments"):
        key, head, depth = department["department_id"], department["head_id"], depth_of(world, department)
        if depth < TEAM_DEPTH - 1:
            continue
        division = colleagues(world, key, TEAM_DEPTH)
        seniors = [person for person in division if person["level"] >= 7]
        staff = [person for person in colleagues(world, key, 0) if rng.random() < 0.82]
        _open(f, f"{department['name']} team", head, staff + rng.sample(division, 5), department_id=key)
        for project in rng.sample(words.PROJECTS, rng.randint(3, 5)):
            circle = colleagues(world, key, rng.randint(1, 2))
            people = rng.sample(circle, min(len(circle), rng.choice([3, 5, 6, 8, 10, 14, 22, 28])))
            name = f"{project} {rng.choice(words.CHAT_KINDS)}"
            guests = rng.sample(seniors, rng.randint(1, 3))
            _open(f, name, head, people + guests, archived=rng.random() < 0.12, topic=f"Project {project}")
        if depth < TEAM_DEPTH:
            _open(
                f, rng.choice(words.CLUBS), head, rng.sample(division, min(len(division), 36)), topic="Social"
            )


def _open(f: Filling, name: str, owner_id: str, people: list[Row], **details: object) -> None:
    created = office_moment(f, workday(f, -190, -125))
    chat = f.world.insert("chats", name=name, owner_id=owner_id, created_at=created, **details)
    f.world.insert(
        "chat_members", chat_id=chat["chat_id"], employee_id=owner_id, role="owner", joined_at=created
    )
    for key, person in {person["employee_id"]: person for person in people}.items():
        if key != owner_id:
            f.world.insert(
                "chat_members",
                chat_id=chat["chat_id"],
                employee_id=key,
                role="admin" if f.rng.random() < 0.14 else "member",
                muted=f.rng.random() < 0.15,
                joined_at=max(created, office_moment(f, person["hired_on"])),
            )


@fills("messages", second_pass=True)
def messages(f: Filling) -> None:
    for chat in f.world.where("chats"):
        members = [
            f.world.get("employees", member["employee_id"])
            for member in f.world.where("chat_members", chat_id=chat["chat_id"])
        ]
        posts = _chatter(f, chat, members)
        if chat["department_id"] and not chat["archived"]:
            posts += _sign_ups(f, chat, members)
        for sent_at, sender_id, text, pinned in sorted(posts):
            f.world.insert(
                "messages",
                chat_id=chat["chat_id"],
                sender_id=sender_id,
                text=text,
                pinned=pinned,
                sent_at=sent_at,
            )


Post = tuple[datetime, str, str, bool]


def _chatter(f: Filling, chat: Row, members: list[Row]) -> list[Post]:
    rng = f.rng
    posts = [
        (
            chat["created_at"] + timedelta(minutes=index + 1),
            chat["owner_id"],
            text.format(rng.choice(words.THINGS)),
            True,
        )
        for index, text in enumerate(rng.sample(words.NOTICES, rng.randint(0, 3)))
    ]
    latest = -45 if chat["archived"] or rng.random() < 0.2 else -1
    lines = words.SMALL_TALK if chat["topic"] == "Social" else words.REMARKS
    for _ in range(rng.choice([2, 4, 6, 10, 16, 28])):
        day = workday(f, latest - 40, latest)
        present = [person for person in members if employed_on(person, day)]
        sender = rng.choices(present, [person["level"] ** 2 for person in present])[0]
        text = rng.choice(lines).format(rng.choice(words.THINGS))
        posts.append((office_moment(f, day), sender["employee_id"], text, False))
    return posts


def _sign_ups(f: Filling, chat: Row, members: list[Row]) -> list[Post]:
    """The owner offers two outings. People answer, and some later change their minds."""
    rng, posts = f.rng, list[Post]()
    for outing in rng.sample(words.OUTINGS, 2):
        offered: date = workday(f, -21, -17)
        posts.append((office_moment(f, offered), chat["owner_id"], f"Who wants to join the {outing}?", False))
        for person in rng.sample(members, min(len(members), rng.randint(10, 18))):
            coming = rng.random() < 0.75
            for day in (workday(f, -14, -8), workday(f, -7, -1))[: 1 + (rng.random() < 0.3)]:
                if employed_on(person, day) and person["employee_id"] != chat["owner_id"]:
                    text = rng.choice(words.JOINING if coming else words.DECLINING).format(outing)
                    posts.append((office_moment(f, day), person["employee_id"], text, False))
                coming = not coming
    return posts
