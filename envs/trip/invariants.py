"""What holds in every state of a trip world."""

from ebench.world import Invariant

# One statement for the rules of a single row, because every task's proof runs those that read `bookings`.
sound_bookings = Invariant(
    "a booking keeps to its offer's schedule and stock, only deliveries have an address, and only past ones a rating",
    """SELECT booking_id FROM bookings b JOIN offers o USING (offer_id)
       WHERE b.starts_at != o.starts_at OR b.ends_at != o.ends_at OR quantity NOT BETWEEN 1 AND stock
          OR (deliver_to IS NULL) = (service = 'delivery') OR total < price * quantity
          OR (rating IS NOT NULL AND (b.starts_at > $now OR status = 'cancelled'))""",
)
no_overbooking = Invariant(
    "no offer is booked beyond its stock",
    """WITH live AS (FROM bookings WHERE status = 'confirmed' AND ends_at > $now)
       SELECT a.booking_id FROM live a JOIN live b USING (offer_id) JOIN offers USING (offer_id)
       WHERE b.starts_at = a.starts_at OR (b.starts_at < a.starts_at AND b.ends_at > a.starts_at)
       GROUP BY a.booking_id, stock HAVING sum(b.quantity) > stock""",
)
flights_take_time = Invariant(
    "a flight lands in another city after it leaves, in UTC",
    """SELECT offer_id FROM offers o JOIN places p USING (place_id) JOIN cities c USING (city_id)
       JOIN places tp ON tp.place_id = o.to_place_id JOIN cities tc ON tc.city_id = tp.city_id
       WHERE c.city_id = tc.city_id
          OR date_diff('minute', starts_at, ends_at) <= tc.utc_offset_minutes - c.utc_offset_minutes""",
)
own_service = Invariant(
    "an offer belongs to a place of its service",
    """SELECT offer_id FROM offers JOIN places p USING (place_id)
       WHERE p.kind != if(service = 'flights', 'airport', service)""",
)
sound_hours = Invariant(
    "a place opens before it closes, and closes by 03:00",
    "SELECT place_id FROM opening_hours WHERE opens >= closes OR closes > 27 * 60",
)
local_addresses = Invariant(
    "people live and work in their own city",
    """SELECT user_id FROM users u JOIN places p ON p.place_id IN (u.home_id, u.work_id)
       WHERE p.city_id != u.city_id OR p.kind != 'address'""",
)
