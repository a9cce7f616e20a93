"""Two errands for each service alone. Mostly, one has a single best answer, and the other several right ones."""

from . import services as s
from . import wishes as w
from .errand import Errand
from .follow_ups import HalfAnHourLater, OneFewerNextTime
from .legs import ANY, BEST_RATED, NEAREST, Leg
from .moments import AFTERNOON, DINNER, LATE, MIDDAY, MORNING, AfterCall, At


class FlightByHomeClock(Errand):
    """A deadline in one time zone, and arrivals listed in another."""

    legs = [Leg(s.FLIGHT, At([1, 3, 5, 6]), w.LANDS_BY, s.ON_BOARD)]
    profile_decides = "flight"


class ShortFlight(Errand):
    """No tool gives a flight's length, and its two local times are by different clocks."""

    legs = [Leg(s.FLIGHT, At([1, 3, 5, 7]), w.SHORT_FLIGHT, w.FLEXIBLE)]
    changes = "party"


class HotelLateArrival(Errand):
    """The arrival is told by another clock, and receptions close."""

    legs = [Leg(s.HOTEL, AfterCall([7.5, 12.5, 19.5, 20.5, 22.5]), w.RECEPTION_OPEN, s.ROOM_EXTRA, w.RATED)]
    profile_decides = "hotel"


class HotelNearLandmark(Errand):
    """Any room within a distance and a budget, after the wanted amenity changes."""

    nightly = w.budget("a night", 130, 150, 170, 190, 210)
    legs = [Leg(s.HOTEL, At(AFTERNOON), s.HOTEL_AMENITY, w.NEARBY, nightly, choose=ANY, origin="landmark")]
    changes = "hotel_amenity"


class CarAfterCall(Errand):
    """The branch must be open twice, and the driver's licence and age are only in the profile."""

    legs = [Leg(s.CAR, AfterCall(MORNING + AFTERNOON), s.CAR_EXTRA, w.SHORT_RIDE, origin="landmark")]
    profile_decides = "car"


class CarNearHome(Errand):
    """Any car near an address that only the profile gives."""

    daily = w.budget("a day", 40, 45, 50, 60, 70)
    legs = [Leg(s.CAR, At(MORNING), w.NEARBY, daily, w.FLEXIBLE, choose=ANY, origin="home")]
    at_home, changes = True, "car_at"


class AttractionAfterCall(Errand):
    """The best-rated visit that fits before closing time."""

    legs = [Leg(s.ATTRACTION, AfterCall(MIDDAY + AFTERNOON), s.SIGHT, w.LONG_ENOUGH, choose=BEST_RATED)]
    profile_decides = "attraction"


class AttractionBeforeAppointment(Errand):
    """Any visit whose length and taxi ride together meet a deadline."""

    legs = [
        Leg(s.ATTRACTION, At(MORNING), s.SIGHT, s.VISITOR_AMENITY, w.OVER_BY, choose=ANY, origin="landmark")
    ]
    changes = "attraction_category"


class DinnerAfterCall(Errand):
    """The nearest table, at a time told by another clock, and then moved."""

    legs = [Leg(s.RESTAURANT, AfterCall(DINNER), s.CUISINE, w.RATED, choose=NEAREST, origin="landmark")]
    profile_decides = "restaurant"
    afterwards = [
        HalfAnHourLater(s.RESTAURANT, "The call will overrun. Same table, but half an hour later, please.")
    ]


class DinnerSomewhereNew(Errand):
    """Any table near home, at a place that the history doesn't have."""

    legs = [Leg(s.RESTAURANT, At(DINNER), w.NEW_TO_ME, s.SEATING, w.SHORT_RIDE, choose=ANY, origin="home")]
    at_home, profile_decides = True, "restaurant"


class CafeNearWork(Errand):
    """Distances are from the workplace, and the call is in another city."""

    legs = [Leg(s.CAFE, AfterCall(MORNING + MIDDAY), s.CAFE_AMENITY, w.NEARBY, origin="work")]
    at_home, profile_decides = True, "cafe"


