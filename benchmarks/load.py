"""Unary load of varied requests, which h2load cannot send, for calls that cost far more than it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence

import grpc

from benchmarks.run import BenchmarkError
from benchmarks.servers import Server
from benchmarks.timing import cycle_for

_DRAIN_SECONDS = 30

Check = Callable[[bytes, bytes], bool]
"""Whether a reply, the second argument, is right for its request."""


async def unary_load(
    server: Server,
    method: str,
    requests: Sequence[bytes],
    check: Check,
    seconds: float,
    callers: int,
) -> float:
    """Return the calls a second, on one connection. Replies are checked once the clock stops."""
    exchanges: list[tuple[bytes, bytes]] = []
    waiting = cycle_for(requests, seconds)

    async def caller(call: Callable[[bytes], Awaitable[bytes]]) -> None:
        for request in waiting:
            exchanges.append((request, await call(request)))

    # One timeout for the whole load, since a deadline on each call would cost the generator time.
    async with (
        asyncio.timeout(seconds + _DRAIN_SECONDS),
        grpc.aio.insecure_channel(server.target) as channel,
    ):
        await channel.channel_ready()
        call: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(method)
        started = time.perf_counter()
        await asyncio.gather(*(caller(call) for _ in range(callers)))
        elapsed = time.perf_counter() - started

    if wrong := sum(not check(request, reply) for request, reply in exchanges):
        raise BenchmarkError(f"{wrong:,} of {len(exchanges):,} replies to {method} are wrong")
    return len(exchanges) / elapsed
