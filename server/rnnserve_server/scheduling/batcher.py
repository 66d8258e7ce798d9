"""A model's bounded queue, and the thread that empties it in batches.

There is no timer: whenever the model is free, it takes what is waiting. Callers take turns. A turn
serves the caller's new short requests and then one other, so short requests pass between the
pieces of long ones.
"""

import asyncio
import os
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from itertools import filterfalse
from operator import attrgetter
from queue import SimpleQueue
from typing import Generic

from rnnserve import DeadlineError, Error, OverloadedError
from rnnserve_models.runtime.batching import (
    MAX_BATCH_TOKENS,
    JobT,
    Pipeline,
    Plan,
    ResultT,
    by_length,
    group_by_length,
)
from rnnserve_server.scheduling.admission import Admission
from rnnserve_server.scheduling.call import current_call
from rnnserve_server.scheduling.lanes import Lane, Lanes
from rnnserve_server.scheduling.mailbox import Mailbox
from rnnserve_server.scheduling.request import Request
from rnnserve_server.settings import Limits
from rnnserve_server.telemetry.logs import log_fault
from rnnserve_server.telemetry.metrics import ModelMetrics

_ENOUGH_ARRIVALS = 64
_ROUNDS_TO_SEEM_ALONE = 16
_LANES_IN_A_ROUND = 4  # of those that could each fill it
# A light caller waits for the round under way, so rounds are this short while one is about.
_CONTENDED_BATCH_TOKENS = MAX_BATCH_TOKENS // 8
# Otherwise a plan goes on past its pauses for this long, since a round looks over the whole queue.
_PLAN_TURN_SECONDS = 0.001

_is_finished = attrgetter("finished")


