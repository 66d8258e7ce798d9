"""Three times the load that the segmenter can bear, from callers with a deadline and with none."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from statistics import quantiles

import grpc
import uvloop

from benchmarks.load import unary_load
from benchmarks.run import BenchmarkError
from benchmarks.servers import Server, model_server
from benchmarks.trials.common import Finding, Trial, sentences
from rnnserve.v1.segmenter_pb2 import SegmentRequest

_METHOD = "/rnnserve.v1.SegmenterService/Segment"
_REQUEST = SegmentRequest(texts=sentences(2000)).SerializeToString()
_SECONDS, _PEAK_SECONDS = 60, 10
_EXCESS = 3
_MAX_GROWTH_MB = 200
_MAX_ATTEMPTS, _RETRY_SECONDS = 200, 0.01
_OUTCOMES = {
    grpc.StatusCode.RESOURCE_EXHAUSTED: "refused",
    grpc.StatusCode.DEADLINE_EXCEEDED: "late",
}


def run(trial: Trial) -> Iterator[Finding]:
    for deadline in 5, None:
        with model_server("segmenter", trial.cores.server) as server:
            yield from uvloop.run(_overload(server, trial.scale, deadline))


async def _overload(server: Server, scale: float, deadline: float | None) -> list[Finding]:
    async with grpc.aio.insecure_channel(server.target) as channel:
        send: Callable[..., Awaitable[bytes]] = channel.unary_unary(_METHOD)
        expected = await send(_REQUEST)
        peak = await unary_load(
            server, _METHOD, [_REQUEST], lambda _, got: got == expected, _PEAK_SECONDS * scale, 4
        )
        before = server.resident_megabytes()
        waits: dict[str, list[float]] = {"answered": [], "refused": [], "late": [], "wrong": []}

        async def call() -> None:
            sent = time.perf_counter()
            try:
                right = await send(_REQUEST, timeout=deadline) == expected
                outcome = "answered" if right else "wrong"
            except grpc.aio.AioRpcError as error:
                outcome = _OUTCOMES.get(error.code(), "wrong")
            waits[outcome].append(time.perf_counter() - sent)

        calls, most, started = [], before, time.perf_counter()
        for number in range(int(_EXCESS * peak * _SECONDS * scale)):
            await asyncio.sleep(started + number / (_EXCESS * peak) - time.perf_counter())
            calls.append(asyncio.create_task(call()))
            most = max(most, server.resident_megabytes())
        share = len(waits["answered"]) / (time.perf_counter() - started) / peak
        for each in calls:
            each.cancel()
        started = time.perf_counter()
        await _until_admitted(send)
        recovery = time.perf_counter() - started

    refusal = quantiles(waits["refused"], n=100)[98] if len(waits["refused"]) > 1 else float("nan")
    counts = ", ".join(f"{len(own):,} {outcome}" for outcome, own in waits.items())
    label = f"Deadline {deadline} s" if deadline else "No deadline"
    return [
        Finding(
            f"{label}: work done",
            f"{share:.0%} of {peak:.1f} a second; {counts}",
            share > 0.8 and not waits["wrong"],
        ),
        Finding(f"{label}: p99 of refusals", f"{1000 * refusal:.0f} ms", refusal < 1),
        Finding(
            f"{label}: memory", f"{before:.0f} to {most:.0f} MB", most - before < _MAX_GROWTH_MB
        ),
        Finding(f"{label}: a request as the callers leave", f"{recovery:.2f} s", recovery < 1),
    ]


async def _until_admitted(send: Callable[..., Awaitable[bytes]]) -> None:
    """The queue is full until the cancellations reach it, and that wait counts."""
    for _ in range(_MAX_ATTEMPTS):
        try:
            await send(_REQUEST)
            return
        except grpc.aio.AioRpcError as error:
            if error.code() is not grpc.StatusCode.RESOURCE_EXHAUSTED:
                raise
        await asyncio.sleep(_RETRY_SECONDS)
    raise BenchmarkError("the queue stayed full after its callers had left")
