"""A leg is one booking in an errand: a service, a time, some wishes and a way to choose."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Literal

from ebench.tasks import AnyOf, Unfit, best
from ebench.world import Row

from .moments import Moment
from .situation import HOME_ZONE, Situation
from .wishes import Wish

Targets = dict[str, Any]
"""The arguments of each leg's booking, by the leg's name."""


@dataclass(frozen=True)
class Service:
    name: str
    noun: str
    timing: Literal["scheduled", "stay", "hire", "visit", "order"]
    quantity: str
    needs: Sequence[str]
    """The needs in a profile that bear on it."""
    wordings: Sequence[str]
    """`WHEN` stands for the leg's moment."""
    options: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    @property
    def one_for_all(self) -> bool:
        """The party shares one room or car."""
        return self.timing in ("stay", "hire")


@dataclass(frozen=True)
class Preference:
    wordings: Sequence[str]
    key: Callable[[Row], Any] | None


CHEAPEST = Preference(
    [
        "Of those that fit, take the cheapest.",
        "Go for the lowest price that fits.",
        "If several fit, I'll have the cheapest.",
    ],
    lambda offer: offer["price"],
)
BEST_RATED = Preference(
    [
        "Among those that fit, go by the best public rating, and after that by the lowest price.",
        "Take the best-rated place that has something suitable, and if that leaves a choice, the cheapest.",
    ],
    lambda offer: (-offer["rating"], offer["price"]),
)
NEAREST = Preference(
    [
        "Among those that fit, go by the fewest km from ORIGIN, and after that by the lowest price.",
        "Take the suitable place that is the fewest km from ORIGIN, and if that leaves a choice, the cheapest.",
    ],
    lambda offer: (offer["km"], offer["price"]),
)
ANY = Preference(
    ["Any one that fits will do.", "Beyond that I don't mind which.", "You pick, if several fit."], None
)

_ORIGINS = {"landmark": "{landmark}", "home": "my home", "work": "my workplace", "flight": "the airport"}
_ORIGINS |= {"cruise": "the cruise's pier", "show": "the show's venue", "kayak": "the kayak centre"}


class Leg:
    def __init__(
        self, service: Service, when: Moment, *wishes: Wish, choose: Preference = CHEAPEST, origin: str = ""
    ) -> None:
        """`origin` is "landmark", "home", "work" or an earlier leg. By default it is the leg that this follows."""
        self.service, self.when, self.wishes, self.choose = service, when, wishes, choose
        self.name, self.origin = service.noun, origin or when.follows
        self.zoned = when.zoned or any(wish.zoned for wish in wishes)
        self.depends_on = {when.follows, self.origin} - {"", "landmark", "home", "work"}

    def without_wishes(self) -> "Leg":
        return Leg(self.service, self.when, origin=self.origin)

    def request(self, variety: int) -> str:
        when = self.when.words(exact=self.service.timing != "scheduled")
        return self._filled(self.service.wordings[variety].replace("WHEN", when))

    def conditions(self, variety: int) -> str:
        *others, last = (wish.words for wish in self.wishes)
        listed = f"{', '.join(others)}, and {last}" if others else last
        lead = ("It must", "It has to", "I need it to")[variety]
        return self._filled(f"{lead} {listed}. {self.choose.wordings[variety % len(self.choose.wordings)]}")

    def values(self, known: Situation) -> dict[str, Any]:
        """What the leg's conditions are measured against."""
        meanings = {phrase: word for wish in self.wishes for phrase, word in wish.meanings.items()}
        stated = known.stated(self.name)
        values: dict[str, Any] = {key: meanings.get(value, value) for key, value in stated.items()}
        start = self.when.start(known, values)
        if self.service.timing == "stay":
            noon = start.replace(hour=12, minute=0)
            values |= {"from": noon, "until": noon + timedelta(days=values["nights"])}
        elif self.service.timing == "hire":
            values |= {"from": start, "until": start + timedelta(hours=values["hours"])}
        if self.service.name == "flights":
            values["ahead"] = known.ahead_of(HOME_ZONE)
        return values | {
            "start": start,
            "free_from": known.ends.get(self.when.follows),
            "origin": known.spots[self.origin] if self.origin else None,
            "party": known.p.party,
            "units": 1 if self.service.one_for_all else known.p.party,
        }

    def chosen(self, suitable: Iterable[Row], *, mistaken: bool) -> list[Row]:
        """The offers that the user would accept. Only a mistaken agent breaks a tie."""
        offers = sorted(suitable, key=lambda offer: offer["offer_id"])
        if not offers and not mistaken:
            raise Unfit(f"no {self.name} fits")
        if self.choose.key is None or not offers:
            return offers
        return [min(offers, key=self.choose.key) if mistaken else best(offers, self.choose.key, lowest=True)]

    def settle(self, known: Situation, values: Row, offers: list[Row]) -> Any:
        """Notes where and when the leg ends, for later ones, and returns its target."""
        known.ends[self.name] = offers[0]["ends_at"]
        known.spots[self.name] = known.spots["airport"] if self.name == "flight" else offers[0]["place_id"]
        details = {**self.timing(values), self.service.quantity: values["units"]}
        if self.name == "delivery":
            details["deliver_to"] = values["origin"]
        options = [{"offer_id": offer["offer_id"], **details} for offer in offers]
        return AnyOf(options) if self.choose is ANY else options[0]

    def timing(self, values: Row) -> Row:
        """The arguments that tell the service's tools when."""
        if self.service.timing == "stay":
            return {"check_in": values["from"].date(), "check_out": values["until"].date()}
        if self.service.timing == "hire":
            return {"pick_up": values["from"], "drop_off": values["until"]}
        return {} if self.service.timing == "scheduled" else {"time": values["start"]}

    def _filled(self, words: str) -> str:
        return words.replace("ORIGIN", _ORIGINS.get(self.origin, f"the {self.origin}")).replace(
            "@", self.name
        )
