"""Classify and Embed, over the wire."""

import asyncio

import grpc
import pytest

from rnnserve import AsyncClient, Client, InvalidInputError, NotFoundError
from rnnserve.v1.sentiment_pb2 import ClassifyRequest, EmbedRequest
from rnnserve.v1.sentiment_pb2_grpc import SentimentServiceStub
from rnnserve_models.sentiment import Classifier
from tests.corpora import reviews

TEXTS = [*(text for text, _ in reviews(3000)), "很好" * 5000]


@pytest.fixture(scope="module")
def classifier():
    return Classifier.load()


def test_the_server_answers_as_the_pipeline_does(client, classifier):
    expected = classifier.sentiment_many(TEXTS)
    for remote, local in zip(client.sentiment_many(TEXTS), expected, strict=True):
        assert (remote.label, remote.model_version) == (local.label, local.model_version)
        assert remote.scores == pytest.approx(local.scores, abs=1e-6)


def test_each_clause_gets_its_own_label_on_request(client, classifier):
    text = "😀物流很快，但是屏幕碎了"
    for model in client, classifier:
        result = model.sentiment(text, clauses=True)
        assert [clause[:4] for clause in result.clauses] == [
            ("😀物流很快", 0, 5, "positive"),
            ("但是屏幕碎了", 6, 12, "negative"),
        ]
        assert result.scores == pytest.approx(model.sentiment(text).scores, abs=1e-5)
        assert model.sentiment(text).clauses is None


def test_embed_returns_the_pipelines_vector(client, classifier):
    assert client.embed("还行").vector == pytest.approx(classifier.embed("还行").vector, abs=1e-5)


def test_a_confidence_makes_doubtful_labels_uncertain(client):
    assert client.sentiment("还行", min_confidence=1).label == "uncertain"


@pytest.mark.parametrize("method", ["sentiment_many", "embed_many"])
def test_a_bad_text_costs_only_itself(strict_server, method):
    texts = ["很好", "", "长" * 1001, None, "很差"]
    with Client(strict_server.target) as client:
        first, *errors, last = getattr(client, method)(texts, on_error="yield")
    assert first != last
    assert first.model_version == last.model_version
    for error, cause in zip(errors, ["empty", "1,001 characters", "must be a str"], strict=True):
        assert isinstance(error, InvalidInputError)
        assert cause in str(error)


def test_a_model_of_another_task_is_not_found(client):
    with pytest.raises(NotFoundError, match="the server has: sentiment"):
        client.sentiment("很好", model="segmenter")


def test_the_server_checks_the_confidence_too(server):
    with pytest.raises(grpc.RpcError) as failure:
        SentimentServiceStub(server.channel).Classify(ClassifyRequest(min_confidence=80))
    assert failure.value.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_a_small_request_cannot_ask_for_a_huge_reply(server):
    with pytest.raises(grpc.RpcError, match="100,000 texts, and the limit is"):
        SentimentServiceStub(server.channel).Embed(EmbedRequest(texts=["好"] * 100_000))


def test_requests_and_characters_are_counted(server, client):
    def counts():
        requests = server.metric("rnnserve_requests_total", model="sentiment", method="Classify")
        return requests, server.metric("rnnserve_characters_total", model="sentiment")

    requests, characters = counts()
    client.sentiment("非常好")
    assert counts() == (requests + 1, characters + 3)


def test_the_async_client_gives_the_same(server, client):
    async def ask():
        async with AsyncClient(server.target) as other:
            return [
                await other.sentiment("还行"),
                *[result async for result in other.sentiment_many(["还行"])],
                await other.embed("还行"),
                *[result async for result in other.embed_many(["还行"])],
            ]

    assert asyncio.run(ask()) == [client.sentiment("还行")] * 2 + [client.embed("还行")] * 2


def test_a_reply_with_too_many_scores_is_refused_at_once(server):
    with pytest.raises(grpc.RpcError, match="the limit is 700,000"):
        SentimentServiceStub(server.channel).Classify(ClassifyRequest(texts=["好"] * 700_001))
