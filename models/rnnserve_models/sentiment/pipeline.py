"""The classifier: text to features, features to probabilities, and those to a label."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Self, cast

import numpy as np

from rnnserve import Clause, Embedding, InvalidInputError, Sentiment
from rnnserve.types import check_collection, check_confidence, check_text, check_texts
from rnnserve_models.runtime.batching import blocks, run_all
from rnnserve_models.runtime.bundle import GRAPH, VOCABULARY, Bundle
from rnnserve_models.runtime.graphs import Graphs
from rnnserve_models.runtime.model import Model
from rnnserve_models.sentiment.clauses import clause_spans
from rnnserve_models.sentiment.encoding import UNKNOWN, Vocabulary
from rnnserve_models.sentiment.job import WINDOW_CHARS, LabelJob, Outputs, ReadJob
from rnnserve_models.sentiment.runners import ReaderBackends
from rnnserve_models.sentiment.screening import Screen, is_ordinary
from rnnserve_models.text.folding import CharSet

NEUTRAL, UNCERTAIN = "neutral", "uncertain"


class Classifier(Model):
    """A trained classifier, run in this process. Get one from `load`; threads may share it."""

    TASK = "sentiment"

    follows = True

    def __init__(self, bundle: Bundle) -> None:
        super().__init__(bundle)
        self._vocabulary = bundle.parse(VOCABULARY, Vocabulary.from_bytes)
        self.labels = self._vocabulary.labels
        self._unknown = CharSet(self._vocabulary.char_ids == UNKNOWN, self._vocabulary.folding)
        backends = ReaderBackends(self._vocabulary)
        self._reader, self.backend = backends.choose(Graphs.of(bundle, GRAPH))
        self.vector_size = self._reader.vector_size
        self.bidirectional = self._reader.state_shape[0] == 2
        self.no_opinion = [1 / len(self.labels)] * len(self.labels)

    def sentiment(
        self, text: str, *, min_confidence: float = 0, clauses: bool = False
    ) -> Sentiment:
        """See `rnnserve.Client.sentiment`."""
        return next(self.sentiment_many([text], min_confidence=min_confidence, clauses=clauses))

    def sentiment_many(
        self, texts: Iterable[str], *, min_confidence: float = 0, clauses: bool = False
    ) -> Iterator[Sentiment]:
        """Yield `sentiment` of each text, in order. It reads ahead, to batch them."""
        check_collection(texts, "texts")
        check_confidence(min_confidence)

        def with_clauses(block: list[str]) -> list[Sentiment]:
            works = [Labelling(self, text, min_confidence, clauses) for text in block]
            run_all(self, [job for work in works for job in work.jobs])
            return [work.result() for work in works]

        def wholes(block: list[str]) -> list[Sentiment]:
            begun = list(map(self.begin, map(_not_blank, block)))
            run_all(self, [each for each in begun if not isinstance(each, list)])
            return [self.judge(_probabilities(each), min_confidence) for each in begun]

        label = with_clauses if clauses else wholes
        return chain.from_iterable(map(label, blocks(check_texts(texts))))

    def follow(self, *, min_confidence: float = 0) -> "LocalStream":
        """Open a stream, to read one text as it arrives."""
        self.check_follows()
        return LocalStream(self, check_confidence(min_confidence))

    def embed(self, text: str) -> Embedding:
        """Return the vector from which a text's label is computed."""
        return next(self.embed_many([text]))

    def embed_many(self, texts: Iterable[str]) -> Iterator[Embedding]:
        return (Embedding(outputs.vector.tolist(), self.version) for outputs in self.read(texts))

    def read(self, texts: Iterable[str]) -> Iterator[Outputs]:
        check_collection(texts, "texts")
        for block in blocks(check_texts(texts)):
            jobs = list(map(self.job, block))
            run_all(self, jobs)
            yield from (cast(Outputs, job.outputs) for job in jobs)

    def job(self, text: str) -> ReadJob:
        return ReadJob(_not_blank(text), self.bidirectional)

    def begin(self, text: str) -> list[float] | LabelJob:
        """Return a text's probabilities if a rule settles them, or else the job that finds them."""
        settled = None if is_ordinary(text) else self.screen(Screen().then(text))
        return settled or LabelJob(text, self.bidirectional)

    def check_follows(self) -> None:
        if not self.follows:
            raise InvalidInputError(
                "an imported model reads a text whole, so it cannot follow one; ask for the "
                "sentiment of the text so far, or serve the model as tensors with a state"
            )

    def step(self, jobs: Sequence[ReadJob]) -> None:
        features = self._vocabulary.encode([job.window() for job in jobs])
        lengths = np.array([job.lengths() for job in jobs], dtype=np.int32)
        states = np.zeros((len(jobs), *self._reader.state_shape), dtype=np.float32)
        for row, job in enumerate(jobs):
            if job.outputs:
                states[row] = job.outputs.state
        whole, running, vectors, states = self._reader.run(features, lengths, states)
        rows = map(Outputs, whole.tolist(), running.tolist(), vectors, states)
        for job, outputs in zip(jobs, rows, strict=True):
            job.advance(outputs)

    def screen(self, screen: Screen) -> list[float] | None:
        """Return the probabilities where a rule settles them, and the network is not asked."""
        if not self._vocabulary.chinese_only:
            return None
        if NEUTRAL in self.labels and screen.is_empty:
            return [float(label == NEUTRAL) for label in self.labels]
        return self.no_opinion if screen.is_foreign else None

    def judge(self, probabilities: list[float], min_confidence: float) -> Sentiment:
        best = max(probabilities)
        is_sure = best >= min_confidence and probabilities is not self.no_opinion
        label = self.labels[probabilities.index(best)] if is_sure else UNCERTAIN
        return Sentiment(label, dict(zip(self.labels, probabilities, strict=True)), self.version)

    def count_unknown(self, text: str) -> int:
        return self._unknown.count(text)

    def warm_up(self) -> None:
        """Build the tables and buffers that the first request would otherwise wait for."""
        self.sentiment("预热" * WINDOW_CHARS)


