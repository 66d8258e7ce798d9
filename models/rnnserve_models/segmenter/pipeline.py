"""The segmenter: text to features, features to tag scores, and scores to words."""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from rnnserve_models.runtime.bundle import BUNDLED, GRAPH, OPEN_SUFFIX, VOCABULARY, Bundle
from rnnserve_models.runtime.graphs import Graphs
from rnnserve_models.runtime.model import Model
from rnnserve_models.segmenter import jieba_engine
from rnnserve_models.segmenter.dictionaries.dictionary import Dictionary
from rnnserve_models.segmenter.dictionaries.matching import Span
from rnnserve_models.segmenter.encoding import UNKNOWN, Features, Vocabulary
from rnnserve_models.segmenter.engine import Engine
from rnnserve_models.segmenter.fingerprint import digest
from rnnserve_models.segmenter.job import WINDOW_CHARS, Details, Options, SegmentJob
from rnnserve_models.segmenter.padded_batch import PaddedBatch
from rnnserve_models.segmenter.runners import Tag, TaggerBackends, open_cutter
from rnnserve_models.segmenter.search.index_tokens import extra_tokens, other_readings
from rnnserve_models.segmenter.tags.encoding import TAGS_GRAPH
from rnnserve_models.segmenter.tags.names import PERSON, join_names
from rnnserve_models.segmenter.tags.tagging import PartsOfSpeech
from rnnserve_models.segmenter.viterbi import TAGS, Scores, best_word_ends, probabilities
from rnnserve_models.text.folding import CharSet

_options = attrgetter("options")


class _Reading(NamedTuple):
    """What the tagger saw of a batch, and what it made of it."""

    batch: PaddedBatch
    features: Features
    scores: Scores  # (batch, time, 4)


class TaggingEngine(Engine):
    """Cuts by a tagger's scores: torch's during training, and a bundle's after it."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        tag: Tag,
        version: str = "",
        digest: str = "",
        parts_of_speech: PartsOfSpeech | None = None,
    ) -> None:
        super().__init__(version, digest, vocabulary.folding, vocabulary.knows)
        self._vocabulary = vocabulary
        self._tag = tag
        self._parts_of_speech = parts_of_speech
        self.has_tags = parts_of_speech is not None
        self._cutter = open_cutter(tag, vocabulary, self._rules)

    def knows(self, words: Iterable[str]) -> NDArray[np.bool_]:
        """Return which of them the model's lexicon has."""
        return self._vocabulary.knows(list(map(self.folding.fold_text, words)))

    def step(self, jobs: Sequence[SegmentJob]) -> None:
        if others := self._cut_plain(jobs):
            self._cut_in_stages(others)

    def _cut_plain(self, jobs: Sequence[SegmentJob]) -> Sequence[SegmentJob]:
        """Cut in one call those that want only the network's words, and return the others."""
        if not self._cutter:
            return jobs
        others: list[SegmentJob] = []
        for options, group in groupby(jobs, _options):
            run, names = list(group), self._parts_of_speech if options.flags.join_names else None
            if options.matchers or options.flags.wants_details or (names and not names.kernel):
                others += run
                continue
            tagger, person = (names.kernel, names.person) if names else (None, -1)
            found = self._cutter([job.window() for job in run], tagger, person)
            for job, cut in zip(run, found, strict=True):
                job.advance(
                    cast(PartsOfSpeech, names).join(*cut) if isinstance(cut, tuple) else cut
                )
        return others

    def _cut_in_stages(self, jobs: Sequence[SegmentJob]) -> None:
        batch = PaddedBatch([job.window() for job in jobs], self.folding, self._rules)
        features = self._vocabulary.encode(batch)
        scores = self._tag(features)
        runs = option_runs(jobs)
        ends = batch.row_ends(decode(batch, scores.reshape(-1, len(TAGS)), runs))
        for rows, options in runs:
            if not (options.flags.wants_details or options.flags.join_names):
                for row in rows:
                    jobs[row].advance(ends[row])
                continue
            reading = _Reading(batch, features, scores)
            for row, tags in zip(rows, self._tags(features, ends, rows, options), strict=True):
                if options.flags.wants_details or options.matchers or PERSON in tags:
                    jobs[row].advance(*self._detail(reading, row, ends[row], tags, options))
                else:  # There is no name to join.
                    jobs[row].advance(ends[row])

    def _tags(
        self, features: Features, ends: list[list[int]], rows: range, options: Options
    ) -> list[list[str]]:
        if not self._parts_of_speech or not options.flags.needs_tags:
            return [[]] * len(rows)
        if len(rows) < len(ends):
            own = slice(rows.start, rows.stop)
            features, ends = Features(*(each[own] for each in features)), ends[own]
        return self._parts_of_speech.tag(features, ends)

    def _detail(
        self, reading: _Reading, row: int, ends: list[int], tags: list[str], options: Options
    ) -> tuple[list[int], Details]:
        batch, flags = reading.batch, options.flags
        folded, extra = batch.row_text(row), list[Span]()
        if flags.indexes:
            known = self._vocabulary.known_spans(reading.features, row)
            extra = extra_tokens(batch, row, ends, known, options.matchers, flags.mode)
            extra += pairwise([0, *ends])  # which names are about to lose
            extra += other_readings(reading.scores[row], batch.row_of(batch.gaps, row), len(folded))
            forbidden = {span for each in options.matchers for span, _ in each.splits(folded)}
            extra = [span for span in extra if span not in forbidden]
        if tags and self._parts_of_speech:
            known_tags = [matcher.tags for matcher in options.matchers]
            tags = self._parts_of_speech.overrule(folded, ends, tags, known_tags)
        if tags and flags.join_names:
            ends, tags = join_names(folded, ends, tags, batch.row_of(batch.gaps, row))
        details = Details(tags=tags, extra=extra)
        if flags.probabilities:
            details = details._replace(probabilities=probabilities(reading.scores[row]))
        return ends, details


