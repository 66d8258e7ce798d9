"""The two clients. Each model's methods are in a module of their own."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

import grpc

from rnnserve._answerer_methods import AnswererMethods, AsyncAnswererMethods
from rnnserve._async_connection import AsyncConnection
from rnnserve._calls import DEFAULT_RETRIES, DEFAULT_TARGET, DEFAULT_TIMEOUT
from rnnserve._captioner_methods import AsyncCaptionerMethods, CaptionerMethods
from rnnserve._channels import Channels
from rnnserve._connection import Connection
from rnnserve._keyword_methods import AsyncKeywordMethods, KeywordMethods
from rnnserve._security import Tls
from rnnserve._segmenter_methods import AsyncSegmenterMethods, SegmenterMethods
from rnnserve._sentiment_methods import AsyncSentimentMethods, SentimentMethods
from rnnserve._translator_methods import AsyncTranslatorMethods, TranslatorMethods
from rnnserve.v1.answerer_pb2_grpc import AnswererServiceStub
from rnnserve.v1.captioner_pb2_grpc import CaptionerServiceStub
from rnnserve.v1.model_pb2 import ListModelsRequest, ListModelsResponse
from rnnserve.v1.model_pb2_grpc import ModelServiceStub
from rnnserve.v1.segmenter_pb2_grpc import SegmenterServiceStub
from rnnserve.v1.sentiment_pb2_grpc import SentimentServiceStub
from rnnserve.v1.translator_pb2_grpc import TranslatorServiceStub

if TYPE_CHECKING:
    from rnnserve.v1.model_pb2_grpc import ModelServiceAsyncStub


class Client(
    SegmenterMethods,
    KeywordMethods,
    SentimentMethods,
    TranslatorMethods,
    AnswererMethods,
    CaptionerMethods,
):
    """A connection to a server. Make one and share it: it is safe to call from many threads.

    A request that meets an unreachable or overloaded server is resent up to `retries` times, with
    backoff. `timeout` is the seconds that a request may take, its retries included.

    `tls` is True to trust the public authorities, or a `Tls`. `token` is a bearer token. Calls take
    `connections` in turn: each reaches one of a server's workers, so allow a few for each.
    """

    def __init__(
        self,
        target: str = DEFAULT_TARGET,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        retries: int = DEFAULT_RETRIES,
        tls: Tls | bool = False,
        token: str | None = None,
        connections: int = 1,
    ) -> None:
        self._connection = Connection(target, timeout, retries)
        self._channels = Channels(grpc, target, tls, token, connections)
        channel = cast(grpc.Channel, self._channels)
        self._models = ModelServiceStub(channel)
        self._segmenter = SegmenterServiceStub(channel)
        self._sentiment = SentimentServiceStub(channel)
        self._translator = TranslatorServiceStub(channel)
        self._answerer = AnswererServiceStub(channel)
        self._captioner = CaptionerServiceStub(channel)

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for channel in self._channels.all:
            channel.close()

    def models(self, *, timeout: float | None = None) -> ListModelsResponse:
        """Return the server's `.models`, `.dictionaries` and `.limits`."""
        return self._connection.call(self._models.ListModels, ListModelsRequest(), timeout)


class AsyncClient(
    AsyncSegmenterMethods,
    AsyncKeywordMethods,
    AsyncSentimentMethods,
    AsyncTranslatorMethods,
    AsyncAnswererMethods,
    AsyncCaptionerMethods,
):
    """`Client` for asyncio, with the same methods. Make it inside the event loop that uses it.

    With `coalesce`, concurrent calls to the segmenter or the classifier share a message if their
    options and their timeout are the same. Each still gets its own result or error.
    """

    def __init__(
        self,
        target: str = DEFAULT_TARGET,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        retries: int = DEFAULT_RETRIES,
        tls: Tls | bool = False,
        token: str | None = None,
        connections: int = 1,
        coalesce: bool = True,
    ) -> None:
        self._connection = AsyncConnection(target, timeout, retries, coalesce)
        self._channels = Channels(grpc.aio, target, tls, token, connections)
        channel = cast(grpc.aio.Channel, self._channels)
        self._models: ModelServiceAsyncStub = ModelServiceStub(channel)
        self._segmenter = SegmenterServiceStub(channel)
        self._sentiment = SentimentServiceStub(channel)
        self._translator = TranslatorServiceStub(channel)
        self._answerer = AnswererServiceStub(channel)
        self._captioner = CaptionerServiceStub(channel)

    async def __aenter__(self) -> AsyncClient:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        self._connection.stop_coalescing()
        for channel in self._channels.all:
            await channel.close()

    async def models(self, *, timeout: float | None = None) -> ListModelsResponse:
        """See `Client.models`."""
        return await self._connection.call(self._models.ListModels, ListModelsRequest(), timeout)
