"""The ways in which a user says when. In a wording, `@` stands for the leg's name."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from random import Random
from typing import Any

from ebench.world import Row

from .situation import HOME_ZONE, Situation

MORNING, MIDDAY, AFTERNOON = [9, 9.5, 10, 10.5], [11.5, 12, 12.5, 13], [14, 14.5, 15, 16]
DINNER, LATE = [18, 18.5, 19, 19.5, 20], [20.5, 21, 21.5, 22]
AFTER_THE_CALL = timedelta(minutes=45)


@dataclass(frozen=True)
class At:
    """A local time, drawn from these hours, so many days into the errand."""

    hours: Sequence[float]
    day: int = 0

    zoned = False
    follows = ""

    def words(self, *, exact: bool) -> str:
        return "on {@_at}" if exact else "{@_at}"

    def draw(self, known: Situation, first_day: date, rng: Random) -> dict[str, Any]:
        midnight = datetime.combine(first_day, time())
        return {"at": midnight + timedelta(days=self.day, hours=rng.choice(self.hours))}

    def start(self, known: Situation, stated: Row) -> datetime:
        at: datetime = stated["at"]
        return at


class AfterCall(At):
    """The same, but told by another city's clock."""

    zoned = True

    def words(self, *, exact: bool) -> str:
        return "exactly " * exact + "45 minutes after I get off a call (it ends on {@_at}, {@_zone} time)"

    def draw(self, known: Situation, first_day: date, rng: Random) -> dict[str, Any]:
        elsewhere = [city for city in sorted(known.offsets) if city != known.city]
        zone = rng.choice(elsewhere + [HOME_ZONE] * len(elsewhere) * (known.city != known.home_city))
        local = super().draw(known, first_day, rng)["at"]
        return {"at": local - AFTER_THE_CALL - known.ahead_of(zone), "zone": zone}

    def start(self, known: Situation, stated: Row) -> datetime:
        return super().start(known, stated) + AFTER_THE_CALL + known.ahead_of(stated["zone"])


@dataclass(frozen=True)
class After:
    """When an earlier leg ends, or one of these numbers of minutes later."""

    follows: str
    gaps: Sequence[int] = ()

    zoned = False
    day = 0

    def words(self, *, exact: bool) -> str:
        ends = "we land" if self.follows == "flight" else f"the {self.follows} booking ends"
        if self.gaps:
            return f"exactly {{@_gap}} minutes after {ends}"
        return "on that flight" if exact else f"the moment {ends}"

    def draw(self, known: Situation, first_day: date, rng: Random) -> dict[str, Any]:
        return {"gap": rng.choice(self.gaps)} if self.gaps else {}

    def start(self, known: Situation, stated: Row) -> datetime:
        return known.ends[self.follows] + timedelta(minutes=stated.get("gap", 0))


Moment = At | After
