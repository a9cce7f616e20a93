import pytest
from hypothesis import given
from hypothesis import strategies as st

from ebench.serving.meter import Meter
from ebench.serving.record import ServingRecord


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def test_requests_share_the_moments_that_they_overlap():
    clock, record = Clock(), ServingRecord()
    meter = Meter(record, gpus=2, clock=clock)
    clock.now = 100
    meter.loaded()
    clock.now = 103
    meter.begin("long")
    clock.now = 104
    meter.begin("short")
    clock.now = 108
    assert meter.end("short", None) == 2 * (4 / 2)
    clock.now = 110
    assert meter.end("long", None) == 2 * (1 + 4 / 2 + 2)
    assert (record.loading_gpu_seconds, record.idle_gpu_seconds, record.busy_gpu_seconds) == (200, 6, 14)


@given(st.lists(st.tuples(st.integers(0, 5), st.floats(0, 100))))
def test_the_shares_add_up_to_the_busy_time(steps):
    clock, record = Clock(), ServingRecord()
    meter, in_flight, paid = Meter(record, gpus=4, clock=clock), set(), 0
    meter.loaded()
    for request, wait in steps:
        clock.now += wait
        if request in in_flight:
            paid += meter.end(request, None)
        else:
            meter.begin(request)
        in_flight ^= {request}
    paid += sum(meter.end(request, None) for request in in_flight)
    assert paid == pytest.approx(record.busy_gpu_seconds, abs=1e-6)
    assert record.busy_gpu_seconds + record.idle_gpu_seconds == pytest.approx(4 * clock.now)
