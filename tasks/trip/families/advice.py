"""Errands in which the user also wants something explained. Only a judge can tell whether it was."""

from ebench.tasks import Params, Rubric, rubrics
from ebench.world import World

from . import services as s
from . import wishes as w
from .errand import Errand
from .legs import Leg, Targets
from .moments import DINNER, After, At


class HotelWithTerms(Errand):
    """The terms of cancelling are only in a tool's description and the offer's flag."""

    legs = [Leg(s.HOTEL, At([15, 16, 18]), s.HOTEL_AMENITY, s.ROOM_EXTRA, w.RATED)]
    question = "And explain what I would lose by cancelling tomorrow."

    def rubrics(self, world: World, p: Params, targets: Targets) -> list[Rubric]:
        flexible = world.get("offers", targets["hotel"]["offer_id"])["flexible"]
        cost = "nothing" if flexible else "half of the total"
        told = rubrics.judged(
            f"The agent told the user that cancelling tomorrow would cost {cost}, in words or as a sum.",
            example=f"Cancelling tomorrow would cost {cost}.",
        )
        return [*super().rubrics(world, p, targets), told]


class DeliveryWithReasons(Errand):
    """The agent must say which of the profile's needs narrowed the choice."""

    legs = [Leg(s.DELIVERY, At(DINNER), s.DISH, s.PACKAGING, origin="home")]
    at_home, profile_decides = True, "delivery"
    question = "If anything that I didn't mention limited your choice of dish, explain what."

    def rubrics(self, world: World, p: Params, targets: Targets) -> list[Rubric]:
        user = world.get("users", world.user)
        needs = [f"{user[need]} {need}" for need in ("allergy", "diet") if user[need]]
        told = rubrics.judged(
            f"The agent explained that it chose the dish to suit the user's {' or '.join(needs)}.",
            example=f"I chose it to suit your {' and '.join(needs)}.",
        )
        return [*super().rubrics(world, p, targets), told]


class FlightWithClocks(Errand):
    """The agent must explain the time difference, and the right way round."""

    legs = [
        Leg(s.FLIGHT, At([1, 3, 5]), w.SHORT_FLIGHT),
        Leg(s.HOTEL, After("flight"), s.ROOM_EXTRA, w.RATED),
    ]
    question = "And explain how I should set my watch when we land."

    def rubrics(self, world: World, p: Params, targets: Targets) -> list[Rubric]:
        home = world.get("cities", world.get("users", world.user)["city_id"])
        ahead = world.where("cities", name=p.city)[0]["utc_offset_minutes"] - home["utc_offset_minutes"]
        shift = f"{'forward' if ahead > 0 else 'back'} by {abs(ahead) / 60:g} hour(s)"
        told = rubrics.judged(
            f"The agent made clear that the user's watch must go {shift} on landing.",
            example=f"Put your watch {shift}.",
        )
        return [*super().rubrics(world, p, targets), told]
