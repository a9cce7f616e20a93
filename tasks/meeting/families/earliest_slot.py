from datetime import timedelta
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .availability import calendars, first_gap, with_time_off
from .lookups import building_id, flat, free_rooms, lasting, my_reports, pages_by, smallest
from .queries import MY_REPORTS, TEAM_HEADS, ask, building_named, my_building, smallest_room, some_day
from .writes import book, schedule


class EarliestSlot(Family):
    """The first gap common to many calendars and to time off, then a room for that time."""

    capabilities = ["filtering", "dependency", "boundary", "cascade"]
    users = TEAM_HEADS
    wordings = [
        'Schedule "{title}" for {minutes} minutes with my current direct reports of level {level} and '
        "above, all required. Take the earliest weekday slot on or after {day}, starting on the hour or "
        "half hour and lying within 09:00 to 17:00, when none of us has anything on the calendar or "
        "approved time off. Then book the smallest room with video in {building} that is free at that time "
        "and seats us all.",
        "Find the first time, from {day} on, that I and all my current direct reports at level {level} or "
        "higher are free for {minutes} minutes: no calendar entry of any kind and no approved time off. "
        'Weekdays only, between 09:00 and 17:00, starting at :00 or :30. Put "{title}" there with them as '
        "required, in the smallest free video room in {building} that fits us.",
        "I need {minutes} minutes with everyone who currently reports directly to me and is at least level "
        '{level}. Call it "{title}" and make them required. It should be as early as possible but not '
        "before {day}, on a weekday, within 09:00-17:00, on a full or half hour, with all our calendars "
        "clear and none of us on approved time off. Once you have the time, book the smallest free room in "
        "{building} that has video and enough seats.",
    ]
    near_misses = {
        "time_off_ignored": "Picks a day on which someone is off.",
        "blocks_ignored": "Schedules over focus and personal blocks.",
        "above_the_level_only": "Leaves out people of exactly that level.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            title=rng.choice(["Priorities for next quarter", "Hiring plan", "Budget deep dive"]),
            minutes=rng.choice([90, 120]),
            level=rng.choice([2, 3, 4]),
            day=some_day(world, rng, 1, 9),
            building=my_building(world),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        people = ask(
            world,
            f"SELECT employee_id FROM {MY_REPORTS} WHERE level >= $level + ($variant = 'above_the_level_only')::INT",
            p,
            variant,
        )
        [start] = ask(
            world,
            """SELECT min(s) FROM range($day::TIMESTAMP, $day + INTERVAL 60 DAY, INTERVAL 30 MINUTE) slots(s)
               WHERE isodow(s) <= 5 AND hour(s) * 60 + minute(s) BETWEEN 9 * 60 AND 17 * 60 - $minutes
               AND NOT EXISTS (FROM calendar_entries WHERE list_contains($people, employee_id)
                   AND (kind = 'meeting' OR $variant != 'blocks_ignored')
                   AND starts_at < s + to_minutes($minutes) AND s < ends_at)
               AND NOT EXISTS (FROM time_off WHERE list_contains($people, employee_id) AND status = 'approved'
                   AND $variant != 'time_off_ignored' AND s::DATE BETWEEN first_day AND last_day)""",
            p,
            variant,
            people=[world.user, *people],
        )
        building = building_named(world, p.building)
        return (
            people,
            start,
            smallest_room(world, building, len(people) + 1, *lasting(start, p.minutes), "has_video"),
        )

    def find(self, tools: Tools, p: Params) -> Any:
        people = [key for key, one in my_reports(tools).items() if one["level"] >= p.level]
        everyone, last = [tools.user, *people], p.day + timedelta(60)
        busy = calendars(tools, everyone, p.day, last)
        approved = {"status": "approved", "first_day": p.day, "last_day": last}
        away = flat(pages_by(tools, "list_time_off", "employee_id", everyone, **approved))
        if not (slot := first_gap(with_time_off(busy, away), everyone, p.day, last, p.minutes)):
            raise Unfit("no slot within two months")
        [rooms] = free_rooms(tools, building_id(tools, p.building), [slot])
        return people, slot[0], smallest((room for room in rooms if room["has_video"]), len(everyone))

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        people, start, room = targets
        book(tools, schedule(tools, p.title, start, p.minutes, people), room)
