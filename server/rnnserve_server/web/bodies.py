"""Reads requests' bodies, within limits of size, of time and of memory."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

from grpc import StatusCode
from starlette.requests import Request

from rnnserve import OverloadedError, TooLargeError
from rnnserve_server.web.statuses import Refusal

_MIN_BYTES_PER_SECOND = 1 << 12
# No queue counts a body until it is converted, so those on their way share a budget.
_BUDGET_IN_MESSAGES = 8
_ALWAYS_READ_BYTES = 1 << 16


class Bodies:
    def __init__(self, max_bytes: int, idle_seconds: float) -> None:
        self._max_bytes, self._idle_seconds = max_bytes, idle_seconds
        self._held_bytes = 0

    @asynccontextmanager
    async def read(self, request: Request) -> AsyncIterator[bytearray]:
        """Yield the body, which is emptied on leaving."""
        self._check_size(int(request.headers.get("content-length", 0)))
        body = bytearray()
        try:
            await self._fill(body, request)
            yield body
        finally:
            self._held_bytes -= len(body)
            body.clear()

    async def _fill(self, body: bytearray, request: Request) -> None:
        clock = asyncio.get_running_loop().time
        due = clock() + self._idle_seconds
        try:
            async with asyncio.timeout_at(due) as patience:
                async for chunk in request.stream():
                    body += chunk
                    self._held_bytes += len(chunk)
                    self._check_size(len(body))
                    if len(body) > _ALWAYS_READ_BYTES:
                        self._check_budget()
                    # Bytes earn time, so that a trickle cannot hold a connection for ever.
                    earned = len(chunk) / _MIN_BYTES_PER_SECOND
                    due = min(due + earned, clock() + self._idle_seconds)
                    patience.reschedule(due)
        except TimeoutError:
            raise Refusal(
                StatusCode.DEADLINE_EXCEEDED,
                f"the body stalled after {len(body):,} bytes; is its Content-Length right?",
                HTTPStatus.REQUEST_TIMEOUT,
            ) from None

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise TooLargeError(
                f"the body is larger than {self._max_bytes:,} bytes; "
                "send less at a time, or raise the server's --max-message-bytes"
            )

    def _check_budget(self) -> None:
        if self._held_bytes > _BUDGET_IN_MESSAGES * self._max_bytes:
            raise OverloadedError("too many large requests are arriving; retry with backoff")