class Labelling:
    """One text, and on request each of its clauses, on the way to a label."""

    __slots__ = ("_classifier", "_min_confidence", "_sources", "_text", "jobs", "spans")

    def __init__(
        self, classifier: Classifier, text: str, min_confidence: float, clauses: bool
    ) -> None:
        self._classifier, self._min_confidence = classifier, min_confidence
        self._text = _not_blank(text)
        self.spans = clause_spans(text) if clauses else None
        self._sources = {text: classifier.begin(text)}
        for start, end in self.spans or ():
            if (part := text[start:end]) not in self._sources:
                self._sources[part] = classifier.begin(part)
        self.jobs = [each for each in self._sources.values() if not isinstance(each, list)]

    def result(self) -> Sentiment:
        sentiment = self._judge(self._text)
        if self.spans is not None:
            sentiment.clauses = [self._clause(start, end) for start, end in self.spans]
        return sentiment

    def _clause(self, start: int, end: int) -> Clause:
        opinion = self._judge(text := self._text[start:end])
        return Clause(text, start, end, opinion.label, max(opinion.scores.values()))

    def _judge(self, part: str) -> Sentiment:
        return self._classifier.judge(_probabilities(self._sources[part]), self._min_confidence)


class Following:
    """What is remembered of a text that is still arriving."""

    def __init__(self) -> None:
        self._job, self._screen = ReadJob("", backward=False), Screen()

    def read(self, piece: str) -> ReadJob:
        """Return the job that must be finished before `so_far`."""
        self._job, self._screen = self._job.then(piece), self._screen.then(piece)
        return self._job

    def so_far(self, classifier: Classifier, min_confidence: float) -> Sentiment:
        # The job that reads nothing more keeps the state, and lets go of the piece.
        self._job = self._job.then("")
        probabilities = classifier.no_opinion
        if self._job.outputs and not self._job.blank:
            probabilities = classifier.screen(self._screen) or self._job.outputs.running
        return classifier.judge(probabilities, min_confidence)


class LocalStream:
    """`rnnserve.SentimentStream`, with no server."""

    def __init__(self, classifier: Classifier, min_confidence: float) -> None:
        self._classifier = classifier
        self._min_confidence = min_confidence
        self._following = Following()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """There is nothing to free."""

    def send(self, piece: str) -> Sentiment:
        run_all(self._classifier, [self._following.read(check_text(piece))])
        return self._following.so_far(self._classifier, self._min_confidence)


def _probabilities(begun: list[float] | LabelJob) -> list[float]:
    return begun if isinstance(begun, list) else begun.probabilities


def _not_blank(text: str) -> str:
    if not text or text.isspace():
        raise InvalidInputError("the text is empty, so there is nothing to judge")
    return text
