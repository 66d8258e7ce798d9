"""The blocking client."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Literal, TypeVar, overload

import grpc

from rnnserve import _calls
from rnnserve._calls import Attempts, Chunk, Codec, OnError
from rnnserve._errors import Error, TooLargeError
from rnnserve._results import Segmentation
from rnnserve._segmenting import OffsetUnit, SegmentCodec
from rnnserve.v1.model_pb2 import ListModelsRequest, ListModelsResponse
from rnnserve.v1.model_pb2_grpc import ModelServiceStub
from rnnserve.v1.segmenter_pb2_grpc import SegmenterServiceStub

Request = TypeVar("Request")
Reply = TypeVar("Reply")
Result = TypeVar("Result")


class Client:
    """A connection to a server. Make one and share it: it is safe to call from many threads.

    A request that meets an unreachable or overloaded server is resent up to `retries` times, with
    backoff. `timeout` is the seconds that a request may take, its retries included.
    """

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
        self._channel = grpc.insecure_channel(target, _calls.CHANNEL_OPTIONS)
        self._segmenter = SegmenterServiceStub(self._channel)
        self._models = ModelServiceStub(self._channel)

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def models(self, *, timeout: float | None = None) -> ListModelsResponse:
        """Return the server's `.models`, `.dictionaries` and `.limits`."""
        return self._call(self._models.ListModels, ListModelsRequest(), timeout)

    def segment(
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
        """Cut a text into words, keeping `user_words` whole.

        `dictionaries` and `model` are names on the server; `model="jieba"` selects jieba.
        """
        codec = SegmentCodec(model, user_words, dictionaries, probabilities, offset_unit)
        texts = [_calls.check_text(text)]
        reply = self._call(self._segmenter.Segment, codec.request(texts), timeout)
        return _calls.unwrap(codec.results(texts, reply)[0])

    @overload
    def segment_many(
        self,
        texts: Iterable[str],
        *,
        user_words: Iterable[str] = ...,
        dictionaries: Iterable[str] = ...,
        probabilities: bool = ...,
        offset_unit: OffsetUnit = ...,
        model: str | None = ...,
        timeout: float | None = ...,
        on_error: Literal["raise"] = ...,
    ) -> Iterator[Segmentation]: ...

    @overload
    def segment_many(
        self,
        texts: Iterable[str],
        *,
        user_words: Iterable[str] = ...,
        dictionaries: Iterable[str] = ...,
        probabilities: bool = ...,
        offset_unit: OffsetUnit = ...,
        model: str | None = ...,
        timeout: float | None = ...,
        on_error: OnError,
    ) -> Iterator[Segmentation | Error]: ...

    def segment_many(
        self,
        texts: Iterable[str],
        *,
        user_words: Iterable[str] = (),
        dictionaries: Iterable[str] = (),
        probabilities: bool = False,
        offset_unit: OffsetUnit = "code_points",
        model: str | None = None,
        timeout: float | None = None,
        on_error: OnError = "raise",
    ) -> Iterator[Segmentation | Error]:
        """Yield `segment` of each text, in order, with only a few chunks of them in memory.

        `timeout` applies to each chunk. With `on_error="yield"`, a bad text's error takes its
        place and the rest go on; a fault of the whole call is raised either way.
        """
        _calls.check_many(texts, on_error)
        codec = SegmentCodec(model, user_words, dictionaries, probabilities, offset_unit)
        return _calls.deliver(self._many(self._segmenter.Segment, codec, texts, timeout), on_error)

    def _call(
        self,
        method: grpc.UnaryUnaryMultiCallable[Request, Reply],
        request: Request,
        timeout: float | None,
    ) -> Reply:
        timeout = self._timeout if timeout is None else timeout
        attempts = Attempts(self._target, self._retries, timeout)
        while True:
            try:
                return method(request, timeout=attempts.time_left())
            except grpc.RpcError as failure:
                time.sleep(attempts.pause_after(failure))

    def _many(
        self,
        method: grpc.UnaryUnaryMultiCallable[Request, Reply],
        codec: Codec[Request, Reply, Result],
        texts: Iterable[str],
        timeout: float | None,
    ) -> Iterator[Result | Error]:
        def answer(chunk: Chunk) -> list[Result | Error]:
            try:
                reply = self._call(method, codec.request(chunk.texts), timeout)
            except TooLargeError as error:
                return chunk.blame(error)
            return chunk.merge(codec.results(chunk.texts, reply))

        in_flight: deque[Future[list[Result | Error]]] = deque()
        senders = ThreadPoolExecutor(_calls.CHUNKS_IN_FLIGHT)
        try:
            chunk = Chunk()
            for text in texts:
                if not chunk.add(text):
                    in_flight.append(senders.submit(answer, chunk))
                    chunk = Chunk(text)
                    if len(in_flight) == _calls.CHUNKS_IN_FLIGHT:
                        yield from in_flight.popleft().result()
            if chunk:
                in_flight.append(senders.submit(answer, chunk))
            while in_flight:
                yield from in_flight.popleft().result()
        finally:
            senders.shutdown(wait=False, cancel_futures=True)
