"""The ways in which a booking takes up time. Each service uses one."""

import math
from datetime import datetime, time, timedelta
from typing import Any

from ebench.world import Day, Row, Time, ToolError

Span = tuple[datetime, datetime]

LONGEST_HIRE_DAYS = 30


class Timing:
    """Something scheduled: the offer has its own times."""

    arguments: dict[str, Any] = {}
    rule = ""

    def span(self, offer: Row, when: Row) -> Span:
        return offer["starts_at"], offer["ends_at"]

    def when(self, booking: Row) -> Row:
        """The arguments that give a booking's span."""
        return dict(zip(self.arguments, (booking["starts_at"], booking["ends_at"]), strict=False))

    def periods(self, span: Span) -> int:
        """How many times the price is due."""
        return 1

    def needs_open(self, span: Span) -> list[Span]:
        return []

    def competes(self, span: Span, booking: Row) -> bool:
        """Whether a booking of the same offer draws on the same stock."""
        return True


class Visit(Timing):
    arguments = {"time": Time}
    rule = "The place must be open from the time booked until the offer's minutes are over."

    def span(self, offer: Row, when: Row) -> Span:
        return when["time"], when["time"] + timedelta(minutes=offer["minutes"] or 0)

    def needs_open(self, span: Span) -> list[Span]:
        return [span]

    def competes(self, span: Span, booking: Row) -> bool:
        return bool(booking["starts_at"] < span[1] and span[0] < booking["ends_at"])


class Order(Visit):
    rule = "The place must be open at that time. Stock is by the day."

    def competes(self, span: Span, booking: Row) -> bool:
        return bool(booking["starts_at"].date() == span[0].date())


class Hire(Visit):
    arguments = {"pick_up": Time, "drop_off": Time}
    rule = "The branch must be open at both times. Each 24 hours begun is charged as a day."

    def span(self, offer: Row, when: Row) -> Span:
        start, end = self._ends(when)
        first, last = self.arguments
        if not start < end <= start + timedelta(days=LONGEST_HIRE_DAYS):
            raise ToolError(f"{last} must be after {first}, by at most {LONGEST_HIRE_DAYS} days.")
        return start, end

    def periods(self, span: Span) -> int:
        return math.ceil((span[1] - span[0]) / timedelta(days=1))

    def needs_open(self, span: Span) -> list[Span]:
        return [(moment, moment) for moment in span]

    def _ends(self, when: Row) -> Span:
        return when["pick_up"], when["drop_off"]


class Stay(Hire):
    arguments = {"check_in": Day, "check_out": Day}
    rule = "Guests can check in whenever the reception is open, which booking does not check."

    def when(self, booking: Row) -> Row:
        return {name: moment.date() for name, moment in super().when(booking).items()}

    def needs_open(self, span: Span) -> list[Span]:
        return []

    def _ends(self, when: Row) -> Span:
        return datetime.combine(when["check_in"], time(12)), datetime.combine(when["check_out"], time(12))
