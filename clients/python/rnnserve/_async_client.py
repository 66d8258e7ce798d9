"""The asyncio client."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from typing import TYPE_CHECKING, Literal, TypeVar, overload

import grpc

from rnnserve import _calls
from rnnserve._calls import Attempts, Chunk, Codec, OnError
from rnnserve._errors import Error, TooLargeError
from rnnserve._results import Segmentation
from rnnserve._segmenting import OffsetUnit, SegmentCodec
from rnnserve.v1.model_pb2 import ListModelsRequest, ListModelsResponse
from rnnserve.v1.model_pb2_grpc import ModelServiceStub
from rnnserve.v1.segmenter_pb2_grpc import SegmenterServiceStub

if TYPE_CHECKING:
    from rnnserve.v1.model_pb2_grpc import ModelServiceAsyncStub
    from rnnserve.v1.segmenter_pb2_grpc import SegmenterServiceAsyncStub

Request = TypeVar("Request")
Reply = TypeVar("Reply")
Result = TypeVar("Result")
Texts = Iterable[str] | AsyncIterable[str]


class AsyncClient:
    """`Client` for asyncio, with the same methods. Make it inside the event loop that uses it."""

    def __init__(
        self,
        target: str = _calls.DEFAULT_TARGET,
        *,
        timeout: float = _calls.DEFAULT_TIMEOUT,
        retries: int = _calls.DEFAULT_RETRIES,
    ) -> None:
        self._target = target
        self._timeout = timeout
        self._retries = retries
        self._channel = grpc.aio.insecure_channel(target, _calls.CHANNEL_OPTIONS)
        self._segmenter: SegmenterServiceAsyncStub = SegmenterServiceStub(self._channel)
        self._models: ModelServiceAsyncStub = ModelServiceStub(self._channel)

    async def __aenter__(self) -> AsyncClient:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._channel.close()

    async def models(self, *, timeout: float | None = None) -> ListModelsResponse:
        """See `Client.models`."""
        return await self._call(self._models.ListModels, ListModelsRequest(), timeout)

    async def segment(
        self,
        text: str,
        *,
        user_words: Iterable[str] = (),
        dictionaries: Iterable[str] = (),
        probabilities: bool = False,
        offset_unit: OffsetUnit = "code_points",
        model: str | None = None,
        timeout: float | None = None,
    ) -> Segmentation:
        """See `Client.segment`."""
        codec = SegmentCodec(model, user_words, dictionaries, probabilities, offset_unit)
        texts = [_calls.check_text(text)]
        reply = await self._call(self._segmenter.Segment, codec.request(texts), timeout)
        return _calls.unwrap(codec.results(texts, reply)[0])

    @overload
    def segment_many(
        self,
        texts: Texts,
        *,
        user_words: Iterable[str] = ...,
        dictionaries: Iterable[str] = ...,
        probabilities: bool = ...,
        offset_unit: OffsetUnit = ...,
        model: str | None = ...,
        timeout: float | None = ...,
        on_error: Literal["raise"] = ...,
    ) -> AsyncIterator[Segmentation]: ...

    @overload
    def segment_many(
        self,
        texts: Texts,
        *,
        user_words: Iterable[str] = ...,
        dictionaries: Iterable[str] = ...,
        probabilities: bool = ...,
        offset_unit: OffsetUnit = ...,
        model: str | None = ...,
        timeout: float | None = ...,
        on_error: OnError,
    ) -> AsyncIterator[Segmentation | Error]: ...

    def segment_many(
        self,
        texts: Texts,
        *,
        user_words: Iterable[str] = (),
        dictionaries: Iterable[str] = (),
        probabilities: bool = False,
        offset_unit: OffsetUnit = "code_points",
        model: str | None = None,
        timeout: float | None = None,
        on_error: OnError = "raise",
    ) -> AsyncIterator[Segmentation | Error]:
        """See `Client.segment_many`. Use it with `async for`; `texts` may be asynchronous too."""
        _calls.check_many(texts, on_error)
        codec = SegmentCodec(model, user_words, dictionaries, probabilities, offset_unit)
        return self._many(self._segmenter.Segment, codec, texts, timeout, on_error)

    async def _call(
        self,
        method: grpc.aio.UnaryUnaryMultiCallable[Request, Reply],
        request: Request,
        timeout: float | None,
    ) -> Reply:
        timeout = self._timeout if timeout is None else timeout
        attempts = Attempts(self._target, self._retries, timeout)
        while True:
            try:
                return await method(request, timeout=attempts.time_left())
            except grpc.RpcError as failure:
                await asyncio.sleep(attempts.pause_after(failure))

    async def _many(
        self,
        method: grpc.aio.UnaryUnaryMultiCallable[Request, Reply],
        codec: Codec[Request, Reply, Result],
        texts: Texts,
        timeout: float | None,
        on_error: OnError,
    ) -> AsyncIterator[Result | Error]:
        async def answer(chunk: Chunk) -> list[Result | Error]:
            try:
                reply = await self._call(method, codec.request(chunk.texts), timeout)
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
