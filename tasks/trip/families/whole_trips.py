"""Errands of eight, eleven and twelve services, over several days round one hotel."""

from . import services as s
from . import wishes as w
from .errand import Errand
from .legs import BEST_RATED, NEAREST, Leg
from .moments import DINNER, MORNING, After, AfterCall, At
from .several_services import FLY_BY_DEADLINE, FLY_QUICKLY, SHORT_GAP, STAY_ON_LANDING

# A flight can land two dates after it leaves, so outings begin on the day after that.
BREAKFAST = Leg(s.CAFE, At([8, 9, 9.5], day=3), s.CAFE_AMENITY, w.SHORT_RIDE, origin="hotel")
SIGHTSEEING = Leg(s.ATTRACTION, After("cafe", [*SHORT_GAP, 30]), w.REACHABLE)
TREAT = Leg(s.DESSERT, At([14, 15, 16], day=3), s.SWEET, choose=NEAREST, origin="attraction")
EVENING_MEAL = Leg(s.RESTAURANT, AfterCall(DINNER, day=3), s.ATMOSPHERE, w.SHORT_RIDE, origin="hotel")
PADDLE = Leg(s.KAYAK, At([8, 9, 9.5], day=4), s.CHANGING, choose=BEST_RATED)
SAIL = Leg(s.CRUISE, At([12.5, 13], day=4), s.ON_DECK)
NIGHT_OUT = Leg(s.SHOW, At([18, 18.5], day=5), s.GENRE)
NIGHTCAP = Leg(s.BAR, After("show", SHORT_GAP), w.REACHABLE, s.BAR_AMENITY)
WHEELS = Leg(s.CAR, At(MORNING, day=5), s.CAR_EXTRA, w.NEARBY, origin="hotel")
NIGHT_IN = Leg(s.DELIVERY, At([21, 21.5], day=4), s.DISH, origin="hotel")


class CultureTrip(Errand):
    """Eight services, from the flight to a last drink."""

    legs = [FLY_QUICKLY, STAY_ON_LANDING, BREAKFAST, SIGHTSEEING, TREAT, EVENING_MEAL, NIGHT_OUT, NIGHTCAP]
    profile_decides = "dessert"


class OutdoorTrip(Errand):
    """Eight services, and the party's size changes once all has been said."""

    legs = [FLY_BY_DEADLINE, STAY_ON_LANDING, EVENING_MEAL, PADDLE, SAIL, NIGHT_IN, WHEELS, NIGHT_OUT]
    profile_decides, changes = "kayak", "party"


class WholeHoliday(Errand):
    """Every service but delivery."""

    legs = [*CultureTrip.legs[:6], PADDLE, SAIL, WHEELS, NIGHT_OUT, NIGHTCAP]
    profile_decides = "flight"


class Everything(Errand):
    """All twelve services, with a change of mind."""

    legs = [FLY_BY_DEADLINE, *WholeHoliday.legs[1:], NIGHT_IN]
    profile_decides, changes = "delivery", "kayak_at"
