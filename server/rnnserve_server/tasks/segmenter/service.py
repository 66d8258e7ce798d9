"""SegmenterService: the model and the dictionaries that a request means, and its three RPCs."""

from collections.abc import Awaitable
from functools import partial
from itertools import pairwise
from typing import Any

from rnnserve.v1 import segmenter_pb2 as messages
from rnnserve.v1.model_pb2 import ListModelsResponse
from rnnserve_models.segmenter.engine import Engine
from rnnserve_models.segmenter.fingerprint import model_part
from rnnserve_server.repository.registry import Registry, ServedModel
from rnnserve_server.rpc.checks import check_count
from rnnserve_server.rpc.methods import Method, Reply
from rnnserve_server.rpc.servicer import Handlers, Servicer
from rnnserve_server.task import Task
from rnnserve_server.tasks.segmenter.dictionaries import DICTIONARY, ClientDictionaries
from rnnserve_server.tasks.segmenter.messages import SegmentCall, plan_keywords, plan_words


class _SegmenterMethod(Method[Any, Reply]):
    servicer: "SegmenterService"

    def _reference(self, request: Any) -> str:
        """A pinned fingerprint picks the version that can give it."""
        if (pinned := request.options.fingerprint) and "@" not in request.model:
            name = self.registry.model(request.model, self.task).description.name
            for reference in (f"{name}@{version}" for version in self.registry.versions(name)):
                if self.registry.model(reference, self.task).pipeline.digest == model_part(pinned):
                    return reference
        return str(request.model)

    def _submit(
        self, model: ServedModel[Engine], request: Any, size: int, timeout: float | None
    ) -> Awaitable[Reply]:
        check_count(len(request.texts), self.limits)
        if request.options.own_dictionaries:
            return self._resolve_and_submit(model, request, size, timeout)
        call = SegmentCall(request, size, [], self.limits)
        return model.submit(self.plan(model, call), size, timeout)

    async def _resolve_and_submit(
        self, model: ServedModel[Engine], request: Any, size: int, timeout: float | None
    ) -> Reply:
        named = request.options.own_dictionaries
        own = await self.servicer.client_dictionaries.resolve(named, model.pipeline)
        call = SegmentCall(request, size, own, self.limits)
        return await model.submit(self.plan(model, call), size, timeout)


class SegmenterService(Servicer):
    def __init__(self, task: Task, registry: Registry) -> None:
        super().__init__(task, registry)
        self.client_dictionaries = ClientDictionaries()

    def handlers(self) -> Handlers:
        words = partial(plan_words, messages.SegmentResponse)
        stream = partial(plan_words, messages.SegmentStreamResponse)
        return {
            "Segment": _SegmenterMethod(self, "Segment", words, _spans).unary,
            "SegmentStream": _SegmenterMethod(self, "SegmentStream", stream, _spans).stream,
            "ExtractKeywords": _SegmenterMethod(
                self, "ExtractKeywords", plan_keywords, _keywords
            ).unary,
        }

    def describe(self, listing: ListModelsResponse) -> None:
        for (kind, name), each in sorted(self.registry.resources.items()):
            if kind == DICTIONARY.kind:
                listing.dictionaries.add(name=name, **DICTIONARY.describe(each.value))


def _spans(value: messages.Segmentation) -> set[tuple[int, int]]:
    return set(pairwise([0, *value.ends]))


def _keywords(value: messages.Keywords) -> set[str]:
    return {keyword.word for keyword in value.keywords}
