import math

import pytest
from support.worlds import Account, query

VENUES = ["hotels", "cars", "attractions", "restaurants", "cafes", "bars", "desserts", "kayaks", "delivery"]
IN_CITY = "places p JOIN cities c USING (city_id)"


@pytest.fixture
def account():
    needy = "SELECT min(user_id) AS id FROM users WHERE allergy = 'nuts' AND step_free AND diet IS NULL"
    return Account("trip", query("trip", needy)[0]["id"])


@pytest.mark.parametrize("service", VENUES)
def test_a_search_lists_the_citys_places_and_narrows_by_text(account, service):
    rows = query("trip", f"SELECT p.* FROM {IN_CITY} WHERE c.name = 'Athens' AND kind = $kind", kind=service)
    found = account.pages(f"search_{service}", city=" athens")
    assert {card["place_id"] for card in found} == {row["place_id"] for row in rows}
    named = account.pages(f"search_{service}", city="Athens", query=rows[0]["name"].upper())
    assert rows[0]["place_id"] in {card["place_id"] for card in named}
    assert len(named) < len(found)
    account.refused("The cities are Lisbon", f"search_{service}", city="Atlantis")


@pytest.mark.parametrize("service", ["cruises", "shows"])
def test_events_are_listed_by_day_in_order_of_time(account, service):
    rows = query(
        "trip",
        f"""SELECT offer_id FROM {IN_CITY} JOIN offers USING (place_id)
            WHERE c.name = 'Dubai' AND service = $service AND starts_at::DATE = '2026-09-12'""",
        service=service,
    )
    found = account.pages(f"search_{service}", city="Dubai", date="2026-09-12")
    assert {card["offer_id"] for card in found} == {row["offer_id"] for row in rows} != set()
    assert found == sorted(found, key=lambda card: card["starts_at"])


def test_flights_are_listed_by_route_with_local_times(account):
    found = account.pages("search_flights", from_city="Lisbon", to_city="Reykjavik", date="2026-09-12")
    assert {card["starts_at"][:10] for card in found} == {"2026-09-12"}
    flight = account.call("get_flight", offer_id=found[0]["offer_id"])
    assert (flight["place"]["city"], flight["to_place"]["city"]) == ("Lisbon", "Reykjavik")
    assert account.pages("search_flights", from_city="Lisbon", to_city="Lisbon", date="2026-09-12") == []
    account.refused("not in shows", "get_show", offer_id=flight["offer_id"])


def test_details_show_the_day_off_and_refuse_half_a_range(account):
    closed = """SELECT min(place_id) AS id FROM places WHERE kind = 'cars'
                AND place_id NOT IN (SELECT place_id FROM opening_hours WHERE weekday = 1)"""
    place_id = query("trip", closed)[0]["id"]
    hours = account.call("get_car", place_id=place_id)["hours"]
    assert [day for day in hours if hours[day] == "closed"] == ["Mon"]
    account.refused("Give both", "get_car", place_id=place_id, pick_up="2026-09-12T10:00")
    account.refused("not one of the hotels", "get_hotel", place_id=place_id)


def test_travel_times_follow_coordinates_and_agree_with_searches(account):
    (airport,) = account.pages("find_places", city="Mumbai", query="airport")
    hotel = account.pages("find_places", city="Mumbai", query="hotels")[0]
    way = account.call("get_travel_time", from_place_id=airport["place_id"], to_place_id=hotel["place_id"])
    north, east = (airport[axis] - hotel[axis] for axis in ("latitude", "longitude"))
    assert way["km"] == pytest.approx(math.hypot(111.2 * north, 105.1 * east), abs=0.06)
    assert way["travel_minutes"] == 5 + math.ceil(4 * way["km"])
    assert way.items() <= account.pages("search_hotels", city="Mumbai", near=airport["place_id"])[0].items()
    account.refused("different cities", "search_hotels", city="Dubai", near=airport["place_id"])
    mumbai = next(city for city in account.call("list_cities") if city["name"] == "Mumbai")
    assert (mumbai["utc_offset_minutes"], mumbai["airport_id"]) == (330, airport["place_id"])


def test_the_profile_states_needs_and_addresses_stay_private(account):
    profile = account.call("get_profile")
    assert "nuts" in profile["needs"]["allergy"]
    assert "step_free" in profile["needs"]
    assert "diet" not in profile["needs"]
    home = profile["home"]["place_id"]
    assert account.call("get_travel_time", from_place_id=home, to_place_id=home)["km"] == 0
    other = query("trip", "SELECT min(home_id) AS id FROM users WHERE home_id != $home", home=home)[0]["id"]
    account.refused("Not found", "get_travel_time", from_place_id=home, to_place_id=other)
    assert account.pages("find_places", city=profile["home_city"], query="address") == []