def option_runs(jobs: Sequence[SegmentJob]) -> list[tuple[range, Options]]:
    """Return each run of rows whose options are the same."""
    runs, start = [], 0
    for options, run in groupby(jobs, _options):
        end = start + len(list(run))
        runs.append((range(start, end), options))
        start = end
    return runs


def decode(
    batch: PaddedBatch, scores: Scores, runs: list[tuple[range, Options]]
) -> NDArray[np.bool_]:
    hints = []
    for rows, options in runs:
        if options.matchers:
            batch.force_words(rows, options.matchers)
            hints += batch.hints(rows, options.matchers)
    ends_word = best_word_ends(scores, batch.gaps, np.concatenate(hints) if hints else None)
    for rows, options in runs:
        for matcher in options.matchers:
            if matcher.joins:
                batch.join_words(rows, matcher, ends_word)
        for matcher in options.matchers:
            if matcher.dictionary.splits:
                batch.split_words(rows, matcher, ends_word, scores)
    return ends_word


class Segmenter(TaggingEngine, Model):
    """A trained segmenter, run in this process. Get one from `load`; threads may share it."""

    TASK = "segmenter"

    def __init__(self, bundle: Bundle) -> None:
        Model.__init__(self, bundle)
        vocabulary, files = bundle.parse(VOCABULARY, Vocabulary.from_bytes), bundle.manifest.files
        tag, self.backend = TaggerBackends(vocabulary).choose(Graphs.of(bundle, GRAPH))
        tags = PartsOfSpeech(bundle, vocabulary) if TAGS_GRAPH in files else None
        if tags and tags.backend.reason and not self.backend.reason:
            self.backend = self.backend._replace(reason=f"not {TAGS_GRAPH}: {tags.backend.reason}")
        super().__init__(vocabulary, tag, self.version, digest(sorted(files.values())), tags)
        self._unknown = CharSet(vocabulary.char_ids == UNKNOWN, vocabulary.folding)

    def warm_up(self, dictionaries: Iterable[Dictionary] = ()) -> None:
        """Build the tables and buffers that the first request would otherwise wait for."""
        self.segment("预热" * WINDOW_CHARS, dictionaries=dictionaries)

    def count_unknown(self, text: str) -> int:
        return self._unknown.count(text)


def load_engine(model: str | None) -> Engine:
    if model == jieba_engine.NAME:
        return jieba_engine.JiebaEngine()
    default = Segmenter.TASK + ("" if (BUNDLED / Segmenter.TASK).exists() else OPEN_SUFFIX)
    return Segmenter.load(model or default)
