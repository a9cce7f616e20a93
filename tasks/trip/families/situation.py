"""What is known while an errand is planned. `derive` fills it from the world, and `find` from the tools."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from ebench.tasks import Params
from ebench.world import Row

IGNORES_TIME_ZONES = "ignores_time_zones"
HOME_ZONE = "my home city's"


@dataclass
class Situation:
    p: Params
    home_city: str
    age: int
    needs: Row
    offsets: dict[str, int]
    """Minutes ahead of UTC, by city."""
    spots: dict[str, str]
    """The place_id of "home", "work", "landmark" and "airport", and of where each leg chosen so far ends."""
    variant: str | None = None
    ends: dict[str, datetime] = field(default_factory=dict)
    """When each leg chosen so far ends."""

    @property
    def city(self) -> str:
        return str(getattr(self.p, "city", self.home_city))

    def stated(self, leg_name: str) -> dict[str, Any]:
        """One leg's parameters, without their prefix."""
        prefix = f"{leg_name}_"
        return {
            key.removeprefix(prefix): value for key, value in vars(self.p).items() if key.startswith(prefix)
        }

    def ahead_of(self, zone: str) -> timedelta:
        """How far the clocks of the errand's city are ahead of another's."""
        if self.variant == IGNORES_TIME_ZONES:
            return timedelta()
        other = self.home_city if zone == HOME_ZONE else zone
        return timedelta(minutes=self.offsets[self.city] - self.offsets[other])
