from datetime import datetime, timedelta

import pytest
from support.worlds import Account, opened, query

DAY, NOON = "2026-09-16", "2026-09-16T12:00"
# Each service's noun, its word for a quantity, and a time that its tools take.
SERVICES = {
    "flights": ("flight", "passengers", {}),
    "hotels": ("hotel", "rooms", {"check_in": DAY, "check_out": "2026-09-18"}),
    "cars": ("car", "cars", {"pick_up": NOON, "drop_off": "2026-09-17T12:01"}),
    "attractions": ("attraction", "tickets", {"time": NOON}),
    "restaurants": ("restaurant", "people", {"time": f"{DAY}T18:30"}),
    "cafes": ("cafe", "people", {"time": NOON}),
    "bars": ("bar", "people", {"time": f"{DAY}T20:00"}),
    "desserts": ("dessert", "portions", {"time": NOON}),
    "cruises": ("cruise", "tickets", {}),
    "kayaks": ("kayak", "boats", {"time": NOON}),
    "shows": ("show", "tickets", {}),
    "delivery": ("delivery", "portions", {"time": f"{DAY}T19:00"}),
}
every_service = pytest.mark.parametrize("service", SERVICES)


def first(sql, **values):
    return query("trip", f"{sql} ORDER BY ALL LIMIT 1", **values)[0]


def customer(condition="born_on < '1990-01-01'"):
    return Account("trip", first(f"SELECT user_id FROM users WHERE {condition}")["user_id"])


def unbooked(service, condition="true"):
    """An offer with no booking to come, at a place that is open all week, and arguments that book two of it."""
    offer = first(
        f"""FROM offers WHERE service = $service AND stock >= 2 AND offer_id NOT IN (
                SELECT offer_id FROM bookings WHERE ends_at > $now)
            AND (starts_at > '2026-09-10' OR place_id IN (SELECT place_id FROM opening_hours GROUP BY ALL
                 HAVING count(*) = 7)) AND {condition}""",
        service=service,
    )
    _, quantity, when = SERVICES[service]
    address = {"deliver_to": offer["place_id"]} if service == "delivery" else {}
    return offer, {"offer_id": offer["offer_id"], quantity: 2, **when, **address}


def booked_earlier(service, condition):
    account, (offer, arguments) = customer(), unbooked(service, condition)
    booking = account.call(f"book_{SERVICES[service][0]}", **arguments)
    account.world.now += timedelta(hours=1)
    return account, offer, booking


def test_each_service_has_six_tools_and_four_are_shared():
    tools = opened("trip")[0].tools.values()
    assert sorted(tool.service or "" for tool in tools) == [""] * 4 + sorted([*SERVICES] * 6)
    assert all(tool.spec["description"] for tool in tools)


@every_service
def test_a_booking_is_priced_listed_and_limited_by_stock(service):
    noun, quantity, when = SERVICES[service]
    account, (offer, arguments) = customer(), unbooked(service)
    account.refused("at least 1", f"book_{noun}", **arguments | {quantity: 0})
    account.refused(f"Only {offer['stock']} left", f"book_{noun}", **arguments | {quantity: 10**18})
    booking = account.call(f"book_{noun}", **arguments)
    assert booking["total"] == offer["price"] * 2 * (2 if service in ("hotels", "cars") else 1)
    assert booking in account.pages(f"list_{noun}_bookings", only="upcoming")
    assert booking not in account.pages(f"list_{noun}_bookings", only="past")
    if when:
        offers = account.call(f"get_{noun}", place_id=offer["place_id"], **when)["offers"]
    else:
        offers = [account.call(f"get_{noun}", offer_id=offer["offer_id"])]
    assert {o["offer_id"]: o["left"] for o in offers}[offer["offer_id"]] == offer["stock"] - 2
    account.refused("left for that time", f"book_{noun}", **arguments | {quantity: offer["stock"] - 1})


@every_service
def test_correcting_a_new_booking_leaves_no_trace(service):
    noun, quantity, _ = SERVICES[service]
    offer, arguments = unbooked(service, "NOT flexible")
    direct, corrected = customer(), customer()
    direct.call(f"book_{noun}", **arguments | {quantity: offer["stock"]})
    booking_id = corrected.call(f"book_{noun}", **arguments | {quantity: 1})["booking_id"]
    corrected.refused("change nothing", f"change_{noun}_booking", booking_id=booking_id)
    corrected.call(f"change_{noun}_booking", booking_id=booking_id, **{quantity: offer["stock"]})
    assert corrected.change() == direct.change()
    assert corrected.call(f"cancel_{noun}_booking", booking_id=booking_id)["status"] == "removed"
    assert corrected.change() == []


