"""The callers' ends of a Follow stream.

Only the first piece is ever resent: after it, a new stream would lack the server's state.
"""

from __future__ import annotations

import asyncio
import time
from concurrent import futures
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import grpc

from rnnserve._calls import Attempts, Peer
from rnnserve._classifying import ClassifyCodec
from rnnserve._errors import InvalidInputError
from rnnserve._results import Sentiment
from rnnserve.v1.sentiment_pb2 import FollowRequest, FollowResponse


class _Stream:
    def __init__(
        self, peer: Peer, method: Any, codec: ClassifyCodec, timeout: float | None
    ) -> None:
        self._peer = peer
        self._method = method
        self._codec = codec
        self._timeout = timeout
        self._call: Any = None
        self._closed = False

    def _begin(self, piece: str) -> tuple[FollowRequest, Attempts]:
        if self._closed:
            raise InvalidInputError("the stream is closed or has failed; open another with follow")
        return self._codec.piece(piece), self._peer.attempts(self._timeout, resend=not self._call)


class SentimentStream(_Stream):
    """One text, read as it arrives. Get one from `Client.follow`, and use it from one thread."""

    def __init__(
        self, peer: Peer, method: Any, codec: ClassifyCodec, timeout: float | None
    ) -> None:
        super().__init__(peer, method, codec, timeout)
        self._outbox: SimpleQueue[FollowRequest | None] = SimpleQueue()
        # gRPC has a deadline for a whole stream, but none for one reply.
        self._reader = futures.ThreadPoolExecutor(1)

    def __enter__(self) -> SentimentStream:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed = True
        self._outbox.put(None)
        self._reader.shutdown(wait=False)
        if self._call:
            self._call.cancel()

    def send(self, piece: str) -> Sentiment:
        """Append a piece to the text, and return the opinion of all of it so far."""
        request, attempts = self._begin(piece)
        try:
            return self._codec.so_far(self._exchange(request, attempts))
        except BaseException:
            self.close()  # Nobody knows whether the piece was read.
            raise

    def _exchange(self, request: FollowRequest, attempts: Attempts) -> FollowResponse:
        while True:
            self._call = self._call or self._method(iter(self._outbox.get, None))
            self._outbox.put(request)
            try:
                reply: futures.Future[FollowResponse] = self._reader.submit(next, self._call)
                return reply.result(attempts.time_left())
            except futures.TimeoutError:
                raise attempts.timed_out() from None
            except grpc.RpcError as failure:
                time.sleep(attempts.pause_after(failure))
            self._outbox.put(None)
            self._call, self._outbox = None, SimpleQueue()


class AsyncSentimentStream(_Stream):
    """`SentimentStream` for asyncio. Await each `send` before the next."""

    _reply: asyncio.Task[FollowResponse] | None = None

    async def __aenter__(self) -> AsyncSentimentStream:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        self._closed = True
        if self._reply:
            self._call.cancel()
            await asyncio.gather(self._reply, return_exceptions=True)

    async def send(self, piece: str) -> Sentiment:
        """See `SentimentStream.send`."""
        request, attempts = self._begin(piece)
        try:
            return self._codec.so_far(await self._exchange(request, attempts))
        except BaseException:
            await self.close()
            raise

    async def _exchange(self, request: FollowRequest, attempts: Attempts) -> FollowResponse:
        while True:
            try:
                return await asyncio.wait_for(self._write_and_read(request), attempts.time_left())
            except asyncio.TimeoutError:  # noqa: UP041 (it is not the built-in one in Python 3.10)
                raise attempts.timed_out() from None
            except grpc.RpcError as failure:
                await asyncio.sleep(attempts.pause_after(failure))
            self._reply = None

    async def _write_and_read(self, request: FollowRequest) -> FollowResponse:
        # A read is always waiting, to learn why a call ends: a late write hides the cause.
        if not self._reply:
            self._call = self._method()
            self._reply = asyncio.create_task(self._call.read())
        with suppress(asyncio.InvalidStateError, grpc.RpcError):
            await self._call.write(request)
        reply = await self._reply
        self._reply = asyncio.create_task(self._call.read())
        return reply
