from datetime import datetime, timedelta
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit, pick
from ebench.world import World

from .availability import busy_times, common_starts, has_entry, is_free
from .lookups import Item, building_id, free_rooms, lasting, smallest, staff_of, subtree
from .queries import (
    GROUP_HEADS,
    STAFF,
    SUBTREE,
    ask,
    building_named,
    is_booked,
    is_closed,
    is_off,
    my_building,
    my_department,
    smallest_room,
)
from .writes import for_each, meeting_at

_MINUTES = 90


class TrainingWaves(Family):
    """Rooms cap the sessions, each placement bars later people, and the outcome picks sessions and rooms."""

    capabilities = ["full_data", "filtering", "dependency", "boundary", "cascade"]
    users = GROUP_HEADS
    wordings = [
        'Plan the 90-minute course "{title}" for the current full-time staff of {department} and its '
        "sub-departments, other than me. The possible sessions start on {starts}. A session's capacity, me "
        "included, is the size of the largest room in {building} that is free then and has video and at most "
        "{seats} seats. Place people by level, highest first, then by hire date, earliest first. Each goes in "
        "the earliest session that still has a seat, during which they have no calendar entry and no approved "
        "time off, and in which you have not placed their direct manager (I don't count). After that, drop any "
        "session with fewer than {least} people besides me, without placing them again. Create the others with "
        "their people as required, each in the smallest free video room in that building that seats them and "
        'me, and raise an action item on each, "{chore}", of normal priority and due that day, for the first '
        'person placed in it. Everyone who ends up with no session goes in one new chat, "{waiting}".',
        'Every current full-timer in or under {department}, me aside, should take "{title}" once. It lasts 90 '
        "minutes and can run on {starts}. For each of those times, find the biggest free video room in "
        "{building} with no more than {seats} seats: that many can attend, counting me. Work down from the "
        "highest level, longest-serving first within a level, and give each person the first session that isn't "
        "full, doesn't clash with their calendar or approved time off, and doesn't already have their direct "
        "manager in it (unless that is me). Only sessions that end up with at least {least} people, not counting "
        "me, are scheduled, and nobody is moved afterwards. Invite their people as required, and book the "
        "smallest free video room there with a seat for each of them and me. The first person put in each "
        'scheduled session gets a normal-priority action item on it, "{chore}", due on its day. Start a chat '
        '"{waiting}" with all those who are in no scheduled session.',
        'I want to run "{title}" (90 minutes) on {starts}, for current employees with a full-time contract in '
        "{department} or below it, apart from me. Each session holds as many people, me among them, as the "
        "largest video room of up to {seats} seats that is free at its time in {building}. Assign people one by "
        "one, higher levels first and earlier hires first among equals, to the earliest session where there is "
        "space, they have neither approved time off nor anything on their calendar, and their direct manager, "
        "if not me, hasn't been assigned. When all are done, a session with under {least} assigned is not "
        'created, and its people join those who fitted nowhere in a new chat called "{waiting}". Each other '
        "session becomes a meeting with its people required, in the building's smallest free video room that is "
        'big enough for them and me, with the action item "{chore}" (normal priority, due the same day) for '
        "whoever was assigned to it first.",
    ]
    near_misses = {
        "managers_ignored": "Puts people in their manager's session.",
        "own_seat_forgotten": "Fills the rooms without leaving the user a seat.",
        "small_sessions_kept": "Creates sessions that are under the minimum.",
    }
    fair_readings = {"ties_reversed": "People of one level and hire date are taken in the other order."}

    def sample(self, world: World, rng: Random) -> Params:
        monday = world.now.date() + timedelta(7 - world.now.weekday())
        free = common_starts(world, [world.user], monday, monday + timedelta(4), _MINUTES)
        days = sorted(rng.sample(range(5), 4))
        starts = [pick(rng, (start for start in free if start.weekday() == day)) for day in days]
        return Params(
            title=rng.choice(["Data protection", "Fire safety", "Giving feedback"]),
            department=my_department(world),
            starts=starts,
            building=my_building(world),
            seats=rng.choice([16, 18, 20]),
            least=rng.choice([8, 9, 10]),
            chore=rng.choice(["Bring the handouts", "Take the register"]),
            waiting=rng.choice(["Still to train", "Course waiting list"]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        site = building_named(world, p.building)
        ends = f"s + INTERVAL {_MINUTES} MINUTE"
        space = dict(
            ask(
                world,
                f"""SELECT s, max(seats) - ($variant != 'own_seat_forgotten')::INT
                    FROM (SELECT unnest($starts) AS s), rooms r WHERE building_id = $site AND has_video
                    AND seats <= $seats AND NOT {is_closed("r.room_id", "s")}
                    AND NOT {is_booked("r.room_id", "s", ends)} GROUP BY s""",
                p,
                variant,
                site=site,
            )
        )
        if len(space) < len(p.starts):
            raise Unfit("no room is free")
        people = ask(
            world,
            f"""SELECT employee_id, manager_id, coalesce(list(s ORDER BY s) FILTER (
                    NOT {is_off("e.employee_id", "s::DATE")} AND NOT {has_entry("e.employee_id", "s", ends)}), [])
                FROM {STAFF} e, (SELECT unnest($starts) AS s)
                WHERE department_id IN {SUBTREE} AND contract = 'full_time' AND employee_id != $user
                GROUP BY employee_id, manager_id, level, hired_on
                ORDER BY level DESC, hired_on, employee_id {"DESC" if variant == "ties_reversed" else ""}""",
            p,
        )
        placed: dict[datetime, list[str]] = {start: [] for start in p.starts}
        for person, manager, free in people:
            for start in free:
                if len(placed[start]) < space[start] and (
                    manager not in placed[start] or variant == "managers_ignored"
                ):
                    placed[start].append(person)
                    break
        sessions = [
            (
                start,
                group,
                group[0],
                smallest_room(world, site, len(group) + 1, *lasting(start, _MINUTES), "has_video"),
            )
            for start, group in placed.items()
            if len(group) >= (1 if variant == "small_sessions_kept" else p.least)
        ]
        if variant is None and len(sessions) < 3:
            raise Unfit("too few sessions")
        return sessions, {one[0] for one in people} - {one for session in sessions for one in session[1]}

    def find(self, tools: Tools, p: Params) -> Any:
        staff = staff_of(tools, subtree(tools, p.department))
        staff = [one for one in staff if one["contract"] == "full_time" and one["employee_id"] != tools.user]
        spans = [lasting(start, _MINUTES) for start in p.starts]
        free = free_rooms(tools, building_id(tools, p.building), spans)
        busy = busy_times(
            tools, (one["employee_id"] for one in staff), p.starts[0].date(), p.starts[-1].date()
        )
        queue, sessions, waiting = sorted(staff, key=lambda one: (-one["level"], one["hired_on"])), [], []
        for span, rooms in zip(spans, free, strict=True):
            video: list[Item] = [room for room in rooms if room["has_video"]]
            capacity, group = max(room["seats"] for room in video if room["seats"] <= p.seats), list[str]()
            for one in queue:
                if (
                    len(group) + 1 < capacity
                    and one["manager_id"] not in group
                    and is_free(busy, one["employee_id"], span)
                ):
                    group.append(one["employee_id"])
            queue = [one for one in queue if one["employee_id"] not in group]
            if len(group) >= p.least:
                sessions.append((span[0], group, group[0], smallest(video, len(group) + 1)))
            else:
                waiting += group
        return sessions, waiting + [one["employee_id"] for one in queue]

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        sessions, waiting = targets
        made = tools.each(
            "create_meeting", [meeting_at(p.title, one[0], _MINUTES, one[1]) for one in sessions]
        )
        held = {meeting["meeting_id"]: session for meeting, session in zip(made, sessions, strict=True)}
        for_each(
            tools, "book_room", "meeting_id room_id", ((key, one[3]) for key, one in held.items() if one[3])
        )
        chores = ((key, first, start.date()) for key, (start, _, first, _) in held.items())
        for_each(tools, "create_action_item", "meeting_id assignee_id due_on", chores, title=p.chore)
        tools.call("create_chat", name=p.waiting, member_ids=sorted(waiting))
