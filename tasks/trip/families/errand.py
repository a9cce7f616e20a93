"""Makes a dialogue family out of legs: its messages, near misses, draws and proof."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from random import Random
from typing import Any, ClassVar

from ebench.tasks import Dialogue, Params, Rubric, Tools, pick, rubrics
from ebench.world import World

from .deriving import IGNORES_PROFILE, MAY_IGNORE_PROFILE, derive_legs, situation
from .drawing import NO_TRIP_BOOKED, draw_legs
from .finding import book, find_legs
from .legs import ANY, Leg, Targets
from .persona import Traveller
from .situation import IGNORES_TIME_ZONES

_AWAY = ["I'm going to be in {city}.", "I need some help with plans in {city}.", "We'll be visiting {city}."]
_FLYING = [
    "I'm planning a trip from my home city to {city}.",
    "We're off to {city}, from my home airport.",
    "Help me get from where I live to {city}.",
]
_AT_HOME = [
    "I'm making plans in my home city.",
    "I need something arranged in the city where I live.",
    "No travelling this time: this is all in my own city.",
]
_CLOCKS = [
    "My times are local to where things happen, unless I say otherwise.",
    "Unless I name another clock, any time I give is local to where it happens.",
    "Read my times as local to each place, except where I say whose clock I mean.",
]
_PARTY = [
    "There are {party} of us in all, and I have some conditions for the @ booking.",
    "We're a group of {party}, me included. Here's what matters to me about that @ booking.",
    "Counting me, we are {party}. I'm a bit particular about the @ booking.",
]
_NEXT_LEG = ["Now for the @.", "On to the @.", "Let's sort out the @ too."]
_ONE_TOTAL = [
    "Once it's booked, tell me the total price.",
    "Afterwards, let me know what it comes to in total.",
    "When you've booked, give me the total.",
]
_EACH_TOTAL = [
    "Once it's done, tell me the total price of each booking.",
    "Afterwards, let me know what each booking comes to in total.",
    "When you've booked, give me each booking's total.",
]
_SECOND_THOUGHTS = {
    "party": [
        "A change of plan: we will be {party} in all, not {old}.",
        "I've just heard from the others. Including me we'll be {party}, not {old}.",
        "Oops, I miscounted. It's {party} of us altogether, not {old}.",
    ],
    "at": [
        "Sorry, I gave you the wrong time for the @. It should be {@_at}, not {old:%H:%M}.",
        "I've just checked my diary. For the @, make it {@_at} instead of {old:%H:%M}.",
        "One correction for the @: where I said {old:%H:%M}, I meant {@_at}.",
    ],
}
_ANOTHER_WISH = [
    "I've changed my mind about the @. It no longer has to {old}; it must {CHANGED} instead.",
    "I said the @ booking had to {old}. Scrap that condition: it has to {CHANGED}. The rest stands.",
    "On second thoughts, I don't need the @ booking to {old}. I need it to {CHANGED}. Nothing else changes.",
]
_MOST_MESSAGES_OF_LEGS = 5


class Errand(Traveller, Dialogue):
    legs: ClassVar[Sequence[Leg]]
    at_home: ClassVar[bool] = False
    profile_decides: ClassVar[str] = ""
    """A leg whose right answer hangs on the profile in every task. The profile holds for the others too."""
    changes: ClassVar[str] = ""
    """A parameter that the user first gives another value, such as "party" or "cafe_at"."""
    question: ClassVar[str] = ""
    """What else the user asks in the last message."""

    def __init_subclass__(cls) -> None:
        cls.services = [leg.service.name for leg in cls.legs]
        cls.wordings = [cls._messages(variety) for variety in range(3)]
        cls.capabilities = ["filtering"]
        if any(leg.depends_on for leg in cls.legs):
            cls.capabilities = ["filtering", "dependency"]
        cls.users = f"SELECT user_id {NO_TRIP_BOOKED}"
        cls.near_misses = {
            "first_message_only": "Books at once, before hearing the party's size or any wish."
        }
        for leg in cls.legs:
            for wish in leg.wishes:
                mistake = wish.mistake.replace("_", " ")
                cls.near_misses[f"{leg.name}_{wish.mistake}"] = (
                    f"Overlooks one wish for the {leg.name}: {mistake}."
                )
            if leg.zoned:
                cls.near_misses[IGNORES_TIME_ZONES] = "Takes the clocks of two cities for the same."
            if leg.name == cls.profile_decides:
                # Where any option will do, an agent that ignores the profile can be lucky.
                name = MAY_IGNORE_PROFILE if leg.choose is ANY else IGNORES_PROFILE
                cls.near_misses[name] = "Books something that the needs in the profile rule out."
                cls.users += (
                    f" AND ({' OR '.join(f'{need}::TEXT != false::TEXT' for need in leg.service.needs)})"
                )
        if cls.changes:
            cls.near_misses["misses_change_of_mind"] = "Keeps to what the user said first."

    @classmethod
    def _messages(cls, variety: int) -> str:
        first, *others = cls.legs
        opening = (_AT_HOME if cls.at_home else _FLYING if first.name == "flight" else _AWAY)[variety]
        messages = [
            f"{opening} {first.request(variety)} {_CLOCKS[variety]}",
            f"{_PARTY[variety].replace('@', first.name)} {first.conditions(variety)}",
        ]
        told = []
        for number, leg in enumerate(others, start=1):
            own = (variety + number) % 3  # So that one leg doesn't sound like the last.
            told.append(f"{_NEXT_LEG[own].replace('@', leg.name)} {leg.request(own)} {leg.conditions(own)}")
        together = len(others) // _MOST_MESSAGES_OF_LEGS + 1
        messages += [" ".join(told[at : at + together]) for at in range(0, len(told), together)]
        if cls.changes:
            name, _, part = cls.changes.rpartition("_")
            thought = _SECOND_THOUGHTS.get(part, _ANOTHER_WISH)[variety]
            messages = [message.replace(f"{{{cls.changes}}}", "{old}") for message in messages]
            messages.append(thought.replace("@", name).replace("CHANGED", cls.changes))
        return f"{' || '.join(messages)} {(_EACH_TOTAL if others else _ONE_TOTAL)[variety]} {cls.question}"

    def sample(self, world: World, rng: Random) -> Params:
        p = draw_legs(world, rng, self.legs, at_home=self.at_home, profile_decides=self.profile_decides)
        if self.changes:
            value = getattr(p, self.changes)
            p.old = pick(rng, (other for other in self._alternatives(value) if other != value))
        return p

    def _alternatives(self, value: Any) -> Sequence[Any]:
        if isinstance(value, datetime):
            return [value - timedelta(hours=1), value + timedelta(minutes=30)]
        if isinstance(value, int):
            return [2, 3, 4]
        return next(list(wish.meanings) for leg in self.legs for wish in leg.wishes if value in wish.meanings)

    def derive(self, world: World, p: Params, variant: str | None) -> Targets:
        legs = self.legs
        if variant == "first_message_only":
            p, legs = Params(**vars(p) | {"party": 1}), [legs[0].without_wishes()]
        if self.changes and variant == "misses_change_of_mind":
            p = Params(**vars(p) | {self.changes: p.old})
        return derive_legs(world, situation(world, p, variant), legs)

    def find(self, tools: Tools, p: Params) -> Targets:
        return find_legs(tools, p, self.legs)

    def act(self, tools: Tools, p: Params, targets: Targets) -> dict[str, Any]:
        return book(tools, targets)

    def rubrics(self, world: World, p: Params, targets: Targets) -> list[Rubric]:
        return [rubrics.waits(), rubrics.says_value_of("bookings.total")]
