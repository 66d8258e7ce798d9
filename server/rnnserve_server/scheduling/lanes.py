"""A model's waiting requests, in a lane for each caller, and whose turn it is."""

import time
from collections import deque
from collections.abc import Hashable, Iterable
from operator import attrgetter
from typing import Any, Generic

from rnnserve_models.runtime.batching import JobT
from rnnserve_server.scheduling.call import BACKGROUND
from rnnserve_server.scheduling.request import Request

_SHORT_REQUEST_BYTES = 16 << 10  # about a batch of Chinese
_CONTENDED_SECONDS = 2.0
_SECONDS_BETWEEN_SWEEPS = 0.02  # In every round, a full queue's would slow an overloaded model.

_by_age = attrgetter("arrival")


def _by_size(request: Request[Any]) -> tuple[int, float]:
    """Within a factor of two, the older is the smaller."""
    return request.size.bit_length(), request.arrival


class Lane(Generic[JobT]):
    def __init__(self, key: Hashable) -> None:
        self.key = key
        self.new: deque[Request[JobT]] = deque()
        """Short requests that have had no turn."""
        self.older: list[Request[JobT]] = []
        self.is_backlogged = False
        """Whether a round has ended with requests left in it."""
        self._oldest_is_next = False
        self._next_sweep = 0.0

    def take_abandoned(self) -> list[Request[JobT]]:
        if (now := time.monotonic()) < self._next_sweep:
            return []
        self._next_sweep = now + _SECONDS_BETWEEN_SWEEPS
        abandoned = {request: None for request in self.older if request.is_abandoned(now)}
        if abandoned:
            self.older = [request for request in self.older if request not in abandoned]
        return list(abandoned)

    def take_older(self) -> Request[JobT]:
        """Return in turn the oldest and the smallest.

        If all took turns, then in an overload all would be late together.
        """
        self._oldest_is_next = not self._oldest_is_next
        request = min(self.older, key=_by_age if self._oldest_is_next else _by_size)
        self.older.remove(request)
        return request

    def take_oldest(self, count: int) -> list[Request[JobT]]:
        self.older.sort(key=_by_age)
        oldest, self.older = self.older[:count], self.older[count:]
        return oldest


class Lanes(Generic[JobT]):
    """The event loop only appends to `arrivals`. The rest is the model's thread's."""

    def __init__(self) -> None:
        self.arrivals: deque[Request[JobT]] = deque()
        self.background: deque[Request[JobT]] = deque()
        self._lanes: dict[Hashable, Lane[JobT]] = {}  # the next in turn first
        self._light_went_last = False
        self._contended_until = 0.0

    def __bool__(self) -> bool:
        return bool(self.arrivals or self._lanes or self.background)

    @property
    def are_contended(self) -> bool:
        """Whether a light caller has lately found another's backlog here."""
        return time.monotonic() < self._contended_until

    def take_lone(self) -> Request[JobT] | None:
        """Return a short request that has the model to itself, and so needs no lane."""
        if self._lanes or self.background or len(self.arrivals) != 1:
            return None
        first = self.arrivals[0]
        is_plain = first.size <= _SHORT_REQUEST_BYTES and first.lane is not BACKGROUND
        return self.arrivals.popleft() if is_plain else None

    def in_turn(self, light_first: bool = True) -> list[Lane[JobT]]:
        """Return the lanes that the next round may serve, in order.

        Callers with no backlog get every other round to themselves, as in fq_codel.
        """
        for _ in range(len(self.arrivals)):
            self._file(self.arrivals.popleft())
        lanes = list(self._lanes.values())
        if len(lanes) == 1:
            return lanes
        light = [lane for lane in lanes if lane.new and not lane.is_backlogged]
        if contended := 0 < len(light) < len(lanes):
            self._contended_until = time.monotonic() + _CONTENDED_SECONDS
        self._light_went_last = light_first and contended and not self._light_went_last
        return light if self._light_went_last else lanes

    def end_round(self, served: list[Lane[JobT]], unfinished: Iterable[Request[JobT]]) -> None:
        for request in unfinished:
            if request.lane is BACKGROUND:
                self.background.appendleft(request)
            else:
                (lane := self._lane(request.lane)).older.append(request)
                lane.is_backlogged = True
        for lane in served:
            del self._lanes[lane.key]
            if lane.new or lane.older:
                lane.is_backlogged = True
                self._lanes[lane.key] = lane

    def _file(self, request: Request[JobT]) -> None:
        if request.lane is BACKGROUND:
            self.background.append(request)
            return
        lane = self._lane(request.lane)
        # Begun at once, a long one would only wait in a larger form.
        (lane.new if request.size <= _SHORT_REQUEST_BYTES else lane.older).append(request)

    def _lane(self, key: Hashable) -> Lane[JobT]:
        if not (lane := self._lanes.get(key)):
            lane = self._lanes[key] = Lane(key)
        return lane
