from datetime import timedelta
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .availability import busy_times, common_starts, first_gap, has_entry, is_free
from .lookups import (
    Span,
    building_id,
    free_rooms,
    invitees,
    lasting,
    leavers,
    minutes_of,
    my_meetings,
    overlap,
    period,
    smallest,
)
from .queries import (
    HEADS,
    MY_MEETINGS,
    ask,
    building_named,
    is_booked,
    is_closed,
    is_off,
    my_building,
    smallest_room,
    some_period,
)
from .writes import for_each

_HORIZON = timedelta(6)


class ClearTheDays(Family):
    """Meetings compete for new slots; each slot then decides who drops out, and that decides the room."""

    capabilities = ["full_data", "aggregation", "dependency", "boundary", "cascade"]
    users = HEADS
    wordings = [
        "Clear out the upcoming meetings I organise from {first_day} through {last_day}. A meeting's key people "
        "are its required invitees who have accepted and still work here, not counting me. Cancel each one with "
        "fewer than {least} key people. Move the others one at a time, most key people first (on a tie, the "
        "earlier meeting), each at its present length to the earliest slot from {restart} on when I and its key "
        "people have no calendar entry and no approved time off, counting the moves already made. Slots are on "
        "weekdays, start at :00 or :30 and lie within 09:00-17:00. From each moved meeting remove the optional "
        "invitees, whatever their response, who have another calendar entry or approved time off at the new "
        "time. A meeting keeps its room if that is free then, and one without a room stays without. If its room "
        "is not free, book the smallest free one in {building} that seats everyone left on its list who hasn't "
        'declined, me included, and write the meeting note "{note}"',
        "None of the upcoming meetings I organise from {first_day} through {last_day} can stay where it is. For "
        "each, count the required invitees other than me who accepted and are current employees. Under {least}: "
        "cancel it. The rest are rescheduled, same length, in descending order of that count, the earlier "
        "meeting first on a tie. Each takes the first weekday slot on or after {restart} (on the hour or half "
        "hour, within 09:00-17:00) in which those counted people and I have an empty calendar and no approved "
        "time off, given the ones you moved before it. Uninvite any optional invitee, whatever they answered, "
        "who at the new time has approved time off or something else on their calendar. Rooms stay as they are, "
        "unless a meeting's room is booked or closed at the new time: then it gets the smallest free room in "
        "{building} with a seat for each remaining participant who hasn't declined, counting me, and the "
        'meeting note "{note}"',
        "I need {first_day} through {last_day} free of the upcoming meetings that I organise. Call an invitee "
        "essential if they are required, have accepted and haven't left the company; I don't count. Meetings "
        "with at least {least} essential invitees move, and the others are cancelled. Place those with more "
        "essential invitees first, and equals in their present order. Each keeps its length and goes to the "
        "earliest weekday time, {restart} or later, starting at :00 or :30 and inside 09:00-17:00, at which "
        "neither I nor its essential invitees have approved time off or any calendar entry, meetings just "
        "placed included. Optional invitees with approved time off or another calendar entry at that time come "
        "off it, regardless of response. Only where a moved meeting has a room that isn't free at the new time, "
        "swap it for the smallest free room in {building} that holds all who are still on its list and haven't "
        'declined, me too, and add the meeting note "{note}"',
    ]
    near_misses = {
        "in_calendar_order": "Moves the meetings in their present order.",
        "own_moves_not_counted": "Looks for slots in the calendars as they were.",
        "optional_invitees_kept": "Keeps optional invitees who are busy at the new time.",
    }

    def sample(self, world: World, rng: Random) -> Params:
        days = some_period(world, rng, 4, 8)
        places = ask(
            world, f"SELECT 1 FROM {MY_MEETINGS} JOIN participants USING (meeting_id)", Params(**days)
        )
        if len(places) < 65:
            raise Unfit("too few invitees")
        restart = days["last_day"] + timedelta(3 if days["last_day"].weekday() == 4 else 1)
        note = rng.choice(["We are in a different room.", "Please check the new room."])
        return Params(
            **days, restart=restart, least=rng.choice([2, 3]), building=my_building(world), note=note
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        meetings = ask(
            world,
            f"""SELECT meeting_id, date_diff('minute', starts_at, ends_at), coalesce(list(employee_id) FILTER (
                    role = 'required' AND response = 'accepted' AND e.status = 'active'), []) AS keys
                FROM {MY_MEETINGS} JOIN participants USING (meeting_id) JOIN employees e USING (employee_id)
                GROUP BY meeting_id, starts_at, ends_at
                ORDER BY if($variant = 'in_calendar_order', 0, len(keys)) DESC, starts_at""",
            p,
            variant,
        )
        cancelled = [key for key, _, people in meetings if len(people) < p.least]
        moves, dropped, rooms = list[Any](), list[Any](), {}
        for key, minutes, people in (meeting for meeting in meetings if meeting[0] not in cancelled):
            taken: list[Span] = [] if variant == "own_moves_not_counted" else [move[1:] for move in moves]
            starts = common_starts(world, [world.user, *people], p.restart, p.restart + _HORIZON, minutes)
            spans = (lasting(start, minutes) for start in starts)
            span = next((span for span in spans if not any(overlap(span, one) for one in taken)), None)
            if span is None:
                raise Unfit("no slot within a week")
            moves.append((key, *span))
            at = {"meeting": key, "starts": span[0], "ends": span[1]}
            places = ask(
                world,
                f"""SELECT employee_id, response != 'declined', role = 'optional'
                        AND $variant != 'optional_invitees_kept' AND ({is_off("q.employee_id", "$starts::DATE")}
                        OR {has_entry("q.employee_id", "$starts", "$ends")})
                    FROM participants q WHERE meeting_id = $meeting""",
                p,
                variant,
                **at,
            )
            dropped += [(key, person) for person, _, busy in places if busy]
            lost = f"{is_closed('b.room_id', '$starts')} OR {is_booked('b.room_id', '$starts', '$ends')}"
            if ask(
                world, f"SELECT 1 FROM bookings b WHERE meeting_id = $meeting AND ({lost})", p, None, **at
            ):
                size = sum(coming and not busy for _, coming, busy in places)
                rooms[key] = smallest_room(world, building_named(world, p.building), size, *span)
        if variant is None and not (cancelled and rooms and all(rooms.values())):
            raise Unfit("a part has nothing to do, or no room is free")
        return cancelled, moves, dropped, rooms

    def find(self, tools: Tools, p: Params) -> Any:
        meetings, gone = my_meetings(tools, **period(p)), leavers(tools)
        lists = invitees(tools, meetings)
        keys = {
            key: {
                one["employee_id"]
                for one in people
                if (one["role"], one["response"]) == ("required", "accepted")
            }
            - gone
            for key, people in lists.items()
        }
        moving = [key for key in meetings if len(keys[key]) >= p.least]
        moving.sort(key=lambda key: (-len(keys[key]), meetings[key]["starts_at"]))
        optional = {
            key: [one["employee_id"] for one in lists[key] if one["role"] == "optional"] for key in moving
        }
        everyone = [tools.user, *(person for key in moving for person in (*keys[key], *optional[key]))]
        week = p.restart, p.restart + _HORIZON
        busy, spans = busy_times(tools, everyone, *week), {}
        for key in moving:
            if not (span := first_gap(busy, [tools.user, *keys[key]], *week, minutes_of(meetings[key]))):
                raise Unfit("no slot within a week")
            busy[tools.user].append(span)
            spans[key] = span
        dropped = [
            (key, one) for key in moving for one in optional[key] if not is_free(busy, one, spans[key])
        ]
        rooms = {}
        for key, free in zip(
            moving, free_rooms(tools, building_id(tools, p.building), [*spans.values()]), strict=True
        ):
            if meetings[key]["room_id"] not in (None, *(room["room_id"] for room in free)):
                left = (one for one in lists[key] if (key, one["employee_id"]) not in dropped)
                rooms[key] = smallest(free, 1 + sum(one["response"] != "declined" for one in left))
        return meetings.keys() - spans, [(key, *span) for key, span in spans.items()], dropped, rooms

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        cancelled, moves, dropped, rooms = targets
        for_each(tools, "cancel_meeting", "meeting_id", cancelled)
        for_each(tools, "release_room", "meeting_id", rooms)
        for_each(tools, "reschedule_meeting", "meeting_id starts_at ends_at", moves)
        for_each(tools, "remove_participant", "meeting_id employee_id", dropped)
        for_each(tools, "book_room", "meeting_id room_id", (one for one in rooms.items() if one[1]))
        for_each(tools, "add_meeting_note", "meeting_id", rooms, text=p.note)
