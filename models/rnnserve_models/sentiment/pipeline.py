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
from rnnserve_models.sentiment.encoding import START, UNKNOWN, Vocabulary
from rnnserve_models.sentiment.job import WINDOW_CHARS, Floats, Job, LabelJob, Outputs, ReadJob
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

        labelling = ClauseLabelling if clauses else Labelling

        def label(block: list[str]) -> list[Sentiment]:
            works = [labelling(self, text, min_confidence) for text in block]
            run_all(self, [job for work in works for job in work.jobs])
            return [work.result() for work in works]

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

    def begin(self, text: str) -> Job:
        """Return the job that finds a text's probabilities."""
        settled = None if is_ordinary(text) else self.screen(Screen().then(text))
        if settled or len(text) <= WINDOW_CHARS:
            return LabelJob(text, settled)
        return ReadJob(text, self.bidirectional)

    def check_follows(self) -> None:
        if not self.follows:
            raise InvalidInputError(
                "an imported model reads a text whole, so it cannot follow one; ask for the "
                "sentiment of the text so far, or serve the model as tensors with a state"
            )

    def step(self, jobs: Sequence[Job]) -> None:
        if labelling := [job for job in jobs if isinstance(job, LabelJob)]:
            self._label(labelling)
        if len(labelling) < len(jobs):
            self._read([job for job in jobs if isinstance(job, ReadJob)])

    def _label(self, jobs: list[LabelJob]) -> None:
        features = self._vocabulary.encode([START + job.text for job in jobs])
        lengths = np.array([job.tokens for job in jobs], dtype=np.int32)[:, None]
        lengths = lengths * np.array([True, self.bidirectional])
        whole = self._reader.run(features, lengths, self._blank_states(len(jobs)))[0]
        for job, probabilities in zip(jobs, whole.tolist(), strict=True):
            job.probabilities, job.tokens = probabilities, 0

    def _read(self, jobs: list[ReadJob]) -> None:
        features = self._vocabulary.encode([job.window() for job in jobs])
        lengths = np.array([job.lengths() for job in jobs], dtype=np.int32)
        states = self._blank_states(len(jobs))
        for row, job in enumerate(jobs):
            if job.outputs:
                states[row] = job.outputs.state
        whole, running, vectors, states = self._reader.run(features, lengths, states)
        rows = map(Outputs, whole.tolist(), running.tolist(), vectors, states)
        for job, outputs in zip(jobs, rows, strict=True):
            job.advance(outputs)

    def _blank_states(self, rows: int) -> Floats:
        return np.zeros((rows, *self._reader.state_shape), dtype=np.float32)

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
    """One text on the way to a label."""

    __slots__ = ("_classifier", "_min_confidence", "jobs")

    def __init__(self, classifier: Classifier, text: str, min_confidence: float) -> None:
        self._classifier, self._min_confidence = classifier, min_confidence
        self.jobs = [classifier.begin(_not_blank(text))]

    def result(self) -> Sentiment:
        return self._classifier.judge(self.jobs[0].probabilities, self._min_confidence)


class ClauseLabelling(Labelling):
    """The same with each of its clauses. One that is repeated is read once."""

    __slots__ = ("_parts", "_spans", "_text")

    def __init__(self, classifier: Classifier, text: str, min_confidence: float) -> None:
        self._text, self._spans = text, clause_spans(text)
        super().__init__(classifier, text, min_confidence)
        self._parts = {text: self.jobs[0]}
        for start, end in self._spans:
            if (part := text[start:end]) not in self._parts:
                self._parts[part] = classifier.begin(part)
        self.jobs = list(self._parts.values())

    def result(self) -> Sentiment:
        sentiment = super().result()
        sentiment.clauses = [self._clause(start, end) for start, end in self._spans]
        return sentiment

    def _clause(self, start: int, end: int) -> Clause:
        probabilities = self._parts[text := self._text[start:end]].probabilities
        label = self._classifier.judge(probabilities, self._min_confidence).label
        return Clause(text, start, end, label, max(probabilities))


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


def _not_blank(text: str) -> str:
    if not text or text.isspace():
        raise InvalidInputError("the text is empty, so there is nothing to judge")
    return text
