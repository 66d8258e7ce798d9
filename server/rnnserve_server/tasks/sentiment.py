"""SentimentService: messages to jobs, and jobs to messages."""

from collections.abc import AsyncIterator
from functools import partial
from typing import NamedTuple, cast

from rnnserve import InvalidInputError, Sentiment
from rnnserve.types import check_confidence
from rnnserve.v1 import sentiment_pb2
from rnnserve.v1.sentiment_pb2 import (
    ClassifyRequest,
    ClassifyResponse,
    EmbedRequest,
    EmbedResponse,
    FollowRequest,
    FollowResponse,
)
from rnnserve_models.runtime.batching import Plan, blocks
from rnnserve_models.sentiment import Classifier
from rnnserve_models.sentiment.job import Job, Outputs, ReadJob
from rnnserve_models.sentiment.pipeline import ClauseLabelling, Following, Labelling
from rnnserve_server.repository.registry import ServedModel
from rnnserve_server.rpc.calls import Context
from rnnserve_server.rpc.checks import check_count, check_length
from rnnserve_server.rpc.methods import Method
from rnnserve_server.rpc.results import answer_each
from rnnserve_server.rpc.servicer import Handlers, Servicer
from rnnserve_server.rpc.streams import Conversation
from rnnserve_server.settings import Limits
from rnnserve_server.task import Task

Model = ServedModel[Classifier]

_MAX_REQUEST_CLAUSES = 500_000
_MAX_REQUEST_SCORES = 2_100_000  # In memory, each takes about 200 bytes.
_FLOAT_BYTES = 4
_SCORE_BYTES = 13  # of a map entry on the wire, without its label


class SentimentService(Servicer):
    def handlers(self) -> Handlers:
        return {
            "Classify": Method(self, "Classify", self._classify, lambda value: {value.label}).unary,
            "Embed": Method(self, "Embed", self._embed).unary,
            "Follow": partial(self._follow, set()),
        }

    def _classify(self, model: Model, request: ClassifyRequest) -> Plan[Job, ClassifyResponse]:
        classifier, min_confidence = model.pipeline, check_confidence(request.min_confidence)
        labelling, clauses = ClauseLabelling if request.clauses else Labelling, 0

        def begin(text: str) -> Labelling:
            return labelling(classifier, check_length(text, self.limits), min_confidence)

        def fill(value: sentiment_pb2.Sentiment, sentiment: Sentiment) -> None:
            nonlocal clauses
            if (clauses := clauses + len(sentiment.clauses or ())) > _MAX_REQUEST_CLAUSES:
                raise InvalidInputError(
                    f"the request's texts have more than {_MAX_REQUEST_CLAUSES:,} clauses; "
                    "send them in several requests"
                )
            _fill(value, sentiment)
            model.metrics.count_label(sentiment.label)(1)

        size = sum(len(label.encode()) + _SCORE_BYTES for label in classifier.labels)
        most = _MAX_REQUEST_SCORES // len(classifier.labels)
        check_count(len(request.texts), self.limits, size, most)
        reply = ClassifyResponse(model_version=classifier.version)
        yield from answer_each(blocks(request.texts), begin, reply.results, fill, model)
        return reply

    def _embed(self, model: Model, request: EmbedRequest) -> Plan[ReadJob, EmbedResponse]:
        def begin(text: str) -> _Reading:
            return _Reading([model.pipeline.job(check_length(text, self.limits))])

        def fill(value: sentiment_pb2.Embedding, outputs: Outputs) -> None:
            value.vector.extend(outputs.vector.tolist())

        check_count(len(request.texts), self.limits, _FLOAT_BYTES * model.pipeline.vector_size)
        reply = EmbedResponse(model_version=model.pipeline.version)
        yield from answer_each(blocks(request.texts), begin, reply.results, fill, model)
        return reply

    async def _follow(
        self, open_streams: set[int], messages: AsyncIterator[bytes], context: Context
    ) -> None:
        conversation = Conversation(self, "Follow", _Follower(self.limits).plan)
        await conversation.converse(messages, context, open_streams)


class _Reading(NamedTuple):
    jobs: list[ReadJob]

    def result(self) -> Outputs:
        return cast(Outputs, self.jobs[0].outputs)


class _Follower:
    """What the server remembers of one stream."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._following = Following()
        self._min_confidence: float | None = None

    def plan(self, model: Model, request: FollowRequest) -> Plan[ReadJob, FollowResponse]:
        if self._min_confidence is None:
            model.pipeline.check_follows()
            self._min_confidence = check_confidence(request.min_confidence)
        piece = request.text
        check_length(piece, self._limits)
        yield [self._following.read(piece)]
        model.metrics.record_texts([piece], model.pipeline)
        so_far = self._following.so_far(model.pipeline, self._min_confidence)
        reply = FollowResponse(model_version=so_far.model_version)
        _fill(reply.sentiment, so_far)
        return reply


def _fill(message: sentiment_pb2.Sentiment, sentiment: Sentiment) -> None:
    message.label = sentiment.label
    scores = message.scores
    for label, probability in sentiment.scores.items():
        scores[label] = probability
    for clause in sentiment.clauses or ():
        message.clauses.add(**clause._asdict())


TASK = Task(
    Classifier.TASK,
    Classifier.open,
    sentiment_pb2.DESCRIPTOR,
    SentimentService,
)
