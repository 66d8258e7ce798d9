"""A quiet caller, alone and then beside another that sends three times what the server can bear."""

import asyncio
import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from statistics import quantiles

import grpc
import uvloop

from benchmarks.load import unary_load
from benchmarks.servers import model_server
from benchmarks.trials.common import Finding, Trial, sentences
from rnnserve import Client, OverloadedError
from rnnserve.v1.segmenter_pb2 import SegmentRequest

_METHOD = "/rnnserve.v1.SegmenterService/Segment"
_FLOODS = 200, 2000  # sentences a request
_SECONDS, _PEAK_SECONDS, _WARM_UP_SECONDS = 30, 5, 2
_QUIET_CALLS_A_SECOND = 50
_EXCESS = 3
_MAX_SLOWDOWN = 5


def run(trial: Trial) -> Iterator[Finding]:
    for size in _FLOODS:
        request = SegmentRequest(texts=sentences(size)).SerializeToString()
        seconds, spawn = _SECONDS * trial.scale, multiprocessing.get_context("spawn")
        flags = "--max-queue-requests", "64"
        with (
            model_server("segmenter", trial.cores.server, flags=flags) as server,
            Client(server.target, retries=0) as quiet,
            ProcessPoolExecutor(1, spawn) as other,  # so that the two callers share no GIL
        ):
            load = unary_load(server, _METHOD, [request], lambda *_: True, _PEAK_SECONDS, 8)
            peak = uvloop.run(load)
            idle, _ = _trickle(quiet, seconds)
            lasting = seconds + 2 * _WARM_UP_SECONDS
            flood = other.submit(_flood, server.target, request, _EXCESS * peak, lasting)
            while not server.metric("rnnserve_queue_depth") and not flood.done():
                time.sleep(0.1)
            time.sleep(_WARM_UP_SECONDS)
            busy, refused = _trickle(quiet, seconds)
            answered = flood.result() / lasting / peak
        yield Finding(
            f"Beside {_EXCESS * peak:,.0f} requests a second, of {size:,} sentences",
            f"{refused} refused; p99 {1000 * busy:.1f} ms, and {1000 * idle:.1f} ms idle; "
            f"the flood got {answered:.0%} of the peak",
            not refused and busy < _MAX_SLOWDOWN * idle,
        )


def _trickle(client: Client, seconds: float) -> tuple[float, int]:
    """Return the 99th percentile of the latency, and the refusals."""
    latencies, refused = [], 0
    for sentence in sentences(int(seconds * _QUIET_CALLS_A_SECOND)):
        time.sleep(1 / _QUIET_CALLS_A_SECOND)
        sent = time.perf_counter()
        try:
            client.segment(sentence)
        except OverloadedError:
            refused += 1
        latencies.append(time.perf_counter() - sent)
    return quantiles(latencies, n=100)[98], refused


def _flood(target: str, request: bytes, rate: float, seconds: float) -> int:
    """Send at this rate whatever the replies, and return how many were answered."""
    answered = 0

    async def call(channel: grpc.aio.Channel) -> None:
        nonlocal answered
        try:
            await channel.unary_unary(_METHOD)(request)
        except grpc.aio.AioRpcError:
            return
        answered += 1

    async def send() -> None:
        calls: set[asyncio.Task[None]] = set()
        async with grpc.aio.insecure_channel(target) as channel:
            started = time.perf_counter()
            for number in range(int(rate * seconds)):
                await asyncio.sleep(started + number / rate - time.perf_counter())
                calls.add(task := asyncio.create_task(call(channel)))
                task.add_done_callback(calls.discard)
            await asyncio.gather(*calls)

    uvloop.run(send())
    return answered
