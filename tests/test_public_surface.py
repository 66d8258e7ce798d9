"""The names that users rely on. Changing one here is a decision, not a repair."""

import inspect
from importlib import import_module
from pkgutil import iter_modules

import pytest

import rnnserve
import rnnserve.v1
import rnnserve_models.segmenter
import rnnserve_models.sentiment
from rnnserve_cli.main import cli

OPTIONS = "user_words=(), dictionaries=(), probabilities=False"
CALL = "model=None, timeout=None"
CALL_OPTIONS = f"{OPTIONS}, offset_unit='code_points', {CALL}"


def outline(function):
    """Return a signature without its annotations."""
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def test_the_client_package():
    assert rnnserve.__all__ == [
        "AsyncClient",
        "AsyncSentimentStream",
        "Client",
        "DeadlineError",
        "Embedding",
        "Error",
        "InvalidInputError",
        "NotFoundError",
        "OverloadedError",
        "Segmentation",
        "Sentiment",
        "SentimentStream",
        "TagProbabilities",
        "TooLargeError",
        "UnavailableError",
        "__version__",
    ]
    errors = [getattr(rnnserve, name) for name in rnnserve.__all__ if name.endswith("Error")]
    assert all(issubclass(error, rnnserve.Error) for error in errors)


@pytest.mark.parametrize("client", [rnnserve.Client, rnnserve.AsyncClient])
def test_both_clients_have_the_same_methods(client):
    assert outline(client) == "(target='localhost:50051', *, timeout=60.0, retries=6)"
    methods = {name: outline(getattr(client, name)) for name in dir(client) if name[0] != "_"}
    assert methods == {
        "close": "(self)",
        "models": "(self, *, timeout=None)",
        "segment": f"(self, text, *, {CALL_OPTIONS})",
        "segment_many": f"(self, texts, *, {CALL_OPTIONS}, on_error='raise')",
        "sentiment": f"(self, text, *, min_confidence=0, {CALL})",
        "sentiment_many": f"(self, texts, *, min_confidence=0, {CALL}, on_error='raise')",
        "follow": f"(self, *, min_confidence=0, {CALL})",
        "embed": f"(self, text, *, {CALL})",
        "embed_many": f"(self, texts, *, {CALL}, on_error='raise')",
    }


def test_the_in_process_segmenter():
    assert rnnserve_models.segmenter.__all__ == ["Dictionary", "Segmenter"]
    segmenter = rnnserve_models.segmenter.Segmenter
    assert outline(segmenter.load) == "(model='segmenter')"
    assert outline(segmenter.segment) == f"(self, text, *, {OPTIONS})"
    assert outline(segmenter.segment_many) == f"(self, texts, *, {OPTIONS})"


def test_the_in_process_classifier():
    assert rnnserve_models.sentiment.__all__ == ["Classifier"]
    classifier = rnnserve_models.sentiment.Classifier
    assert outline(classifier.load) == "(model='sentiment')"
    assert outline(classifier.sentiment) == "(self, text, *, min_confidence=0)"
    assert outline(classifier.sentiment_many) == "(self, texts, *, min_confidence=0)"
    assert outline(classifier.follow) == "(self, *, min_confidence=0)"
    assert outline(classifier.embed) == "(self, text)"
    assert outline(classifier.embed_many) == "(self, texts)"


def test_the_commands():
    assert set(cli.commands) == {
        *("evaluate", "export", "models", "serve", "train"),
        *("segment", "sentiment"),
    }
    assert set(cli.commands["train"].commands) == {"segmenter", "sentiment", "vectors"}
    assert set(cli.commands["evaluate"].commands) == {"segmenter", "sentiment"}


def test_the_rpcs():
    files = [
        import_module(f"rnnserve.v1.{module.name}").DESCRIPTOR
        for module in iter_modules(rnnserve.v1.__path__)
        if module.name.endswith("_pb2")
    ]
    streams = {
        method.full_name: (method.client_streaming, method.server_streaming)
        for file in files
        for service in file.services_by_name.values()
        for method in service.methods
    }
    assert streams == {
        "rnnserve.v1.ModelService.ListModels": (False, False),
        "rnnserve.v1.SegmenterService.Segment": (False, False),
        "rnnserve.v1.SegmenterService.SegmentStream": (True, True),
        "rnnserve.v1.SentimentService.Classify": (False, False),
        "rnnserve.v1.SentimentService.Embed": (False, False),
        "rnnserve.v1.SentimentService.Follow": (True, True),
    }
