from datetime import timedelta
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .lookups import covers, invitees, my_meetings, overlap, pages_by, period, span_of
from .queries import HEADS, MY_MEETINGS, ask, is_booked, is_closed, is_off
from .writes import for_each


class PostponeWeek(Family):
    """Meetings move a week; their rooms and their people are each checked again on the new day."""

    capabilities = ["filtering", "dependency", "cascade"]
    users = HEADS
    wordings = [
        "Postpone every meeting I organise from {first_day} through {last_day} by exactly one week, same "
        "time of day, even if that causes calendar clashes. Each keeps its room if that room is free at the"
        " new time; if not, it goes ahead with no room. Then remove from each moved meeting the invitees "
        "who have approved time off on its new day.",
        "Reschedule the meetings I organise from {first_day} through {last_day} to the same times seven "
        "days later; never mind clashes in people's calendars. Where the room is booked or closed at the "
        "new time, release it and don't look for another. Anyone on approved time off on the new date "
        "should come off that meeting, whatever their response.",
        "All the meetings that I organise from {first_day} through {last_day} need to happen a week later, "
        "at the same hour, regardless of what else people have on. Move them rather than recreating them. "
        "Keep each one's room where it's free then, and otherwise leave the meeting without a room. "
        "Uninvite every invitee whose approved time off covers the day that the meeting moves to.",
    ]
    near_misses = {
        "time_off_on_the_old_day": "Removes people who are off on the old date.",
        "every_room_released": "Gives up rooms that are free at the new time.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        monday = world.now.date() + timedelta(rng.choice([0, 7]))
        return Params(first_day=monday + timedelta(rng.randint(0, 1)), last_day=monday + timedelta(4))

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        moves = ask(
            world,
            f"""SELECT meeting_id, s, e, room_id IS NOT NULL AND ($variant = 'every_room_released'
                    OR {is_closed("b.room_id", "s")} OR {is_booked("b.room_id", "s", "e")})
                FROM (SELECT meeting_id, starts_at + INTERVAL 7 DAY AS s, ends_at + INTERVAL 7 DAY AS e
                    FROM {MY_MEETINGS})
                LEFT JOIN bookings b USING (meeting_id)""",
            p,
            variant,
        )
        day = "starts_at::DATE" if variant == "time_off_on_the_old_day" else "starts_at::DATE + 7"
        removals = ask(
            world,
            f"""SELECT meeting_id, employee_id FROM {MY_MEETINGS} JOIN participants q USING (meeting_id)
                WHERE role != 'organiser' AND {is_off("q.employee_id", day)}""",
            p,
        )
        if not any(released for *_, released in moves):
            raise Unfit("every room is free")
        return moves, removals

    def find(self, tools: Tools, p: Params) -> Any:
        week, meetings = timedelta(7), my_meetings(tools, **period(p))
        later = {"first_day": p.first_day + week, "last_day": p.last_day + week}
        rooms = (one["room_id"] for one in meetings.values() if one["room_id"])
        bookings = pages_by(tools, "list_bookings", "room_id", rooms, **later)
        closures, away = tools.pages_together(
            [("list_room_closures", later), ("list_time_off", {"status": "approved", **later})]
        )
        moves, removals = [], []
        for key, people in invitees(tools, meetings).items():
            starts, ends = (moment + week for moment in span_of(meetings[key]))
            room = meetings[key]["room_id"]
            closed = any(one["room_id"] == room and covers(one, starts.date()) for one in closures)
            booked = any(overlap(span_of(one), (starts, ends)) for one in bookings.get(room, ()))
            moves.append((key, starts, ends, closed or booked))
            off = {one["employee_id"] for one in away if covers(one, starts.date())}
            removals += [(key, one["employee_id"]) for one in people if one["employee_id"] in off]
        return moves, removals

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        moves, removals = targets
        for_each(tools, "release_room", "meeting_id", (key for key, *_, released in moves if released))
        for_each(tools, "reschedule_meeting", "meeting_id starts_at ends_at", (move[:3] for move in moves))
        for_each(tools, "remove_participant", "meeting_id employee_id", removals)