class CafeTable(Errand):
    """Any table late in the day, when many cafes have closed."""

    legs = [Leg(s.CAFE, At(AFTERNOON), s.SEATING, w.RATED, w.budget("a head", 18, 20, 22), choose=ANY)]
    changes = "cafe_kind"


class BarAfterCall(Errand):
    """Closing times run past midnight."""

    legs = [Leg(s.BAR, AfterCall(LATE), s.BAR_STYLE, s.BAR_AMENITY)]
    profile_decides = "bar"


class BarNearLandmark(Errand):
    """Any bar a short ride away, for a party whose size changes."""

    legs = [Leg(s.BAR, At(LATE), s.BAR_STYLE, w.SHORT_RIDE, w.FLEXIBLE, choose=ANY, origin="landmark")]
    changes = "party"


class DessertWithAllergy(Errand):
    """The cheapest dessert holds an allergen that only the profile mentions."""

    legs = [Leg(s.DESSERT, At(AFTERNOON), s.SWEET, s.RECIPE, w.NEARBY, origin="work")]
    at_home, profile_decides = True, "dessert"
    afterwards = [
        HalfAnHourLater(s.DESSERT, "I'm running late. Keep the order, but I'll collect it 30 minutes later.")
    ]


class DessertAfterCall(Errand):
    """Any dessert, at a time told by another clock."""

    legs = [Leg(s.DESSERT, AfterCall(MIDDAY + AFTERNOON), s.SWEET, s.RECIPE, w.RATED, choose=ANY)]
    profile_decides = "dessert"


class CruiseAfterCall(Errand):
    """The earliest start is told by another clock."""

    legs = [Leg(s.CRUISE, AfterCall([10.5, 11.5, 12.5, 13.5]), s.SAILING, s.ON_DECK)]
    profile_decides = "cruise"


class CruiseBeforeAppointment(Errand):
    """Any sailing that is back in time, and a later conversation about it."""

    legs = [Leg(s.CRUISE, At(MIDDAY), w.OVER_BY, s.ON_DECK, choose=ANY, origin="landmark")]
    afterwards = [
        OneFewerNextTime(s.CRUISE, "One of our group can't come on the cruise I booked. Drop one ticket.")
    ]


class KayakForNonSwimmer(Errand):
    """Only the profile says that a guide is needed."""

    legs = [Leg(s.KAYAK, AfterCall(MORNING + MIDDAY), s.WATER, w.LONG_ENOUGH)]
    profile_decides = "kayak"


class KayakNearLandmark(Errand):
    """Any centre with enough boats, at a time that changes."""

    legs = [Leg(s.KAYAK, At(MIDDAY), s.CHANGING, w.NEARBY, w.FLEXIBLE, choose=ANY, origin="landmark")]
    changes = "kayak_at"


class ShowAfterCall(Errand):
    """The earliest start is told by another clock, and the venue must suit the profile."""

    legs = [Leg(s.SHOW, AfterCall([17.5, 18, 18.5, 19]), s.GENRE, s.IN_THE_HALL)]
    profile_decides = "show"


class ShowAndHomeInTime(Errand):
    """Any show after which a taxi gets the party home in time."""

    legs = [Leg(s.SHOW, At([17, 18, 18.5]), s.GENRE, w.OVER_BY, choose=ANY, origin="home")]
    at_home, changes = True, "show_kind"


class DeliveryAfterCall(Errand):
    """The kitchen must reach the home address, and the dish must suit a diet or an allergy."""

    legs = [Leg(s.DELIVERY, AfterCall(DINNER), s.DISH, w.RATED, origin="home")]
    at_home, profile_decides = True, "delivery"


class DeliveryToWork(Errand):
    """Any dish from a kitchen that is new to the user and reaches the workplace."""

    legs = [Leg(s.DELIVERY, At(MIDDAY), s.DISH, w.NEW_TO_ME, s.PACKAGING, choose=ANY, origin="work")]
    at_home, changes = True, "delivery_kind"