class Batcher(Generic[JobT]):
    """Runs plans on one worker thread. Its methods are for the event loop that made it."""

    NICENESS = 8
    """The thread's. On a shared core, the event loop must keep up with a flood's refusals."""

    def __init__(self, name: str, limits: Limits, metrics: ModelMetrics) -> None:
        self._name = name
        self._metrics = metrics
        self._admission = Admission(name, limits, metrics)
        self._loop = asyncio.get_running_loop()
        self._lanes: Lanes[JobT] = Lanes()
        self._finished = Mailbox(self._deliver)
        self._lone_rounds = 0
        self._wake: SimpleQueue[None] = SimpleQueue()  # It is in C, and an Event is not.
        self._closed = False
        self._worker = threading.Thread(target=self._work, name=f"batcher-{name}", daemon=True)
        self._worker.start()

    def submit(
        self,
        pipeline: Pipeline[JobT],
        plan: Plan[JobT, ResultT],
        size: int,
        timeout: float | None,
        reserved: bool = False,
    ) -> asyncio.Future[ResultT]:
        """Queue a request of `size` bytes, or refuse it at once. Cancel the future to drop it.

        A `reserved` request is never refused: its caller bounds how many there can be.
        """
        call = current_call.get()
        if not reserved:
            self._admission.check(size, timeout, call.lane)
        now = time.monotonic()
        deadline = float("inf") if timeout is None else now + timeout
        reply: asyncio.Future[ResultT] = self._loop.create_future()
        request = Request(self._name, pipeline, plan, reply, size, now, deadline, call, call.lane)
        if call.queued is not None:
            call.queued.append(request)
        self._admission.hold(request)
        self._lanes.arrivals.append(request)
        if self._wake.empty():
            self._wake.put(None)
        return reply

    def close(self) -> None:
        """Stop after the current round."""
        self._closed = True
        self._wake.put(None)
        self._worker.join()
        self._finished.close()

    def _deliver(self, requests: list[Request[JobT]]) -> None:
        self._admission.release(requests)
        now = time.monotonic()
        for request in requests:
            request.departure = now
            self._metrics.record_work(request.call.caller.name)(request.cost)
            if request.reply.cancelled():
                continue
            if request.error:
                request.reply.set_exception(request.error)
            else:
                request.reply.set_result(request.result)

    # The rest runs on the worker thread.

    def _work(self) -> None:
        if sys.platform == "linux":  # Elsewhere, a priority is the whole process's.
            with suppress(PermissionError):
                os.nice(self.NICENESS)
        while not self._closed:
            self._wake.get()
            while self._lanes and not self._closed:
                self._let_arrivals_in()
                self._run_round()

    def _let_arrivals_in(self) -> None:
        """On a shared core, stand aside while the event loop has more requests in hand.

        Otherwise this thread would take them a few at a time. With the core free, it costs no wait.
        A lone caller has nothing to gain, and would lose a whole turn to any other busy process.
        """
        seen = 1 if self._lone_rounds > _ROUNDS_TO_SEEM_ALONE else 0
        while sys.platform != "win32" and seen < len(self._lanes.arrivals) < _ENOUGH_ARRIVALS:
            seen = len(self._lanes.arrivals)
            os.sched_yield()

    def _run_round(self) -> None:
        started = time.monotonic()
        requests, lanes = self._schedule()
        if self._lanes.background:
            requests += self._background(is_idle=not requests)
        self._lone_rounds = self._lone_rounds + 1 if len(requests) == 1 else 0
        self._advance(requests)
        # One more for each, since a plan's turn with no job takes time too.
        tokens = sum(map(by_length, requests)) + len(requests)
        per_token = (time.monotonic() - started) / (tokens or 1)
        for request in requests:
            request.cost += per_token * (request.tokens + 1)
        self._lanes.end_round(lanes, filterfalse(_is_finished, requests))
        # One wake-up of the event loop serves the whole round.
        if finished := list(filter(_is_finished, requests)):
            self._finished.post(finished)

    def _advance(self, requests: list[Request[JobT]]) -> None:
        by_version: dict[int, list[Request[JobT]]] = defaultdict(list)
        for request in requests:
            by_version[id(request.pipeline)].append(request)
        for owners in by_version.values():
            jobs = [job for request in owners for job in request.running]
            for batch in group_by_length(jobs, MAX_BATCH_TOKENS) if len(jobs) != 1 else [jobs]:
                self._step(batch, owners)
        for request in requests:
            request.waiting += filter(by_length, reversed(request.running))
            request.running = []
            self._resume(request)

    def _schedule(self) -> tuple[list[Request[JobT]], list[Lane[JobT]]]:
        """Return the requests of this round, with their `running` jobs chosen, and their lanes."""
        if lone := self._lanes.take_lone():
            self._take_jobs(lone, MAX_BATCH_TOKENS)
            return [lone], []
        requests: list[Request[JobT]] = []
        lanes = self._lanes.in_turn()
        is_short = self._lanes.are_contended and any(lane.is_backlogged for lane in lanes)
        budget = _CONTENDED_BATCH_TOKENS if is_short else MAX_BATCH_TOKENS
        share = budget // min(len(lanes) or 1, _LANES_IN_A_ROUND)
        for served, lane in enumerate(lanes, start=1):
            if (budget := budget - self._take_turn(lane, share, requests)) <= 0:
                return requests, lanes[:served]
        return requests, lanes

    def _take_turn(self, lane: Lane[JobT], budget: int, requests: list[Request[JobT]]) -> int:
        """Add some of a lane's requests to the round, and return their tokens."""
        tokens = 0
        while lane.new and tokens < budget:
            requests.append(lane.new.popleft())
            tokens += self._take_jobs(requests[-1], budget)
        if lane.older:
            chosen = lane.take_abandoned() + ([lane.take_older()] if lane.older else [])
            requests += chosen
            tokens += sum(self._take_jobs(request, budget) for request in chosen)
        return tokens

    def _background(self, is_idle: bool) -> list[Request[JobT]]:
        """Return a little background work if no caller waits, and otherwise what is overdue."""
        if is_idle:
            self._take_jobs(request := self._lanes.background.popleft(), _CONTENDED_BATCH_TOKENS)
            return [request]
        if not self._lanes.background[0].is_abandoned(time.monotonic()):
            return []
        self._fail(request := self._lanes.background.popleft(), OverloadedError())
        return [request]

    def _take_jobs(self, request: Request[JobT], budget: int) -> int:
        """Start a request's next jobs, at least one, and return their tokens with padding."""
        now = time.monotonic()
        if request.first_turn is None:
            request.first_turn = now
            self._metrics.record_queue_wait(now - request.arrival)
        if request.is_abandoned(now):
            self._fail(request, DeadlineError("the deadline passed while the request was queued"))
        self._resume(request)
        count = padded = 0
        for job in reversed(request.waiting):
            if (with_job := job.tokens * (count + 1)) > padded:
                if count and with_job > budget:
                    break
                padded = with_job
            count += 1
        request.running, request.tokens = request.waiting[: -count - 1 : -1], padded
        del request.waiting[len(request.waiting) - count :]
        return padded

    def _resume(self, request: Request[JobT]) -> None:
        """Once a plan's jobs are all finished, get its next ones or its answer."""
        if request.waiting or request.finished:
            return
        turn_ends = time.monotonic() + _PLAN_TURN_SECONDS
        try:
            jobs = next(request.plan)
            while not (jobs or self._lanes.are_contended) and time.monotonic() < turn_ends:
                jobs = next(request.plan)
        except StopIteration as answer:
            request.result, request.finished = answer.value, True
        except Exception as fault:
            self._fail(request, fault)
        else:
            request.waiting = sorted(filter(by_length, jobs), key=by_length)[::-1]

    def _step(self, batch: list[JobT], owners: list[Request[JobT]]) -> None:
        lengths, started = list(map(by_length, batch)), time.perf_counter()
        try:
            owners[0].pipeline.step(batch)
        except Exception as fault:
            owner_of = {id(job): request for request in owners for job in request.running}
            if len(batch) == 1:
                self._fail(owner_of[id(batch[0])], fault)
                return
            # Run them one by one, so that only the culprit's request fails.
            for job in batch:
                if job.tokens and not (owner := owner_of[id(job)]).finished:
                    self._step([job], [owner])
        else:
            self._metrics.record_batch((lengths, time.perf_counter() - started))

    def _fail(self, request: Request[JobT], fault: Exception) -> None:
        if isinstance(fault, Error):
            request.error = fault.with_traceback(None)  # whose frames would tie it in a cycle
        else:
            log_fault("model failed", fault, model=self._name, request_id=request.call.id)
            request.error = Error(f"model {self._name} failed; the server's log has the details")
        request.finished = True
        request.waiting = []