@every_service
def test_an_offer_that_is_not_flexible_costs_fees(service):
    noun, quantity, _ = SERVICES[service]
    account, offer, booking = booked_earlier(service, "NOT flexible")
    mine = {"booking_id": booking["booking_id"]}
    assert account.call(f"change_{noun}_booking", **mine, **{quantity: 1})["fee"] == 15
    changed = account.call(f"change_{noun}_booking", **mine, **{quantity: 2})
    assert (changed["fee"], changed["fee_to_cancel"]) == (15, booking["total"] // 2)
    assert account.call(f"cancel_{noun}_booking", **mine)["fee"] == 15 + booking["total"] // 2
    account.refused("has been cancelled", f"cancel_{noun}_booking", **mine)
    account.refused("has been cancelled", f"change_{noun}_booking", **mine, **{quantity: 1})
    account.call(f"book_{noun}", **unbooked(service, "NOT flexible")[1] | {quantity: offer["stock"]})


@pytest.mark.parametrize(("utc", "free"), [("2026-09-15T06:30", True), ("2026-09-15T06:31", False)])
def test_free_cancellation_ends_a_day_before_by_the_local_clock(utc, free):
    in_mumbai = (
        "place_id IN (SELECT place_id FROM places JOIN cities c USING (city_id) WHERE c.name = 'Mumbai')"
    )
    account, _, booking = booked_earlier("cafes", f"flexible AND {in_mumbai}")
    account.world.now = datetime.fromisoformat(utc)
    assert (account.call("cancel_cafe_booking", booking_id=booking["booking_id"])["fee"] == 0) == free


def test_only_your_own_future_bookings_of_that_service_can_be_altered():
    account, _, booking = booked_earlier("cafes", "flexible")
    mine = {"booking_id": booking["booking_id"]}
    theirs = first("SELECT booking_id FROM bookings WHERE user_id != $me", me=account.world.user)
    account.refused("You have no booking", "cancel_cafe_booking", **theirs)
    account.refused("not in bars", "cancel_bar_booking", **mine)
    account.refused("not in cafes", "change_cafe_booking", **mine, offer_id=unbooked("bars")[0]["offer_id"])
    account.refused("in the past", "change_cafe_booking", **mine, time="2026-09-01T12:00")
    account.world.now = datetime(2026, 9, 17)
    account.refused("already started", "cancel_cafe_booking", **mine)


def test_a_visit_must_fit_the_opening_hours_even_past_midnight():
    late = "place_id IN (SELECT place_id FROM opening_hours WHERE weekday = 3 AND closes = 26 * 60)"
    account, (_, arguments) = customer(), unbooked("bars", f"minutes = 90 AND {late}")
    account.refused("not open", "book_bar", **arguments | {"time": "2026-09-17T00:31"})
    account.refused("Wed: .*-02:00", "book_bar", **arguments | {"time": f"{DAY}T15:59"})
    account.call("book_bar", **arguments | {"time": "2026-09-17T00:30"})


def test_stock_returns_when_a_stay_ends():
    account, (offer, arguments) = customer(), unbooked("hotels")
    arguments["rooms"] = offer["stock"]
    account.call("book_hotel", **arguments)
    account.refused("Only 0 left", "book_hotel", **arguments | {"check_in": "2026-09-17"})
    account.call("book_hotel", **arguments | {"check_in": "2026-09-18", "check_out": "2026-09-19"})
    account.refused("must be after check_in", "book_hotel", **arguments | {"check_out": DAY})
    account.refused("at most 30 days", "book_hotel", **arguments | {"check_out": "2026-12-01"})


def test_a_car_needs_an_open_branch_and_an_old_enough_driver():
    arguments = unbooked("cars", "min_age = 30")[1]
    customer("born_on > '1998-01-01'").refused("at least 30", "book_car", **arguments)
    customer().refused("not open", "book_car", **arguments | {"drop_off": "2026-09-17T04:00"})


def test_a_kitchen_delivers_only_so_far():
    account, (offer, arguments) = customer(), unbooked("delivery")
    airports = """SELECT a.place_id FROM places a, places k WHERE a.kind = 'airport' AND k.place_id = $kitchen
                  AND (a.city_id = k.city_id) = $same"""
    near, abroad = (
        first(airports, kitchen=offer["place_id"], same=same)["place_id"] for same in (True, False)
    )
    account.refused("delivers up to", "book_delivery", **arguments | {"deliver_to": near})
    account.refused("different cities", "book_delivery", **arguments | {"deliver_to": abroad})
