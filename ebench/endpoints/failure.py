"""A request that got no usable reply. It is never the model's fault, so it is never graded."""

from dataclasses import dataclass
from typing import Literal

from ebench.episode.turn import Usage

Kind = Literal["rate_limit", "outage", "timeout", "request", "filtered", "unusable", "fatal"]
"""
rate_limit  the endpoint wants fewer requests
outage      no connection, or a 502, 503 or 504: the endpoint as a whole is down
timeout     we gave up waiting, and may be billed all the same
request     this request failed, and others may not: a 500, a cut-off body, an unexplained 400
filtered    a content filter withheld the reply
unusable    a judge's reply held no verdict
fatal       no request can work until the user acts: a wrong key, no credit, an unknown model
"""


@dataclass
class Failure:
    kind: Kind
    message: str
    """For the user, with no key in it."""
    retry_after: float | None = None
    usage: Usage | None = None
    """What the endpoint billed for the failed request, if it said."""
    maybe_billed: bool = False
    """It said nothing, but may have run the model: the budget counts an estimate."""
