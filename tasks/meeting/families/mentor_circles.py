from datetime import datetime
from random import Random
from typing import Any

from ebench.tasks import Family, Params, Tools, Unfit
from ebench.world import World

from .availability import calendars, common_starts, first_gap
from .lookups import employees, flat, off_on, pages_by, staff_of, subtree
from .queries import GROUP_HEADS, STAFF, SUBTREE, ask, is_off, my_department, some_start
from .writes import for_each, meeting_at


class MentorCircles(Family):
    """A capped matching with ranked preferences decides the chats, and then who must be free for each slot."""

    capabilities = ["full_data", "filtering", "aggregation", "dependency", "cascade"]
    users = GROUP_HEADS
    wordings = [
        "Set up mentoring among the current staff of {department} and its sub-departments. Mentors are those at "
        "level 6 without approved time off on {day}. Mentees are those at level {level} or lower, except "
        "contractors and anyone with a pending transfer. Place mentees newest hire first. A mentor takes at most "
        "{most}, and none from the mentor's own department. Of the mentors possible, prefer those who work in "
        "the mentee's building, then the one with the fewest mentees so far, then the earliest hired. Each "
        'mentor with mentees gets a chat with them, "Circle of <mentor\'s name>", with the mentor as admin. '
        'Mentees left over go together in a chat "{waiting}". Then, earliest hired mentor first, give each '
        'circle a 30-minute meeting "{title}" on that day, with no room, requiring the mentor and those of its '
        "mentees without approved time off then. Use the earliest slot at :00 or :30 within 09:00-17:00 when "
        "their calendars and mine are clear, counting the meetings just made; with no such slot, no meeting.",
        "I'm starting mentoring circles for current employees in or under {department}. Everyone at level 6 "
        "mentors, unless on approved time off on {day}. Everyone up to level {level} who is not a contractor and "
        "has no pending transfer needs a mentor; serve them by hire date, latest first. Each gets a mentor from "
        "a department other than their own who has fewer than {most} mentees so far. If any of those work in "
        "the mentee's building, choose among these only; take whoever has fewest mentees, and on a tie the "
        'longest-serving. Put all who get no mentor in one new chat, "{waiting}". For each mentor who got '
        'anyone, start the chat "Circle of <mentor\'s name>" with the mentor as admin and the mentees as '
        "members. Lastly go through the circles, longest-serving mentor first, and book each a half hour called "
        '"{title}" on that same day, no room. Required: the mentor and each mentee not on approved time off that '
        "day. It goes at the first full or half hour, within 09:00-17:00, when they and I have nothing on our "
        "calendars, earlier circles included. Skip the meeting if there is no such time.",
        "Match juniors to mentors across {department}, sub-departments included, current staff only. Juniors: "
        "level {level} and below, no contractors, nobody with a transfer pending. Mentors: level 6, and not on "
        "approved time off on {day}. Starting with the most recently hired junior, give each a mentor who is in "
        "a different department and hasn't yet reached the limit of {most}, ranking them by same building as the "
        "junior first, fewest juniors so far second, and earliest hire date third. Every mentor who has juniors "
        'is admin of a new chat with them named "Circle of <mentor\'s name>"; unmatched juniors share a new chat '
        'named "{waiting}". On that day each circle also meets for 30 minutes, as "{title}", without a room, '
        "with the mentor and its juniors as required, leaving out juniors on approved time off. Schedule the "
        "circles by the mentor's hire date, oldest first, each in the earliest slot (:00 or :30, inside "
        "09:00-17:00) still empty in my calendar and those of its invitees, or not at all if there is none.",
    ]
    near_misses = {
        "building_ignored": "Balances the load without preferring the mentee's building.",
        "own_department_allowed": "Gives people a mentor from their own department.",
        "absent_mentees_invited": "Invites mentees who are off that day.",
    }
    fair_readings = {"ties_reversed": "People hired on one day are taken in the other order."}

    def sample(self, world: World, rng: Random) -> Params:
        return Params(
            department=my_department(world),
            day=some_start(world, rng).date(),
            level=rng.choice([2, 3]),
            most=rng.choice([2, 3]),
            title=rng.choice(["Mentoring kick-off", "First circle"]),
            waiting=rng.choice(["Waiting for a mentor", "Next intake"]),
        )

    def derive(self, world: World, p: Params, variant: str | None) -> Any:
        staff = f"FROM {STAFF} e WHERE department_id IN {SUBTREE}"
        off, ties = is_off("e.employee_id", "$day"), "DESC" if variant == "ties_reversed" else ""
        mentors = ask(
            world,
            f"""SELECT employee_id, department_id, building_id, name {staff} AND level = 6 AND NOT {off}
                ORDER BY hired_on, employee_id {ties}""",
            p,
        )
        mentees = ask(
            world,
            f"""SELECT employee_id, department_id, building_id, {off} {staff} AND level <= $level
                AND contract != 'contractor'
                AND employee_id NOT IN (SELECT employee_id FROM transfers WHERE status = 'pending')
                ORDER BY hired_on DESC, employee_id {ties}""",
            p,
        )
        circles: dict[str, list[str]] = {mentor[0]: [] for mentor in mentors}
        waiting = []
        for person, home, site, _ in mentees:
            ranked = sorted(
                (building != site and variant != "building_ignored", len(circles[key]), rank, key)
                for rank, (key, department, building, _) in enumerate(mentors)
                if len(circles[key]) < p.most and (department != home or variant == "own_department_allowed")
            )
            if ranked:
                circles[ranked[0][-1]].append(person)
            else:
                waiting.append(person)
        absent = {person for person, _, _, away in mentees if away}
        meetings: dict[datetime, list[str]] = {}
        for mentor in filter(circles.get, circles):
            present = [mentor, *(one for one in circles[mentor] if one not in absent)]
            starts = common_starts(world, [world.user, *present], p.day, p.day, 30)
            if variant is None and len(present) == 1:
                raise Unfit("a mentor would meet nobody")
            if start := next((start for start in starts if start not in meetings), None):
                meetings[start] = (
                    [mentor, *circles[mentor]] if variant == "absent_mentees_invited" else present
                )
        if variant is None and not waiting:
            raise Unfit("nobody is left over")
        return [(key, name, circles[key]) for key, _, _, name in mentors if circles[key]], waiting, meetings

    def find(self, tools: Tools, p: Params) -> Any:
        tree = subtree(tools, p.department)
        staff, off = staff_of(tools, tree), off_on(tools, p.day)
        homes = (one["department_id"] for one in tree)
        moving = flat(pages_by(tools, "list_transfers", "from_department_id", homes, status="pending"))
        mentors = [one for one in staff if one["level"] == 6 and one["employee_id"] not in off]
        mentors.sort(key=lambda one: one["hired_on"])
        mentees = [
            one
            for one in staff
            if one["level"] <= p.level
            and one["contract"] != "contractor"
            and all(one["employee_id"] != transfer["employee_id"] for transfer in moving)
        ]
        records = employees(tools, (one["employee_id"] for one in mentors + mentees))
        circles: dict[str, list[str]] = {one["employee_id"]: [] for one in mentors}
        waiting: list[str] = []
        for listed in sorted(mentees, key=lambda one: one["hired_on"], reverse=True):
            mentee = records[listed["employee_id"]]
            others = (key for key in circles if records[key]["department_id"] != mentee["department_id"])
            possible = [key for key in others if len(circles[key]) < p.most]
            near = [key for key in possible if records[key]["building_id"] == mentee["building_id"]]
            min((circles[key] for key in near or possible), key=len, default=waiting).append(
                mentee["employee_id"]
            )
        present = [
            [key, *(one for one in circle if one not in off)] for key, circle in circles.items() if circle
        ]
        busy = calendars(tools, [tools.user, *(one for people in present for one in people)], p.day, p.day)
        meetings = {}
        for people in present:
            if span := first_gap(busy, [tools.user, *people], p.day, p.day, 30):
                busy[tools.user].append(span)
                meetings[span[0]] = people
        return (
            [(key, records[key]["name"], circle) for key, circle in circles.items() if circle],
            waiting,
            meetings,
        )

    def act(self, tools: Tools, p: Params, targets: Any) -> None:
        circles, waiting, meetings = targets
        chats = [(f"Circle of {name}", [mentor, *mentees]) for mentor, name, mentees in circles]
        made = tools.each(
            "create_chat",
            [{"name": name, "member_ids": people} for name, people in [*chats, (p.waiting, waiting)]],
        )
        admins = [(chat["chat_id"], circle[0]) for chat, circle in zip(made, circles, strict=False)]
        for_each(tools, "set_chat_role", "chat_id employee_id", admins, role="admin")
        tools.each(
            "create_meeting", [meeting_at(p.title, start, 30, people) for start, people in meetings.items()]
        )
