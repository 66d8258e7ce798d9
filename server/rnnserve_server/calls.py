"""What every inference RPC does around its model: find it, queue, count, and report failure."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any, Generic, NoReturn, Protocol, TypeVar

import grpc

from rnnserve import Error
from rnnserve._errors import trailers
from rnnserve_models.batching import Plan
from rnnserve_server.metrics import UNKNOWN_MODEL, Metrics
from rnnserve_server.registry import Registry, ServedModel

Context = grpc.aio.ServicerContext[Any, Any]

# A stream's messages are read ahead so that they batch together, but only so far.
_READ_AHEAD_MESSAGES = 64
_READ_AHEAD_BYTES = 1 << 16
# A caller's clock starts before ours, so it gives up on its deadline a little early.
_DEADLINE_SLACK_SECONDS = 0.01


class ModelRequest(Protocol):
    model: str

    def ByteSize(self) -> int: ...


Request = TypeVar("Request", bound=ModelRequest)
Reply = TypeVar("Reply")


@dataclass(frozen=True)
class Method(Generic[Request, Reply]):
    """One RPC of one task. `plan` says how a model answers a message."""

    name: str
    task: str
    plan: Callable[[ServedModel[Any], Request], Plan[Any, Reply]]
    registry: Registry
    metrics: Metrics

    async def unary(self, request: Request, context: Context) -> Reply:
        try:
            return await self._answer(request, context)
        except Error as error:
            await _abort(context, error)

    async def stream(
        self, requests: AsyncIterator[Request], context: Context
    ) -> AsyncIterator[Reply]:
        """Answer each message in order. The first that fails as a whole ends the stream."""
        answers: asyncio.Queue[asyncio.Task[Reply] | None] = asyncio.Queue()

        async def read_ahead() -> None:
            size = 0
            try:
                async for request in requests:
                    answers.put_nowait(asyncio.create_task(self._answer(request, context)))
                    size += request.ByteSize()
                    if answers.qsize() >= _READ_AHEAD_MESSAGES or size >= _READ_AHEAD_BYTES:
                        await answers.join()
                        size = 0
            finally:
                answers.put_nowait(None)

        reader = asyncio.create_task(read_ahead())
        try:
            while answer := await answers.get():
                yield await answer
                answers.task_done()
            await reader
        except Error as error:
            await _abort(context, error)
        finally:
            reader.cancel()
            while not answers.empty():
                if (abandoned := answers.get_nowait()) and not abandoned.cancel():
                    abandoned.exception()  # Unread, asyncio would log it.

    async def _answer(self, request: Request, context: Context) -> Reply:
        started = time.perf_counter()
        timeout = context.time_remaining()
        name, code = UNKNOWN_MODEL, grpc.StatusCode.OK
        try:
            model = self.registry.model(request.model, self.task)
            name = model.description.name
            return await model.batcher.submit(
                self.plan(model, request), request.ByteSize(), timeout
            )
        except Error as error:
            code = error.code
            raise
        except asyncio.CancelledError:
            # gRPC cancels the handler both when the caller leaves and when its deadline passes.
            waited = time.perf_counter() - started + _DEADLINE_SLACK_SECONDS
            expired = timeout is not None and waited >= timeout
            code = grpc.StatusCode.DEADLINE_EXCEEDED if expired else grpc.StatusCode.CANCELLED
            raise
        finally:
            self.metrics.record_request(name, self.name, code, time.perf_counter() - started)


async def _abort(context: Context, error: Error) -> NoReturn:
    await context.abort(error.code, str(error), trailers(error))
