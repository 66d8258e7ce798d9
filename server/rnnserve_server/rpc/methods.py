"""What every inference RPC does around its model: parse, queue, count, and report failure."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Coroutine
from copy import copy
from functools import partial
from typing import Any, Generic, Protocol, Self, TypeVar, cast

import grpc
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from rnnserve import Error, InvalidInputError
from rnnserve.v1.model_pb2 import Model
from rnnserve_models.runtime.batching import Plan
from rnnserve_server.repository.registry import Candidate, ServedModel
from rnnserve_server.rpc import calls
from rnnserve_server.rpc.calls import Context, abort
from rnnserve_server.rpc.servicer import Servicer
from rnnserve_server.scheduling import shadows
from rnnserve_server.scheduling.call import current_call
from rnnserve_server.settings import Limits
from rnnserve_server.telemetry.metrics import UNKNOWN_MODEL

# A stream's messages are read ahead so that they batch together, but only so far.
_READ_AHEAD_SHARE_OF_QUEUE = 1 / 32
_READ_AHEAD_BYTES = 1 << 16
# A caller's clock starts before ours, so it gives up on its deadline a little early.
_DEADLINE_SLACK_SECONDS = 0.01
_NO_MODEL = Model(name=UNKNOWN_MODEL)


class ModelRequest(Protocol):
    model: str

    @classmethod
    def FromString(cls, message: bytes, /) -> Self: ...


Request = TypeVar("Request", bound=ModelRequest)
Reply = TypeVar("Reply", bound=Message)


class Method(Generic[Request, Reply]):
    """One RPC of one task. `plan` says how a model answers a message.

    With `parts`, its requests may be repeated on a rollout's candidate, to compare the answers.
    It takes requests as bytes, because gRPC would answer one that it cannot parse with UNKNOWN.
    """

    pins: dict[str, ServedModel[Any]] | None = None
    """In a stream, the versions that it began with, and finishes on."""

    def __init__(
        self,
        servicer: Servicer,
        name: str,
        plan: Callable[[ServedModel[Any], Request], Plan[Any, Reply]],
        parts: shadows.Parts | None = None,
    ) -> None:
        self.servicer, self.name, self.plan, self.parts = servicer, name, plan, parts
        self.registry, self.limits = servicer.registry, servicer.limits
        self.task, self.metrics = servicer.task.name, servicer.metrics
        method = servicer.task.service.methods_by_name[name]
        self.route = f"{servicer.task.service.full_name}/{name}"
        self.request_type = cast(type[Request], GetMessageClass(method.input_type))

    async def unary(self, message: bytes, context: Context) -> bytes:
        try:
            return await self.answer(message, context)
        except Error as error:
            await abort(context, error)

    async def stream(
        self, messages: AsyncIterator[bytes], context: Context
    ) -> AsyncIterator[bytes]:
        """Answer each message in order. The first that fails as a whole ends the stream."""
        pinned = copy(self)
        pinned.pins = {}
        replies = answer_in_order(messages, partial(pinned.answer, context=context), self.limits)
        try:
            async for reply in replies:
                yield reply
        except Error as error:
            await abort(context, error)
        finally:
            await replies.aclose()

    async def answer(self, message: bytes, context: Context) -> bytes:
        started = time.monotonic()
        timeout = context.time_remaining()
        about, code = _NO_MODEL, grpc.StatusCode.OK
        current_call.set(call := calls.begin(context))
        if tracer := self.metrics.tracer:
            call.queued = []
        try:
            calls.identify(call, context, self.registry.callers)
            request = self._parse(message)
            model = self._model(request)
            about = model.description
            self.registry.callers.admit(call.caller, about.name)
            reply = await self._submit(model, request, len(message), timeout)
            model.metrics.sample(request, reply)
            if model.candidate and model.candidate.shadow.is_due:
                self._shadow(model.candidate, request, reply)
            return reply.SerializeToString()
        except Error as error:
            code, error.request_id = error.code, call.id
            raise
        except asyncio.CancelledError:
            # gRPC cancels the handler both when the caller leaves and when its deadline passes.
            waited = time.monotonic() - started + _DEADLINE_SLACK_SECONDS
            expired = timeout is not None and waited >= timeout
            code = grpc.StatusCode.DEADLINE_EXCEEDED if expired else grpc.StatusCode.CANCELLED
            raise
        finally:
            seconds = time.monotonic() - started
            self.metrics.record_request(about.name, self.name, code, seconds, call, about.version)
            if tracer:
                tracer.record(self.route, call, about, code, started)

    def _shadow(self, candidate: Candidate, request: Any, reply: Reply) -> None:
        if not self.parts:
            return
        inputs = getattr(request, f"{self.servicer.task.input}s")
        del inputs[shadows.count_to_repeat(inputs) :]
        if inputs:
            size = request.ByteSize()
            repeat = partial(self._submit, candidate.model, request, size, shadows.SECONDS)
            candidate.shadow.start(repeat, partial(shadows.compare_parts, self.parts, reply))

    def _model(self, request: Request) -> ServedModel[Any]:
        reference, pins = self._reference(request), self.pins
        if pins is None:
            return self.registry.route(reference, self.task)
        if reference not in pins:
            pins[reference] = self.registry.route(reference, self.task)
        return pins[reference]

    def _reference(self, request: Request) -> str:
        return request.model

    def _submit(
        self, model: ServedModel[Any], request: Request, size: int, timeout: float | None
    ) -> Awaitable[Reply]:
        return model.submit(self.plan(model, request), size, timeout)

    def _parse(self, message: bytes) -> Request:
        try:
            return self.request_type.FromString(message)
        except DecodeError:
            raise InvalidInputError(
                f"the message is no {self.request_type.__name__}; is all of its text UTF-8?"
            ) from None


async def answer_in_order(
    messages: AsyncIterator[bytes],
    answer: Callable[[bytes], Coroutine[Any, Any, bytes]],
    limits: Limits,
) -> AsyncGenerator[bytes, None]:
    """Yield the answer to each of a stream's messages. Several are worked on at once."""
    answers: asyncio.Queue[asyncio.Task[bytes] | None] = asyncio.Queue()
    most_ahead = limits.max_queue_requests * _READ_AHEAD_SHARE_OF_QUEUE

    async def read_ahead() -> None:
        size = 0
        try:
            async for message in messages:
                answers.put_nowait(asyncio.create_task(answer(message)))
                size += len(message)
                if answers.qsize() >= most_ahead or size >= _READ_AHEAD_BYTES:
                    await answers.join()
                    size = 0
        finally:
            answers.put_nowait(None)

    reader = asyncio.create_task(read_ahead())
    try:
        while next_answer := await answers.get():
            yield await next_answer
            answers.task_done()
        await reader
    finally:
        reader.cancel()
        while not answers.empty():
            if unsent := answers.get_nowait():
                abandon(unsent)


def abandon(task: asyncio.Task[Any]) -> None:
    if not task.cancel() and not task.cancelled():
        task.exception()  # Unread, asyncio would log it.
