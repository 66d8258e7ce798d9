"""One /metrics for several workers, which each write their own to files in a shared folder."""

import os
import time
from collections.abc import Iterator

import prometheus_client
from prometheus_client import CollectorRegistry, Counter, Metric, ProcessCollector, multiprocess
from prometheus_client.registry import Collector

from rnnserve_server.telemetry.buffers import FLUSH_SECONDS

_SUMMED = ("process_cpu_seconds_total", "process_resident_memory_bytes", "process_open_fds")


class PooledMetrics(Collector):
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._own = ProcessCollector(registry=None)
        self._workers: dict[int, ProcessCollector] = {}
        self._cpu_seconds = 0.0
        prometheus_client.disable_created_metrics()
        self.registry = CollectorRegistry()
        self.registry.register(self)
        multiprocess.MultiProcessCollector(self.registry, folder)
        self.restarts = Counter(
            "rnnserve_worker_restarts", "Workers that ended unasked.", registry=self.registry
        )

    def watch(self, pid: int) -> None:
        self._workers[pid] = ProcessCollector(pid=lambda: pid, registry=None)

    def forget(self, pid: int) -> None:
        """Its counters keep their totals, and its gauges vanish."""
        self._workers.pop(pid, None)
        multiprocess.mark_process_dead(pid, self._folder)

    def collect(self) -> Iterator[Metric]:
        """Yield the process metrics of the whole family."""
        # The files are read next, and must have every call that ended before the scrape.
        time.sleep(3 * FLUSH_SECONDS)
        times = os.times()
        totals = dict.fromkeys(_SUMMED, 0.0)
        totals[_SUMMED[0]] = times.children_user + times.children_system  # of the ended ones
        for collector in self._own, *self._workers.values():
            for family in collector.collect():
                for sample in family.samples:
                    if sample.name in totals:
                        totals[sample.name] += sample.value
        # A worker that ends during the count is missed, and a counter that dips reads as a reset.
        totals[_SUMMED[0]] = self._cpu_seconds = max(self._cpu_seconds, totals[_SUMMED[0]])
        for family in self._own.collect():
            family.samples = [s._replace(value=totals.get(s.name, s.value)) for s in family.samples]
            yield family
