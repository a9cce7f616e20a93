import pytest

from ebench.endpoints.failure import Failure
from ebench.sweep.throttle import Throttle


def send_all(throttle, now):
    before = throttle.in_flight
    while throttle.has_room(now):
        throttle.sent(now)
    return throttle.in_flight - before


@pytest.mark.parametrize(("kind", "probes"), [("outage", [0, 1, 0, 1]), ("rate_limit", [0, 0, 0, 0])])
def test_requests_that_hang_do_not_keep_a_failing_endpoint_from_being_tried_again(kind, probes):
    throttle = Throttle(16)
    assert send_all(throttle, 100) == 16
    for _ in range(10):
        throttle.in_flight -= 1
        throttle.failed(Failure(kind, "No."), sent_at=100, now=105)
    assert [send_all(throttle, now) for now in (110, 130, 140, 160)] == probes


def test_an_answered_probe_keeps_its_slot_beside_requests_that_hang():
    throttle = Throttle(16)
    send_all(throttle, 100)
    throttle.in_flight -= 1
    throttle.failed(Failure("outage", "No."), sent_at=100, now=105)
    assert send_all(throttle, 130) == 1
    throttle.in_flight -= 1
    throttle.answered(131)
    assert send_all(throttle, 131) == 1
