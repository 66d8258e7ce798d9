"""The classifier's part of both clients."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable, Iterator
from typing import TYPE_CHECKING, Literal, overload

from rnnserve._async_connection import AsyncConnection, Texts
from rnnserve._calls import OnError
from rnnserve._classifying import ClassifyCodec, EmbedCodec
from rnnserve._connection import Connection
from rnnserve._errors import Error
from rnnserve._following import AsyncSentimentStream, SentimentStream
from rnnserve._results import Embedding, Sentiment

if TYPE_CHECKING:
    from rnnserve.v1.sentiment_pb2_grpc import SentimentServiceAsyncStub, SentimentServiceStub


class SentimentMethods:
    _connection: Connection
    _sentiment: SentimentServiceStub

    def sentiment(
        self,
        text: str,
        *,
        min_confidence: float = 0,
        model: str | None = None,
        timeout: float | None = None,
    ) -> Sentiment:
        """Label a text. If no label is as likely as `min_confidence`, it is "uncertain"."""
        codec = ClassifyCodec(model, min_confidence)
        return self._connection.one(self._sentiment.Classify, codec, text, timeout)

    @overload
    def sentiment_many(
        self,
        texts: Iterable[str],
        *,
        min_confidence: float = ...,
        model: str | None = ...,
        timeout: float | None = ...,
        on_error: Literal["raise"] = ...,
    ) -> Iterator[Sentiment]: ...

    @overload
    def sentiment_many(
        self,
        texts: Iterable[str],
        *,
        min_confidence: float = ...,
        model: str | None = ...,
        timeout: float | None = ...,
        on_error: OnError,
    ) -> Iterator[Sentiment | Error]: ...

    def sentiment_many(
        self,
        texts: Iterable[str],
        *,
        min_confidence: float = 0,
        model: str | None = None,
        timeout: float | None = None,
        on_error: OnError = "raise",
    ) -> Iterator[Sentiment | Error]:
        """Yield `sentiment` of each text, in order, as `segment_many` does."""
        codec = ClassifyCodec(model, min_confidence)
        return self._connection.many(self._sentiment.Classify, codec, texts, timeout, on_error)

    def embed(
        self, text: str, *, model: str | None = None, timeout: float | None = None
    ) -> Embedding:
        """Return the vector from which a text's label is computed."""
        codec = EmbedCodec(model)
        return self._connection.one(self._sentiment.Embed, codec, text, timeout)

    @overload
    def embed_many(
        self,
        texts: Iterable[str],
        *,
        model: str | None = ...,
        timeout: float | None = ...,
        on_error: Literal["raise"] = ...,
    ) -> Iterator[Embedding]: ...

    @overload
    def embed_many(
        self,
        texts: Iterable[str],
        *,
        model: str | None = ...,
        timeout: float | None = ...,
        on_error: OnError,
    ) -> Iterator[Embedding | Error]: ...

    def embed_many(
        self,
        texts: Iterable[str],
        *,
        model: str | None = None,
        timeout: float | None = None,
        on_error: OnError = "raise",
    ) -> Iterator[Embedding | Error]:
        """Yield `embed` of each text, in order, as `segment_many` does."""
        codec = EmbedCodec(model)
        return self._connection.many(self._sentiment.Embed, codec, texts, timeout, on_error)

    def follow(
        self, *, min_confidence: float = 0, model: str | None = None, timeout: float | None = None
    ) -> SentimentStream:
        """Open a stream, to read one text as it arrives. `timeout` applies to each piece."""
        codec = ClassifyCodec(model, min_confidence)
        return SentimentStream(self._connection, self._sentiment.Follow, codec, timeout)


class AsyncSentimentMethods:
    _connection: AsyncConnection
    _sentiment: SentimentServiceAsyncStub

    async def sentiment(
        self,
        text: str,
        *,
        min_confidence: float = 0,
        model: str | None = None,
        timeout: float | None = None,
    ) -> Sentiment:
        """See `Client.sentiment`."""
        codec = ClassifyCodec(model, min_confidence)
        return await self._connection.one(self._sentiment.Classify, codec, text, timeout)

    @overload
    def sentiment_many(
        self,
        texts: Texts,
        *,
        min_confidence: float = ...,
        model: str | None = ...,
        timeout: float | None = ...,
        on_error: Literal["raise"] = ...,
    ) -> AsyncIterator[Sentiment]: ...

    @overload
    def sentiment_many(
        self,
        texts: Texts,
        *,
        min_confidence: float = ...,
        model: str | None = ...,
        timeout: float | None = ...,
        on_error: OnError,
    ) -> AsyncIterator[Sentiment | Error]: ...

    def sentiment_many(
        self,
        texts: Texts,
        *,
        min_confidence: float = 0,
        model: str | None = None,
        timeout: float | None = None,
        on_error: OnError = "raise",
    ) -> AsyncIterator[Sentiment | Error]:
        """See `Client.sentiment_many`."""
        codec = ClassifyCodec(model, min_confidence)
        return self._connection.many(self._sentiment.Classify, codec, texts, timeout, on_error)

    async def embed(
        self, text: str, *, model: str | None = None, timeout: float | None = None
    ) -> Embedding:
        """See `Client.embed`."""
        codec = EmbedCodec(model)
        return await self._connection.one(self._sentiment.Embed, codec, text, timeout)

    @overload
    def embed_many(
        self,
        texts: Texts,
        *,
        model: str | None = ...,
        timeout: float | None = ...,
        on_error: Literal["raise"] = ...,
    ) -> AsyncIterator[Embedding]: ...

    @overload
    def embed_many(
        self,
        texts: Texts,
        *,
        model: str | None = ...,
        timeout: float | None = ...,
        on_error: OnError,
    ) -> AsyncIterator[Embedding | Error]: ...

    def embed_many(
        self,
        texts: Texts,
        *,
        model: str | None = None,
        timeout: float | None = None,
        on_error: OnError = "raise",
    ) -> AsyncIterator[Embedding | Error]:
        """See `Client.embed_many`."""
        codec = EmbedCodec(model)
        return self._connection.many(self._sentiment.Embed, codec, texts, timeout, on_error)

    def follow(
        self, *, min_confidence: float = 0, model: str | None = None, timeout: float | None = None
    ) -> AsyncSentimentStream:
        """See `Client.follow`. Use it with `async with`."""
        codec = ClassifyCodec(model, min_confidence)
        return AsyncSentimentStream(self._connection, self._sentiment.Follow, codec, timeout)
