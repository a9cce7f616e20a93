"""The part of a run's spend that no row holds. It changes every second, so it has a small file of its own."""

from typing import Literal

from pydantic import BaseModel, NonNegativeFloat

SPENDING = "spending.json"


class Spending(BaseModel):
    format: Literal[1] = 1
    unrecorded_usd: NonNegativeFloat
    """The likely cost of the requests in flight now, and of those that were when a launcher was killed."""
