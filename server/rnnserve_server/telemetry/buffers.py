"""Values on their way to Prometheus series, which take them many at a time.

Updating its series one by one would be a quarter of the Python in a one-sentence call.
"""

import asyncio
import threading
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import prometheus_client
from prometheus_client import Counter, Gauge, Metric
from prometheus_client.registry import Collector

Value = TypeVar("Value")
Record = Callable[[float], None]

FLUSH_SECONDS = 0.05


class Histogram(prometheus_client.Histogram):
    def observe_all(self, amounts: Iterable[float]) -> None:
        ordered, counted = sorted(amounts), 0
        self._sum.inc(sum(ordered))
        for bound, bucket in zip(self._upper_bounds, self._buckets, strict=True):
            if count := bisect_right(ordered, bound) - counted:
                bucket.inc(count)
                counted += count


class Buffers(Collector):
    """Any thread may record. Register it before the series, so that a scrape flushes it first."""

    def __init__(self) -> None:
        self._buffers: list[tuple[deque[Any], Callable[[Sequence[Any]], object]]] = []
        self._flushing = threading.Lock()

    def add(self, write: Callable[[Sequence[Value]], object]) -> Callable[[Value], None]:
        """Return what records a value. `write` gets those since the last flush."""
        self._buffers.append((values := deque[Value](), write))
        return values.append

    def counter(self, series: Counter) -> Record:
        return self.add(lambda amounts: series.inc(sum(amounts)))

    def gauge(self, series: Gauge) -> Record:
        return self.add(lambda values: series.set(values[-1]))

    def flush(self) -> None:
        with self._flushing:
            for values, write in self._buffers:
                if values:
                    write([values.popleft() for _ in range(len(values))])

    async def keep_flushing(self) -> None:
        """It bounds the buffers, and serves a supervisor, which reads its workers' files."""
        while True:
            await asyncio.sleep(FLUSH_SECONDS)
            self.flush()

    def collect(self) -> Iterable[Metric]:
        self.flush()
        return ()
