"""Load from h2load, a native generator, which posts one body over and over."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.run import BenchmarkError

_MAX_CALLS = 2_000_000
_PATIENCE_SECONDS = 180
_PILOT_CALLS = 128
_OPENED_PER_MS = 8
# A connection's timer ticks every 10 ms at best, so ten in turn spread calls over each millisecond.
_PACED_CONNECTIONS = 10
_PACED_STREAMS = 100
# An HTTP/1.1 connection carries one call at a time, so its calls must be further apart than that.
_HTTP1_SPACING_SECONDS = 0.08
_MAX_HTTP1_CONNECTIONS = 960  # under the usual limit on open files


class Post(NamedTuple):
    url: str
    headers: Sequence[str]
    body: bytes
    reply_bytes: int
    """The size of the right reply. A failed gRPC call has HTTP status 200 too, but no body."""


class Callers(NamedTuple):
    """Each sends its next call when it has a reply."""

    connections: int
    streams: int
    http1: bool = False

    @property
    def in_flight(self) -> int:
        return self.connections * self.streams

    def __str__(self) -> str:
        if self.http1:
            return f"{self.connections} HTTP/1.1 connections"
        return f"{self.connections} × {self.streams} HTTP/2 streams"


@dataclass(frozen=True)
class Calls:
    seconds: float
    """From the first call's start to the last one's end."""
    milliseconds: Sequence[float]

    @property
    def per_second(self) -> float:
        return len(self.milliseconds) / self.seconds

    def percentile(self, percent: int) -> float:
        return quantiles(self.milliseconds, n=100, method="inclusive")[percent - 1]


def calls_for(post: Post, callers: Callers, seconds: float) -> int:
    """Return how many calls take about that long. A count, unlike a duration, cuts none off."""
    least = max(_PILOT_CALLS, 2 * callers.in_flight)
    return max(least, round(closed_loop(post, callers, least).per_second * seconds))


def closed_loop(post: Post, callers: Callers, count: int) -> Calls:
    shape = f"--clients={callers.connections}", f"--max-concurrent-streams={callers.streams}"
    # Opened all at once, they overflow a server's backlog, and some then wait for a second.
    ramp = f"--rate={min(callers.connections, _OPENED_PER_MS)}", "--rate-period=1ms"
    return _run(post, count, *shape, *ramp, *["--h1"] * callers.http1)


def fixed_rate(post: Post, per_second: int, seconds: float, http1: bool) -> Calls:
    """Send evenly spaced calls, whether or not the earlier ones have been answered.

    Each connection keeps its own pace, and they start one after another.
    """
    connections, starts_per_ms = _PACED_CONNECTIONS, 1
    if http1:
        connections = min(round(per_second * _HTTP1_SPACING_SECONDS), _MAX_HTTP1_CONNECTIONS)
        starts_per_ms = max(1, round(per_second / 1000))
    return _run(
        post,
        connections * max(2, round(per_second * seconds / connections)),
        f"--clients={connections}",
        f"--rps={per_second / connections}",
        f"--rate={starts_per_ms}",
        f"--rate-period={max(1, round(1000 / per_second))}ms",
        "--h1" if http1 else f"--max-concurrent-streams={_PACED_STREAMS}",
    )


def _run(post: Post, count: int, *flags: str) -> Calls:
    if not shutil.which("h2load"):
        raise BenchmarkError("h2load is not installed; Debian has it in nghttp2-client")
    count = min(count, _MAX_CALLS)
    with TemporaryDirectory() as folder:
        body, log = Path(folder, "body"), Path(folder, "log")
        body.write_bytes(post.body)
        command = ["h2load", f"--requests={count}", f"--data={body}", f"--log-file={log}", *flags]
        command += [*(f"--header={header}" for header in post.headers), post.url]
        try:
            done = subprocess.run(
                command, capture_output=True, text=True, timeout=_PATIENCE_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise BenchmarkError(f"{post.url} stopped answering") from None
        lines = log.read_text().splitlines() if log.exists() else []
    # Each row has the start and the duration in microseconds, and the status between them.
    rows = [[int(cell) for cell in line.split()[:3]] for line in lines]
    answered = [(start, duration) for start, status, duration in rows if status == 200]
    received = re.search(r"\((\d+)\) data", done.stdout)
    if len(answered) != count or not received or int(received[1]) != count * post.reply_bytes:
        raise BenchmarkError(
            f"{post.url} did not give {count:,} replies of {post.reply_bytes} bytes:\n"
            f"{done.stdout}{done.stderr}"
        )
    span = max(map(sum, answered)) - min(answered)[0]
    return Calls(span / 1e6, [duration / 1000 for _, duration in answered])
