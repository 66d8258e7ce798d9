"""Which requests a model's queue takes: those that it has room for, and can answer in time.

A full queue still takes a caller's equal share, so that one caller's flood refuses no other.
"""

import math
import time
from collections.abc import Hashable, Iterable
from typing import Any

from rnnserve import OverloadedError
from rnnserve_server.scheduling.call import BACKGROUND
from rnnserve_server.scheduling.request import Request
from rnnserve_server.settings import Limits
from rnnserve_server.telemetry.metrics import ModelMetrics

# However small a request is, it costs about as much as this many bytes of text.
_OVERHEAD_BYTES = 256
_HALF_LIFE_SECONDS = 2.0  # of the model's work, over which its past speed is forgotten
_SAFETY_FACTOR = 1.25
# A forecast is believed only once the oldest request has waited this share of the new timeout.
_EVIDENT_SHARE = 0.1
# Shares are granted on top of a full queue, up to this multiple of its limits.
_CEILING = 2


class _Held:
    __slots__ = ("bytes", "requests")

    def __init__(self) -> None:
        self.requests: dict[Request[Any], None] = {}  # the oldest first
        self.bytes = 0

    def add(self, request: Request[Any]) -> None:
        self.requests[request] = None
        self.bytes += request.size

    def remove(self, request: Request[Any]) -> None:
        del self.requests[request]
        self.bytes -= request.size

    def has_room(self, size: int, limits: Limits, share: float) -> bool:
        return (
            len(self.requests) < math.ceil(share * limits.max_queue_requests)
            and self.bytes + size <= share * limits.max_queue_bytes
        )


class Admission:
    """Only the event loop calls it."""

    def __init__(self, name: str, limits: Limits, metrics: ModelMetrics) -> None:
        self._name, self._limits, self._metrics = name, limits, metrics
        self._all = _Held()
        self._lanes: dict[Hashable, _Held] = {}
        self._recent_seconds, self._recent_bytes = 0.0, 1.0

    def check(self, size: int, timeout: float | None, lane: Hashable = None) -> None:
        """An empty queue takes anything."""
        if not self._all.requests:
            return
        if not self._all.has_room(size, self._limits, 1) and not self._is_owed(size, lane):
            raise OverloadedError(
                f"the queue of model {self._name} is full, with {len(self._all.requests):,} "
                f"requests of {self._all.bytes:,} bytes; retry with backoff, or send less"
            )
        # Work that misses its deadline is wasted, and makes the requests behind it miss theirs.
        if timeout and self._is_backed_up(timeout) and (wait := self._wait(size, lane)) > timeout:
            raise OverloadedError(
                f"model {self._name} is about {wait:.1f} s behind, which is past the request's "
                "deadline; retry with backoff, or allow a longer timeout"
            )

    def hold(self, request: Request[Any]) -> None:
        if request.lane is BACKGROUND:
            return
        if not (own := self._lanes.get(request.lane)):
            own = self._lanes[request.lane] = _Held()
        own.add(request)
        self._all.add(request)
        self._metrics.record_queue_depth(len(self._all.requests))

    def release(self, requests: Iterable[Request[Any]]) -> None:
        for request in requests:
            if request.lane is BACKGROUND:
                continue
            self._all.remove(request)
            if len((own := self._lanes[request.lane]).requests) > 1:
                own.remove(request)
            else:
                del self._lanes[request.lane]
            if not request.error:
                kept = 0.5 ** (request.cost / _HALF_LIFE_SECONDS)
                self._recent_seconds = kept * self._recent_seconds + request.cost
                self._recent_bytes = kept * self._recent_bytes + request.size + _OVERHEAD_BYTES
        self._metrics.record_queue_depth(len(self._all.requests))

    def _is_owed(self, size: int, lane: Hashable) -> bool:
        callers = len(self._lanes) + (lane not in self._lanes)
        own = self._lanes.get(lane) or _Held()
        within_share = own.has_room(size, self._limits, 1 / callers)
        return within_share and self._all.has_room(size, self._limits, _CEILING)

    def _is_backed_up(self, timeout: float) -> bool:
        oldest = next(iter(self._all.requests))
        work = self._all.bytes + _OVERHEAD_BYTES * len(self._all.requests)
        waited = time.monotonic() - oldest.arrival
        return waited > _EVIDENT_SHARE * timeout and self._seconds(work) > timeout

    def _wait(self, size: int, lane: Hashable) -> float:
        """A request passes its caller's larger ones, so none delays it by more than its own size.

        Each other caller gets no more of the model meanwhile than its own caller does.
        """
        own = self._lanes.get(lane) or _Held()
        ahead = sum(min(request.size, size) + _OVERHEAD_BYTES for request in own.requests)
        others = sum(
            min(held.bytes + _OVERHEAD_BYTES * len(held.requests), ahead + size + _OVERHEAD_BYTES)
            for held in self._lanes.values()
            if held is not own
        )
        return self._seconds(ahead + others)

    def _seconds(self, work: int) -> float:
        return _SAFETY_FACTOR * work * self._recent_seconds / self._recent_bytes
