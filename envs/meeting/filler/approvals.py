"""Transfers and time off, decided and pending."""

from datetime import timedelta

from ebench.world import Filling, fills

from . import vocabulary as words
from .organisation import teams
from .timeline import employed_on, office_moment, workday


@fills("transfers")
def transfers(f: Filling) -> None:
    all_teams = teams(f.world)
    for index, home in enumerate(all_teams):
        nearby = [team for team in all_teams[max(0, index - 4) : index + 5] if team is not home]
        for person in f.world.where("employees", department_id=home["department_id"], status="active"):
            asked = office_moment(f, workday(f, -300, -30))
            if not nearby or person["level"] > 5 or f.rng.random() > 0.45:
                continue
            status = f.rng.choices(["pending", "approved", "rejected"], [6, 2, 2])[0]
            if status == "pending" or not employed_on(person, asked.date()):
                status, asked = "pending", office_moment(f, workday(f, -20, -1))
            other = f.rng.choice(nearby)
            source, target = (other, home) if status == "approved" else (home, other)
            if employed_on(person, asked.date()):
                f.world.insert(
                    "transfers",
                    employee_id=person["employee_id"],
                    from_department_id=source["department_id"],
                    to_department_id=target["department_id"],
                    requested_by=source["head_id"],
                    requested_at=asked,
                    reason=f.rng.choice(words.TRANSFER_REASONS),
                    status=status,
                    decided_by=None if status == "pending" else target["head_id"],
                    decided_at=None if status == "pending" else asked + timedelta(7),
                )


@fills("time_off")
def time_off(f: Filling) -> None:
    today = f.world.now.date()
    for person in f.world.where("employees", status="active"):
        # The windows are far enough apart that one person's requests never overlap.
        for earliest, latest, chance in ((-30, -10, 0.25), (0, 4, 0.35), (9, 17, 0.75), (28, 45, 0.2)):
            first = workday(f, earliest, latest)
            asked = office_moment(f, min(workday(f, -25, -1), first - timedelta(7)))
            if f.rng.random() > chance or not employed_on(person, asked.date()) or not person["manager_id"]:
                continue
            last = first + timedelta(f.rng.randint(0, 4 - first.weekday()))
            status = f.rng.choices(["pending", "approved", "rejected"], [6 * (first > today), 4, 1])[0]
            f.world.insert(
                "time_off",
                employee_id=person["employee_id"],
                kind=f.rng.choices(["holiday", "training", "family"], [7, 2, 1])[0],
                first_day=first,
                last_day=last,
                note=f.rng.choice([None, None, None, "Reachable by phone.", "Cover is arranged."]),
                requested_at=asked,
                status=status,
                decided_by=None if status == "pending" else person["manager_id"],
            )
