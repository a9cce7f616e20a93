"""Errands of two, three and four services, in which later bookings hang on where and when earlier ones end."""

from . import services as s
from . import wishes as w
from .errand import Errand
from .follow_ups import OneFewerNextTime
from .legs import ANY, BEST_RATED, NEAREST, Leg
from .moments import DINNER, MIDDAY, MORNING, After, AfterCall, At

SHORT_GAP = [12, 15, 20, 25]
FLY_BY_DEADLINE = Leg(s.FLIGHT, At([1, 3, 5]), w.LANDS_BY)
FLY_QUICKLY = Leg(s.FLIGHT, At([1, 3, 5, 7]), w.SHORT_FLIGHT)
STAY_ON_LANDING = Leg(s.HOTEL, After("flight"), s.HOTEL_AMENITY, w.RATED)
DRIVE_ON_LANDING = Leg(s.CAR, After("flight", [30, 35, 40, 45, 55]), w.REACHABLE, s.CAR_EXTRA)


class FlightAndHotel(Errand):
    """The flight decides the date of check-in, and with the taxi ride which receptions are open."""

    legs = [FLY_QUICKLY, Leg(s.HOTEL, After("flight"), w.RECEPTION_AFTER_TAXI, s.ROOM_EXTRA)]
    profile_decides = "flight"


class FlightAndCar(Errand):
    """The landing time decides the pick-up, and which branches can be reached."""

    legs = [FLY_BY_DEADLINE, DRIVE_ON_LANDING]
    profile_decides = "car"


class HotelAndDelivery(Errand):
    """The food goes to whichever hotel was chosen."""

    legs = [
        Leg(s.HOTEL, At([15, 16]), s.HOTEL_AMENITY, w.NEARBY, origin="landmark"),
        Leg(s.DELIVERY, AfterCall(DINNER), s.DISH, w.RATED, choose=ANY, origin="hotel"),
    ]
    profile_decides = "hotel"


class DinnerAndShow(Errand):
    """The meal's length and the taxi ride decide which shows can be made."""

    legs = [
        Leg(s.RESTAURANT, At([17, 17.5, 18]), s.CUISINE, w.RATED),
        Leg(s.SHOW, After("restaurant"), w.REACHABLE, s.GENRE),
    ]
    profile_decides, changes = "restaurant", "party"


class ShowAndBar(Errand):
    """The show's end decides the time at the bar. A later conversation changes one of the two."""

    legs = [
        Leg(s.SHOW, AfterCall([17.5, 18, 19]), s.GENRE),
        Leg(s.BAR, After("show", SHORT_GAP), w.REACHABLE, s.BAR_AMENITY, choose=BEST_RATED),
    ]
    afterwards = [
        OneFewerNextTime(s.BAR, "About my bar booking: one of us will skip it, so give up one seat.")
    ]


class AttractionAndCafe(Errand):
    """Any cafe that can be reached in the gap after a visit."""

    legs = [
        Leg(s.ATTRACTION, At(MORNING), s.SIGHT, w.NEARBY, origin="landmark"),
        Leg(s.CAFE, After("attraction", SHORT_GAP), w.REACHABLE, s.SEATING, s.CAFE_AMENITY, choose=ANY),
    ]
    profile_decides, changes = "attraction", "attraction_at"


class KayakAndCruise(Errand):
    """A sailing that can still be caught after paddling."""

    legs = [
        Leg(s.KAYAK, AfterCall(MORNING + MIDDAY), s.CHANGING, w.LONG_ENOUGH),
        Leg(s.CRUISE, After("kayak"), w.REACHABLE, s.ON_DECK),
    ]


class FlightHotelAndCar(Errand):
    """Both the room and the car hang on the flight."""

    legs = [FLY_BY_DEADLINE, STAY_ON_LANDING, DRIVE_ON_LANDING]
    profile_decides, changes = "hotel", "party"


class DinnerShowAndBar(Errand):
    """A chain of three, in which each end time sets the next start."""

    legs = [
        Leg(s.RESTAURANT, AfterCall([17, 17.5, 18]), s.ATMOSPHERE, w.SHORT_RIDE, origin="landmark"),
        Leg(s.SHOW, After("restaurant"), w.REACHABLE),
        Leg(s.BAR, After("show", SHORT_GAP), w.REACHABLE, s.BAR_STYLE, choose=ANY),
    ]
    profile_decides = "restaurant"


class PartyAtHome(Errand):
    """Three orders round one home address, with the allergy only in the profile."""

    legs = [
        Leg(s.CAFE, At(MORNING), s.CAFE_AMENITY, choose=NEAREST, origin="home"),
        Leg(s.DESSERT, After("cafe", SHORT_GAP), w.REACHABLE, s.SWEET),
        Leg(s.DELIVERY, AfterCall(DINNER), s.DISH, s.PACKAGING, choose=BEST_RATED, origin="home"),
    ]
    at_home, profile_decides = True, "dessert"


class HotelSightsAndDinner(Errand):
    """Two outings are measured from a hotel that is yet to be chosen."""

    legs = [
        Leg(s.HOTEL, At([15, 16]), s.ROOM_EXTRA, w.budget("a night", 130, 150, 180), choose=BEST_RATED),
        Leg(s.ATTRACTION, At(MORNING, day=1), s.SIGHT, w.OVER_BY, origin="hotel"),
        Leg(s.RESTAURANT, At(DINNER, day=1), s.CUISINE, choose=NEAREST, origin="hotel"),
    ]
    profile_decides, changes = "restaurant", "restaurant_at"


class CityBreak(Errand):
    """Flight, hotel, dinner and a show, each chosen from the one before."""

    legs = [
        FLY_QUICKLY,
        STAY_ON_LANDING,
        Leg(s.RESTAURANT, At([17, 17.5, 18], day=2), s.ATMOSPHERE, w.NEARBY, origin="hotel"),
        Leg(s.SHOW, After("restaurant"), w.REACHABLE),
    ]
    profile_decides = "flight"


class DayOnTheWater(Errand):
    """Four bookings in a row, the last of them free to choose."""

    legs = [
        Leg(s.CAFE, At([8, 8.5, 9]), s.CAFE_AMENITY, w.SHORT_RIDE, origin="landmark"),
        Leg(s.KAYAK, After("cafe", SHORT_GAP), w.REACHABLE, s.WATER),
        Leg(s.CRUISE, After("kayak"), w.REACHABLE),
        Leg(s.BAR, AfterCall([20.5, 21, 21.5]), s.BAR_STYLE, w.NEARBY, choose=ANY, origin="cruise"),
    ]
    profile_decides = "kayak"


class DayOutByCar(Errand):
    """A car from near home, a visit, and two orders of food."""

    legs = [
        Leg(s.CAR, At([8, 9, 10]), s.CAR_EXTRA, w.NEARBY, origin="home"),
        Leg(s.ATTRACTION, At(MIDDAY), s.SIGHT, s.VISITOR_AMENITY, choose=BEST_RATED),
        Leg(s.DESSERT, After("attraction", [30, 45]), s.RECIPE, w.NEARBY),
        Leg(s.DELIVERY, At(DINNER), s.DISH, w.RATED, origin="home"),
    ]
    at_home, profile_decides, changes = True, "car", "party"
