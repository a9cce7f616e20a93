from datetime import timedelta
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit, pick
from ebench.world import World

from .lookups import building_id, free_rooms, lasting, leavers, members_of, named, off_on, smallest
from .queries import (
    HEADS,
    MY_CHATS,
    STAFF,
    ask,
    building_named,
    chat_named,
    is_off,
    my_building,
    smallest_room,
    some_start,
)
from .writes import book, schedule


class WeeklySeries(Family):
    """One member list, but a different attendance and a different room for each week."""

    capabilities = ["full_data", "filtering", "dependency", "cascade"]
    users = HEADS
    wordings = [
        'Set up "{title}" for four weeks running, {minutes} minutes each, the first on {start} and the '
        'others on the same weekday at the same time. Invite the members of my chat "{chat}" who still work'
        " here, as required, leaving each person out of any session on a day they have approved time off. "
        "For each session book the smallest free room in {building} that seats its invitees and me.",
        'The chat "{chat}" needs a weekly meeting, "{title}": {minutes} minutes on {start}, and again '
        "exactly one, two and three weeks later. Each time, the required invitees are the chat's members "
        "who are current employees and not on approved time off that day, and the room is the smallest one "
        "in {building} that is free then and fits that week's group, including me.",
        'Please create four "{title}" meetings of {minutes} minutes, seven days apart, starting {start}. '
        'Everyone in the chat "{chat}" is required, except former employees and, for that date only, people'
        " with approved time off. Give each meeting the smallest free room in {building} with enough seats "
        "for me and those invited to it.",
    ]
    near_misses = {
        "first_list_reused": "Checks time off for the first date only.",
        "own_seat_forgotten": "Books a room with no seat for the organiser.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        chats = ask(
            world,
            f"""SELECT name FROM {MY_CHATS} JOIN chat_members USING (chat_id) GROUP BY ALL
                HAVING count(*) BETWEEN 16 AND 28""",
        )
        return Params(
            title=rng.choice(["Countdown", "Progress round", "Delivery sync"]),
            start=some_start(world, rng, 1, 4),
            minutes=rng.choice([30, 45, 60]),
            chat=pick(rng, chats),
            building=my_building(world),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        chat, building, sessions = chat_named(world, p.chat), building_named(world, p.building), []
        for start in (p.start + timedelta(weeks=week) for week in range(4)):
            day = (p.start if variant == "first_list_reused" else start).date()
            present = ask(
                world,
                f"""SELECT employee_id FROM chat_members JOIN {STAFF} e USING (employee_id)
                    WHERE chat_id = $chat AND NOT {is_off("e.employee_id", "$day")}""",
                chat=chat,
                day=day,
            )
            if world.user not in present:
                raise Unfit("the organiser is off")
            seats = len(present) - (variant == "own_seat_forgotten")
            sessions.append(
                (
                    start,
                    set(present) - {world.user},
                    smallest_room(world, building, seats, *lasting(start, p.minutes)),
                )
            )
        return sessions

    def find(self, tools: Tools, p: Params) -> Any:
        members = (
            members_of(tools, named(tools, "list_chats", p.chat)["chat_id"]).keys()
            - leavers(tools)
            - {tools.user}
        )
        spans = [lasting(p.start + timedelta(weeks=week), p.minutes) for week in range(4)]
        sessions = []
        for (start, _), rooms in zip(
            spans, free_rooms(tools, building_id(tools, p.building), spans), strict=True
        ):
            people = members - off_on(tools, start.date())
            sessions.append((start, people, smallest(rooms, len(people) + 1)))
        return sessions

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        for start, people, room in targets:
            book(tools, schedule(tools, p.title, start, p.minutes, people), room)
