"""Six weeks of meetings: weekly series, one-to-ones, project meetings and a few set up twice."""

from datetime import date, datetime, time, timedelta

from ebench.world import Filling, Row, fills

from . import vocabulary as words
from .organisation import TEAM_DEPTH, colleagues, depth_of
from .timeline import employed_on, office_moment, workday, workdays

_STARTS = [9, 9.5, 10, 10, 10, 10.5, 11, 11, 11, 13, 13.5, 14, 14, 14, 15, 15, 15.5, 16]
_RESPONSES = ["accepted", "tentative", "declined", "pending"]


class _Diary:
    """Schedules one organiser's meetings, which never overlap each other."""

    def __init__(self, f: Filling, organiser_id: str) -> None:
        self.f, self.organiser_id = f, organiser_id
        self.taken: list[tuple[datetime, datetime]] = []

    def schedule(
        self, title: str, day: date, minutes: int, people: list[Row], hour: float | None = None
    ) -> None:
        f, rng = self.f, self.f.rng
        starts = datetime.combine(day, time()) + timedelta(hours=hour or rng.choice(_STARTS))
        ends = starts + timedelta(minutes=minutes)
        created = office_moment(f, min(workday(f, -24, -1), day - timedelta(7)))
        invitees = {
            person["employee_id"]: person
            for person in people
            if employed_on(person, created.date()) and person["employee_id"] != self.organiser_id
        }
        if not invitees or any(start < ends and starts < end for start, end in self.taken):
            return
        self.taken.append((starts, ends))
        status = "cancelled" if rng.random() < 0.06 else "held" if starts < f.world.now else "scheduled"
        meeting = f.world.insert(
            "meetings",
            title=title,
            agenda=rng.choice(words.AGENDAS).format(rng.choice(words.THINGS)) if rng.random() < 0.6 else None,
            organiser_id=self.organiser_id,
            starts_at=starts,
            ends_at=ends,
            status=status,
            created_at=created,
        )
        f.world.insert(
            "participants",
            meeting_id=meeting["meeting_id"],
            employee_id=self.organiser_id,
            role="organiser",
            response="accepted",
            attended=True if status == "held" else None,
        )
        for person in invitees.values():
            self._invite(meeting, person, optional=len(invitees) > 1 and rng.random() < 0.27)

    def _invite(self, meeting: Row, person: Row, *, optional: bool) -> None:
        rng, held = self.f.rng, meeting["status"] == "held"
        unanswered = 6 if held else 60 if person["level"] >= 7 else 26
        response = rng.choices(_RESPONSES, [52, 9, 13, unanswered])[0]
        came = rng.random() < {"accepted": 0.85, "declined": 0.04}.get(response, 0.55)
        self.f.world.insert(
            "participants",
            meeting_id=meeting["meeting_id"],
            employee_id=person["employee_id"],
            role="optional" if optional else "required",
            response=response,
            attended=came and employed_on(person, meeting["starts_at"].date()) if held else None,
        )


@fills("participants")
def meetings_with_participants(f: Filling) -> None:
    world, rng, days = f.world, f.rng, workdays(f)
    for department in world.where("departments"):
        key, depth = department["department_id"], depth_of(world, department)
        diary = _Diary(f, department["head_id"])
        own, reports = (
            world.where("employees", department_id=key),
            world.where("employees", manager_id=diary.organiser_id),
        )
        weekday, hour = rng.randrange(5), rng.choice(_STARTS)
        regulars = [person for person in own if rng.random() < 0.9] if depth == TEAM_DEPTH else reports
        for day in days[weekday::5]:
            diary.schedule(f"{department['name']} weekly", day, 60, regulars, hour)
        for report in rng.sample(reports, len(reports) // 2):
            title = rng.choice([f"1:1 with {report['name']}", "Catch-up", "Career chat"])
            diary.schedule(title, rng.choice(days), 30, [report])
        if depth >= TEAM_DEPTH - 1:
            _project_meetings(f, diary, key, days)
        for lead in (person for person in own if person["level"] == 6):
            crew, huddles = (
                world.where("employees", manager_id=lead["employee_id"]),
                _Diary(f, lead["employee_id"]),
            )
            for day in rng.sample(days, 2):
                huddles.schedule(f"{rng.choice(words.PROJECTS)} huddle", day, 30, crew)


def _project_meetings(f: Filling, diary: _Diary, department_id: str, days: list[date]) -> None:
    rng = f.rng
    division = colleagues(f.world, department_id, TEAM_DEPTH)
    peers = [person for person in division if person["level"] >= 7]
    circle = f.world.where("employees", department_id=department_id) + rng.sample(division, 18)
    rng.shuffle(circle)
    closeness = [1 / (rank + 4) for rank in range(len(circle))]
    projects = rng.sample(words.PROJECTS, 4)

    def guests() -> list[Row]:
        return rng.choices(circle, closeness, k=rng.choice([2, 4, 6, 8, 11, 14, 20])) + rng.sample(
            peers, rng.randint(0, 3)
        )

    for _ in range(rng.randint(32, 40)):
        title, day = f"{rng.choice(projects)} {rng.choice(words.OCCASIONS)}", rng.choice(days)
        people, minutes = guests(), rng.choice([30, 30, 45, 60, 60, 60, 90, 120])
        diary.schedule(title, day, minutes, people)
        if day >= f.world.now.date() and rng.random() < 0.2:
            diary.schedule(title, day, minutes, people[::2] + guests()[:4])


@fills("bookings", second_pass=True)
def bookings(f: Filling) -> None:
    world, rng = f.world, f.rng
    taken: dict[tuple[str, date], list[Row]] = {}
    for meeting in world.where("meetings"):
        if meeting["status"] == "cancelled" or rng.random() < 0.17:
            continue
        people = world.where("participants", meeting_id=meeting["meeting_id"])
        # Some meetings have grown since their room was booked.
        size = sum(person["response"] != "declined" for person in people) * rng.choice([0.7, 1, 1, 1.2])
        home = world.get("employees", meeting["organiser_id"])["building_id"]
        span = {"starts_at": meeting["starts_at"], "ends_at": meeting["ends_at"]}
        for room in sorted(world.where("rooms", building_id=home), key=lambda room: room["seats"]):
            others = taken.setdefault((room["room_id"], meeting["starts_at"].date()), [])
            clash = any(
                one["starts_at"] < span["ends_at"] and span["starts_at"] < one["ends_at"] for one in others
            )
            if room["seats"] >= size and not clash:
                others.append(
                    world.insert(
                        "bookings", meeting_id=meeting["meeting_id"], room_id=room["room_id"], **span
                    )
                )
                break
