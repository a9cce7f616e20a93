from datetime import datetime, time
from random import Random
from typing import Any

from ebench.tasks import Ask, AskQuestion, AskVaguely, Params, Thread, Tools, Unfit
from ebench.world import World

from .lookups import building_id, free_rooms, lasting, my_reports, off_on, smallest
from .queries import (
    MY_REPORTS,
    TEAM_HEADS,
    ask,
    building_named,
    is_off,
    my_building,
    smallest_room,
    some_day_at_work,
)
from .writes import book, for_each, schedule

_AROUND = f"""FROM {MY_REPORTS} e
    WHERE NOT {is_off("e.employee_id", "$day")} OR $variant = 'time_off_ignored'"""


def _around(tools: Tools, p: Params) -> set[str]:
    return my_reports(tools).keys() - off_on(tools, p.day)


def _new_span(p: Params) -> tuple[datetime, datetime]:
    return lasting(datetime.combine(p.day, time(p.later_hour)), p.minutes)


class CountThoseAround(AskQuestion):
    wordings = [
        "How many of my current direct reports have no approved time off on {day}?",
        "Leaving out anyone on approved time off, how many current direct reports will I have around on {day}?",
        "Give me the number of current employees who report directly to me and aren't on approved time off on "
        "{day}.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> int:
        return len(ask(world, f"SELECT employee_id {_AROUND}", p, variant))

    def find(self, tools: Tools, p: Params) -> int:
        return len(_around(tools, p))


class MeetThem(Ask):
    wordings = [
        'Set up "{title}" with them that day at {hour}:00, for {minutes} minutes. All required, no room yet.',
        'Good, invite those people as required to a {minutes}-minute "{title}" at {hour}:00 that day. No room '
        "for now.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> list[str]:
        return ask(world, f"SELECT employee_id {_AROUND}", p, variant)

    def find(self, tools: Tools, p: Params) -> set[str]:
        return _around(tools, p)

    def act(self, tools: Tools, p: Params, targets: Any) -> str:
        return schedule(tools, p.title, datetime.combine(p.day, time(p.hour)), p.minutes, targets)


class MoveIt(AskVaguely):
    wordings = [
        "That time won't do after all. Reschedule it to the time I promised them in the corridor. || Sorry, you "
        "couldn't know: {later_hour}:00 the same day, same length.",
        "Oh, I agreed another start with them over lunch. Reschedule it to that. || It's {later_hour}:00, on the "
        "same day and just as long.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        return _new_span(p)

    def find(self, tools: Tools, p: Params) -> Any:
        return _new_span(p)

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        tools.call("reschedule_meeting", meeting_id=p.made[1], starts_at=targets[0], ends_at=targets[1])


class TrimAndBook(Ask):
    wordings = [
        "On second thought, take the ones below level {level} off it. Then get the smallest free room in "
        "{building} that seats the rest of us.",
        "Let's keep it to those at level {level} and up, so uninvite the others, and book the smallest free room "
        "in {building} with a seat for me and everyone left.",
    ]

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        query = (
            "SELECT employee_id FROM employees WHERE list_contains($invited, employee_id) AND level < $level"
        )
        juniors = ask(world, query, invited=list(p.earlier[1]), level=p.level)
        if not 2 <= len(juniors) <= len(p.earlier[1]) - 2:
            raise Unfit("too few go, or too few stay")
        seats = len(p.earlier[1]) + 1 - (0 if variant == "room_for_all" else len(juniors))
        return juniors, smallest_room(world, building_named(world, p.building), seats, *_new_span(p))

    def find(self, tools: Tools, p: Params) -> Any:
        reports = my_reports(tools)
        juniors = [one for one in p.earlier[1] if reports[one]["level"] < p.level]
        [free] = free_rooms(tools, building_id(tools, p.building), [_new_span(p)])
        return juniors, smallest(free, len(p.earlier[1]) + 1 - len(juniors))

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        for_each(tools, "remove_participant", "employee_id", targets[0], meeting_id=p.made[1])
        book(tools, p.made[1], targets[1])


class TeamMeetingTakesShape(Thread):
    """A count becomes a meeting, which is moved, trimmed and housed without ever being named again."""

    capabilities = ["filtering", "dependency", "cascade"]
    users = TEAM_HEADS
    requests = [CountThoseAround(), MeetThem(), MoveIt(), TrimAndBook()]
    near_misses = {
        "time_off_ignored": "Counts and invites reports who are off.",
        "room_for_all": "Sizes the room for the people first invited.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            day=some_day_at_work(world, rng),
            title=rng.choice(["Priorities for the quarter", "Ways of working", "Team retrospective"]),
            hour=rng.choice([10, 11]),
            minutes=rng.choice([45, 60, 90]),
            later_hour=rng.choice([14, 15]),
            level=rng.choice([3, 4]),
            building=my_building(world),
        )
