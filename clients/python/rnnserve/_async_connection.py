"""`Connection` for asyncio."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable, Iterable
from typing import Any, TypeVar, cast

import grpc
from google.protobuf.message import Message

from rnnserve import _calls, _coalescing
from rnnserve._calls import TEXTS, Chunk, Codec, OnError, Peer, PieceT
from rnnserve._channels import trace_context
from rnnserve._errors import Error, TooLargeError
from rnnserve._streams import AsyncTextStream

Request = TypeVar("Request")
Reply = TypeVar("Reply")
Result = TypeVar("Result")
Texts = Iterable[str] | AsyncIterable[str]


class AsyncConnection(Peer):
    def __init__(self, target: str, timeout: float, retries: int, coalesce: bool) -> None:
        super().__init__(target, timeout, retries)
        self._coalescer = _coalescing.Coalescer() if coalesce else None

    def stop_coalescing(self) -> None:
        """Call it before the channels close."""
        self._coalescer = None

    async def call(
        self,
        method: grpc.aio.UnaryUnaryMultiCallable[Request, Reply],
        request: Request,
        timeout: float | None,
    ) -> Reply:
        attempts = self.attempts(timeout)
        while True:
            try:
                return await method(request, timeout=attempts.time_left())
            except grpc.RpcError as failure:
                await asyncio.sleep(attempts.pause_after(failure))

    async def one(
        self,
        method: grpc.aio.UnaryUnaryMultiCallable[Request, Reply],
        codec: Codec[Request, Reply, Result],
        item: object,
        timeout: float | None,
    ) -> Result:
        item = codec.chunking.check(item)
        attempts = self.attempts(timeout)

        async def send(items: list[Any]) -> list[Result | Error]:
            reply = await self.call(method, codec.request(items), attempts.time_left())
            return codec.results(items, reply)

        outcome = None
        # A model that writes would make every text of a message wait for the longest.
        if self._coalescer and codec.chunking is TEXTS and len(item) <= _coalescing.MAX_CHARS:
            options = cast(Message, codec.request([])).SerializeToString()
            kind = method, options, timeout, trace_context()
            outcome = await self._coalescer.join(kind, item, send)
            if outcome is None and not self._coalescer:
                raise asyncio.CancelledError  # as closing does to a call that was sent
        return _calls.unwrap((await send([item]))[0] if outcome is None else outcome)

    def many(
        self,
        method: grpc.aio.UnaryUnaryMultiCallable[Request, Reply],
        codec: Codec[Request, Reply, Result],
        items: Iterable[object] | AsyncIterable[object],
        timeout: float | None,
        on_error: OnError,
    ) -> AsyncIterator[Result | Error]:
        _calls.check_many(items, on_error)
        return self._pipeline(method, codec, items, timeout, on_error)

    def stream(
        self,
        method: grpc.aio.UnaryStreamMultiCallable[Request, PieceT],
        request: Request,
        whole: Callable[[PieceT], Result],
        timeout: float | None,
    ) -> AsyncTextStream[Result]:
        async def read() -> AsyncGenerator[str | Result, None]:
            attempts = self.attempts(timeout)
            while True:
                call = method(request, timeout=attempts.time_left())
                try:
                    async for piece in call:
                        attempts.stop_resending()
                        for item in _calls.unpack(piece, whole):
                            yield item
                    return
                except grpc.RpcError as failure:
                    await asyncio.sleep(attempts.pause_after(failure))
                finally:
                    call.cancel()

        return AsyncTextStream(read())

    async def _pipeline(
        self,
        method: grpc.aio.UnaryUnaryMultiCallable[Request, Reply],
        codec: Codec[Request, Reply, Result],
        items: Iterable[object] | AsyncIterable[object],
        timeout: float | None,
        on_error: OnError,
    ) -> AsyncIterator[Result | Error]:
        async def answer(chunk: Chunk) -> list[Result | Error]:
            try:
                reply = await self.call(method, codec.request(chunk.items), timeout)
            except TooLargeError as error:
                return chunk.blame(error)
            return chunk.merge(codec.results(chunk.items, reply))

        in_flight: deque[asyncio.Task[list[Result | Error]]] = deque()
        try:
            chunk = Chunk(codec.chunking)
            async for item in _each(items):
                if not chunk.add(item):
                    in_flight.append(asyncio.create_task(answer(chunk)))
                    chunk = Chunk(codec.chunking, item)
                    if len(in_flight) == _calls.CHUNKS_IN_FLIGHT:
                        for outcome in _calls.deliver(await in_flight.popleft(), on_error):
                            yield outcome
            if chunk:
                in_flight.append(asyncio.create_task(answer(chunk)))
            while in_flight:
                for outcome in _calls.deliver(await in_flight.popleft(), on_error):
                    yield outcome
        finally:
            for task in in_flight:
                task.cancel()
            await asyncio.gather(*in_flight, return_exceptions=True)


async def _each(items: Iterable[object] | AsyncIterable[object]) -> AsyncIterator[object]:
    if isinstance(items, AsyncIterable):
        async for item in items:
            yield item
    else:
        for item in items:
            yield item
