"""`Connection` for asyncio."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from typing import TypeVar

import grpc

from rnnserve import _calls
from rnnserve._calls import Chunk, Codec, OnError, Peer
from rnnserve._errors import Error, TooLargeError

Request = TypeVar("Request")
Reply = TypeVar("Reply")
Result = TypeVar("Result")
Texts = Iterable[str] | AsyncIterable[str]


class AsyncConnection(Peer):
    def __init__(self, target: str, timeout: float, retries: int) -> None:
        super().__init__(target, timeout, retries)
        self.channel = grpc.aio.insecure_channel(target, _calls.CHANNEL_OPTIONS)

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
        text: str,
        timeout: float | None,
    ) -> Result:
        texts = [_calls.check_text(text)]
        reply = await self.call(method, codec.request(texts), timeout)
        return _calls.unwrap(codec.results(texts, reply)[0])

    def many(
        self,
        method: grpc.aio.UnaryUnaryMultiCallable[Request, Reply],
        codec: Codec[Request, Reply, Result],
        texts: Texts,
        timeout: float | None,
        on_error: OnError,
    ) -> AsyncIterator[Result | Error]:
        _calls.check_many(texts, on_error)
        return self._pipeline(method, codec, texts, timeout, on_error)

    async def _pipeline(
        self,
        method: grpc.aio.UnaryUnaryMultiCallable[Request, Reply],
        codec: Codec[Request, Reply, Result],
        texts: Texts,
        timeout: float | None,
        on_error: OnError,
    ) -> AsyncIterator[Result | Error]:
        async def answer(chunk: Chunk) -> list[Result | Error]:
            try:
                reply = await self.call(method, codec.request(chunk.texts), timeout)
            except TooLargeError as error:
                return chunk.blame(error)
            return chunk.merge(codec.results(chunk.texts, reply))

        in_flight: deque[asyncio.Task[list[Result | Error]]] = deque()
        try:
            chunk = Chunk()
            async for text in _each(texts):
                if not chunk.add(text):
                    in_flight.append(asyncio.create_task(answer(chunk)))
                    chunk = Chunk(text)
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


async def _each(texts: Texts) -> AsyncIterator[str]:
    if isinstance(texts, AsyncIterable):
        async for text in texts:
            yield text
    else:
        for text in texts:
            yield text
