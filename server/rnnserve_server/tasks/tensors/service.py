"""TensorService: runs of a graph, alone or as the steps of a sequence."""

from collections.abc import AsyncIterator, Awaitable
from functools import partial
from typing import Any

import grpc

from rnnserve import Error, InvalidInputError
from rnnserve.types import to_message
from rnnserve.v1.tensors_pb2 import InferRequest, InferResponse, InferStreamResponse
from rnnserve_models.runtime.batching import Plan
from rnnserve_models.tensors import TensorModel
from rnnserve_models.tensors.pipeline import TensorJob
from rnnserve_server.repository.registry import Candidate, Registry, ServedModel
from rnnserve_server.rpc.calls import Context, abort
from rnnserve_server.rpc.methods import Method
from rnnserve_server.rpc.servicer import Handlers, Servicer
from rnnserve_server.scheduling import shadows
from rnnserve_server.scheduling.batcher import Batcher
from rnnserve_server.scheduling.call import current_call
from rnnserve_server.scheduling.request import Request
from rnnserve_server.task import Task
from rnnserve_server.tasks.tensors.comparing import difference
from rnnserve_server.tasks.tensors.messages import plan_run
from rnnserve_server.tasks.tensors.sequences import Key, Sequence, Sequences

Model = ServedModel[TensorModel]

_MAX_ID_CHARS = 128
# Refusing a step would leave a gap in the sequence, so a small one always has a place in the queue.
_RESERVED_BYTES = 1 << 14
_MAX_REPEATED_BYTES = 1 << 18  # Comparing more would hold up the event loop.
_ENDS_A_STREAM = grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.PERMISSION_DENIED


class TensorBatcher(Batcher[TensorJob]):
    """Tensors are never padded, so only those of one shape share a batch."""

    def _step(self, batch: list[TensorJob], owners: list[Request[TensorJob]]) -> None:
        model: Any = owners[0].pipeline
        for group in model.groups(batch):
            super()._step(group, owners)


class TensorService(Servicer):
    def __init__(self, task: Task, registry: Registry) -> None:
        super().__init__(task, registry)
        self.sequences = Sequences(self.limits)

    def handlers(self) -> Handlers:
        return {
            "Infer": _Infer(self, "Infer", _plan_alone).unary,
            "InferStream": _Infer(self, "InferStream", _plan_alone).in_turn,
        }


def _plan_alone(model: Model, request: InferRequest) -> Plan[TensorJob, InferResponse]:
    return (yield from plan_run(model.pipeline, request, None)).reply


class _Infer(Method[InferRequest, InferResponse]):
    """A stream's messages have the same fields as a lone call's."""

    servicer: TensorService

    async def in_turn(self, messages: AsyncIterator[bytes], context: Context) -> None:
        async for message in messages:
            try:
                reply = await self.answer(message, context)
            except Error as error:
                if error.code in _ENDS_A_STREAM:
                    await abort(context, error)
                reply = InferStreamResponse(error=to_message(error)).SerializeToString()
            await context.write(reply)

    def _model(self, request: InferRequest) -> Model:
        if not request.HasField("sequence"):
            return super()._model(request)
        if not 0 < len(request.sequence.id) <= _MAX_ID_CHARS:
            raise InvalidInputError(f"a sequence's id must have 1 to {_MAX_ID_CHARS} characters")
        if not request.sequence.start:
            return self.servicer.sequences.find(self._key(request)).model
        if not (model := super()._model(request)).pipeline.state:
            raise InvalidInputError(
                f"the model {model.description.name} has no state, so call it outside a sequence, "
                "or name its state with `rnnserve import --state INPUT=OUTPUT`"
            )
        return model

    def _shadow(self, candidate: Candidate, request: InferRequest, reply: InferResponse) -> None:
        """A later step of a sequence rests on a state that the candidate does not have."""
        in_sequence, size = request.HasField("sequence"), request.ByteSize()
        is_whole = not in_sequence or request.sequence.start
        if is_whole and reply.outputs and size + reply.ByteSize() <= _MAX_REPEATED_BYTES:
            model = candidate.model
            plan = plan_run(model.pipeline, request, {} if in_sequence else None)
            candidate.shadow.start(
                partial(model.submit, plan, size, shadows.SECONDS),
                lambda theirs: [difference(reply, theirs.reply, model.pipeline.state.values())],
            )

    def _key(self, request: InferRequest) -> Key:
        name = (
            request.model.partition("@")[0] or self.registry.model("", self.task).description.name
        )
        return Key(current_call.get().caller.identity, name, request.sequence.id)

    def _submit(
        self, model: Model, request: InferRequest, size: int, timeout: float | None
    ) -> Awaitable[InferResponse]:
        if not request.HasField("sequence"):
            return super()._submit(model, request, size, timeout)
        sequences, key = self.servicer.sequences, self._key(request)
        sequence = sequences.begin(key, model) if request.sequence.start else sequences.find(key)
        return self._take_step(sequence, request, size, timeout)

    async def _take_step(
        self, sequence: Sequence, request: InferRequest, size: int, timeout: float | None
    ) -> InferResponse:
        """The state moves on only if the step succeeds."""
        sequences, model = self.servicer.sequences, sequence.model
        reply = InferResponse(model_version=model.description.version)
        async with sequences.turn(sequence, size):
            if request.inputs or not request.sequence.end:
                plan = plan_run(model.pipeline, request, sequence.state)
                reserved = bool(sequence.state) and size <= _RESERVED_BYTES
                reply, state = await model.submit(plan, size, timeout, reserved)
                sequences.store(sequence, state)
            if request.sequence.end:
                sequences.end(sequence)
        return reply
