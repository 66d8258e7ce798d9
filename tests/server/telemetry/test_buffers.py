import prometheus_client
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnnserve_server.telemetry.buffers import Buffers, Histogram

BOUNDS = 0, 0.5, 1, 8


def samples(metric):
    [family] = metric.collect()
    return [each.value for each in family.samples if not each.name.endswith("_created")]


@given(st.lists(st.sampled_from(BOUNDS) | st.floats(0, 20)))
def test_amounts_observed_together_count_as_they_do_one_by_one(amounts):
    together = Histogram("together", "", buckets=BOUNDS, registry=None)
    apart = prometheus_client.Histogram("apart", "", buckets=BOUNDS, registry=None)
    together.observe_all(amounts)
    for amount in amounts:
        apart.observe(amount)
    assert samples(together) == pytest.approx(samples(apart))


def test_a_scrape_has_every_value_once():
    registry, buffers = prometheus_client.CollectorRegistry(), Buffers()
    registry.register(buffers)
    count = buffers.counter(prometheus_client.Counter("calls", "", registry=registry))
    level = buffers.gauge(prometheus_client.Gauge("level", "", registry=registry))
    for value in 2, 7, 3:
        count(value)
        level(value)
    for _ in range(2):
        assert registry.get_sample_value("calls_total") == 12
        assert registry.get_sample_value("level") == 3
