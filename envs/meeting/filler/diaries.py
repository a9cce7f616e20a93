"""What meetings put in people's calendars and leave behind, and the blocks that people set themselves."""

from datetime import datetime, time, timedelta

from ebench.world import Filling, fills

from . import vocabulary as words
from .timeline import workdays


@fills("calendar_entries", second_pass=True)
def calendar_entries(f: Filling) -> None:
    world, rng = f.world, f.rng
    for place in world.where("participants"):
        meeting = world.get("meetings", place["meeting_id"])
        if meeting["status"] != "cancelled" and place["response"] != "declined":
            shown = {name: meeting[name] for name in ("meeting_id", "title", "starts_at", "ends_at")}
            world.insert("calendar_entries", employee_id=place["employee_id"], kind="meeting", **shown)
    ahead = [day for day in workdays(f) if day >= world.now.date()]
    for person in world.where("employees", status="active"):
        for day in sorted(
            rng.sample(ahead, rng.randint(7, 11) if person["level"] >= 7 else rng.randint(0, 3))
        ):
            focus = rng.random() < 0.7
            starts = datetime.combine(day, time(rng.choice([9, 9, 10, 11, 13, 14, 15])))
            world.insert(
                "calendar_entries",
                employee_id=person["employee_id"],
                kind="focus" if focus else "personal",
                title=rng.choice(["Focus time", "Writing", "No meetings"] if focus else words.ERRANDS),
                starts_at=starts,
                ends_at=starts + timedelta(hours=rng.choice([1, 2, 2]) if focus else 1),
            )


@fills("meeting_notes", second_pass=True)
def meeting_notes(f: Filling) -> None:
    for meeting in f.world.where("meetings", status="held"):
        present = f.world.where("participants", meeting_id=meeting["meeting_id"], attended=True)
        for _ in range(f.rng.choice([0, 0, 1, 1, 2])):
            f.world.insert(
                "meeting_notes",
                meeting_id=meeting["meeting_id"],
                author_id=f.rng.choice(present)["employee_id"],
                text=f.rng.choice(words.NOTES).format(f.rng.choice(words.THINGS)),
                written_at=meeting["ends_at"] + timedelta(minutes=f.rng.randrange(90)),
            )


@fills("action_items", second_pass=True)
def action_items(f: Filling) -> None:
    rng = f.rng
    for meeting in f.world.where("meetings", status="held"):
        present = f.world.where("participants", meeting_id=meeting["meeting_id"], attended=True)
        for _ in range(rng.choice([0, 1, 2, 3, 4, 5]) if len(present) > 2 else 0):
            due_on = meeting["starts_at"].date() + timedelta(rng.choice([7, 7, 14, 14, 21, 28]))
            f.world.insert(
                "action_items",
                meeting_id=meeting["meeting_id"],
                title=rng.choice(words.CHORES).format(rng.choice(words.THINGS)),
                raised_by=meeting["organiser_id"]
                if rng.random() < 0.9
                else rng.choice(present)["employee_id"],
                assignee_id=rng.choice(present)["employee_id"],
                due_on=due_on,
                priority=rng.choices(["low", "normal", "high"], [3, 5, 3])[0],
                status=rng.choices(["open", "done", "dropped"], [14, 5, 1])[0],
            )
