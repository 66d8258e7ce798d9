"""What every segmenter offers, whether a network or jieba finds the words."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Unpack
from weakref import WeakKeyDictionary

from rnnserve import InvalidInputError, Keyword, Segmentation, TagProbabilities
from rnnserve.types import (
    KeywordKwargs,
    Ranking,
    SegmentFlags,
    SegmentKwargs,
    check_collection,
    check_text,
    check_texts,
    slice_words,
    string_list,
)
from rnnserve_models.runtime.backends import Backend
from rnnserve_models.runtime.batching import blocks, run_all
from rnnserve_models.segmenter.dictionaries.dictionary import Dictionary, user_dictionary
from rnnserve_models.segmenter.dictionaries.matching import Knows, Matcher
from rnnserve_models.segmenter.fingerprint import check_pin, compose
from rnnserve_models.segmenter.job import Options, SegmentJob
from rnnserve_models.segmenter.keywords import Ranker
from rnnserve_models.segmenter.rules import Rules
from rnnserve_models.segmenter.search.analyser import Analyser, normal_form
from rnnserve_models.segmenter.search.synonyms import SynonymMatcher, Synonyms
from rnnserve_models.text.folding import Folding


class Engine(ABC):
    backend: Backend
    has_tags = False

    def __init__(self, version: str, digest: str, folding: Folding, knows: Knows | None) -> None:
        """`digest` is the model's part of a fingerprint."""
        self.version, self.digest, self.folding = version, digest, folding
        self._rules = Rules()
        self._knows = knows
        self._plain_options: dict[SegmentFlags, Options] = {}
        self._matchers: WeakKeyDictionary[Dictionary, Matcher] = WeakKeyDictionary()
        self._synonyms: WeakKeyDictionary[Synonyms, SynonymMatcher] = WeakKeyDictionary()
        self._plain_analyser = Analyser(folding, (), frozenset())
        # The chunks of one `segment_many` call all bring the same words.
        self._compile_user_words = lru_cache(maxsize=4)(
            lambda words: Matcher(user_dictionary(words), folding)
        )

    def segment(
        self,
        text: str,
        *,
        user_words: Iterable[str] = (),
        dictionaries: Iterable[Dictionary] = (),
        probabilities: bool = False,
        synonyms: Iterable[Synonyms] = (),
        stop_words: Iterable[str] = (),
        **extras: Unpack[SegmentKwargs],
    ) -> Segmentation:
        """Cut a text into words, keeping `user_words` whole."""
        options = self.options(user_words, dictionaries, SegmentFlags(probabilities, **extras))
        return self.segment_with(text, options, self.analyser(options.flags, synonyms, stop_words))

    def segment_with(
        self, text: str, options: Options, analyser: Analyser | None = None
    ) -> Segmentation:
        """`segment`, for a caller that has its `options` already."""
        job = SegmentJob(check_text(text), options)
        while job.tokens:
            self.step([job])
        return self._result(analyser or self._plain_analyser, job)

    def segment_many(
        self,
        texts: Iterable[str],
        *,
        user_words: Iterable[str] = (),
        dictionaries: Iterable[Dictionary] = (),
        probabilities: bool = False,
        synonyms: Iterable[Synonyms] = (),
        stop_words: Iterable[str] = (),
        **extras: Unpack[SegmentKwargs],
    ) -> Iterator[Segmentation]:
        """Yield `segment` of each text, in order. It reads ahead, to batch them."""
        options = self.options(user_words, dictionaries, SegmentFlags(probabilities, **extras))
        analyser = self.analyser(options.flags, synonyms, stop_words)
        yield from map(partial(self._result, analyser), self.run(texts, options))

    def keywords(
        self,
        text: str,
        *,
        user_words: Iterable[str] = (),
        dictionaries: Iterable[Dictionary] = (),
        **choices: Unpack[KeywordKwargs],
    ) -> list[Keyword]:
        """Return the words that say most about a text, the best first."""
        ranking = Ranking(**choices)
        flags = self.for_keywords(SegmentFlags(join_names=True), ranking)
        [job] = self.run([text], self.options(user_words, dictionaries, flags))
        return Ranker(ranking, self.folding).keywords(job)

    def options(
        self, user_words: Iterable[str], dictionaries: Iterable[Dictionary], flags: SegmentFlags
    ) -> Options:
        if flags.tags and not self.has_tags:
            raise InvalidInputError(
                "this model has no parts of speech; ask another, or add them with "
                "`rnnserve train tags`"
            )
        words = tuple(string_list(user_words, "user_words"))
        own = [self._compile_user_words(words)] if words else []
        own += map(self.compile, dictionaries)
        if not own and (known := self._plain_options.get(flags)):
            return known
        matchers = tuple(each for each in own if each.dictionary)
        fingerprint = compose(self.digest, self._influences(matchers, flags))
        check_pin(flags.fingerprint, fingerprint)
        options = Options(matchers, flags, fingerprint)
        if not own:
            self._plain_options[flags] = options
        return options

    def analyser(
        self, flags: SegmentFlags, synonyms: Iterable[Synonyms], stop_words: Iterable[str]
    ) -> Analyser:
        if not (synonyms or stop_words):
            return self._plain_analyser
        flags.check_has_tokens("synonyms and stop_words")
        folded = map(self.folding.fold_text, map(str.strip, string_list(stop_words, "stop_words")))
        matchers = list(map(self.compile_synonyms, synonyms))
        return Analyser(self.folding, matchers, frozenset(map(normal_form, folded)))

    def compile_synonyms(self, synonyms: Synonyms) -> SynonymMatcher:
        def cut_queries(phrases: Iterable[str]) -> Iterator[list[str]]:
            for result in self.segment_many(phrases, mode="query"):
                yield [token.normalized for token in result.tokens or ()]

        if not isinstance(synonyms, Synonyms):
            raise InvalidInputError(
                "without a server, synonyms takes a list of Synonyms.read(path)"
            )
        if synonyms not in self._synonyms:
            self._synonyms[synonyms] = SynonymMatcher(synonyms, self.folding, cut_queries)
        return self._synonyms[synonyms]

    def for_keywords(self, flags: SegmentFlags, ranking: Ranking) -> SegmentFlags:
        return replace(flags, tags=self.has_tags or bool(ranking.allowed_tags))

    def run(self, texts: Iterable[str], options: Options) -> Iterator[SegmentJob]:
        """Yield a finished job for each text."""
        check_collection(texts, "texts")
        for block in blocks(check_texts(texts)):
            jobs = [SegmentJob(text, options) for text in block]
            run_all(self, jobs)
            yield from jobs

    @abstractmethod
    def step(self, jobs: Sequence[SegmentJob]) -> None:
        """Cut the current window of each job."""

    def count_unknown(self, text: str) -> int:
        """Return how many of the characters the model has never learned."""
        return 0

    def has_compiled(self, dictionary: Dictionary) -> bool:
        return dictionary in self._matchers

    def compile(self, dictionary: Dictionary) -> Matcher:
        if dictionary not in self._matchers:
            # A copy, or the entry would keep its own key alive.
            self._matchers[dictionary] = Matcher(replace(dictionary), self.folding, self._knows)
        return self._matchers[dictionary]

    def _influences(self, matchers: Sequence[Matcher], flags: SegmentFlags) -> list[str]:
        """Return whatever of a request changes the cuts."""
        digests = [matcher.digest for matcher in matchers]
        if flags.join_names and self.has_tags:
            digests += ["join_names", *(matcher.tags_digest for matcher in matchers)]
        return digests

    def _result(self, analyser: Analyser, job: SegmentJob) -> Segmentation:
        ends, flags = list(job.ends), job.options.flags
        words = slice_words(job.text, ends)
        result = Segmentation(words, ends, self.version, None, job.options.fingerprint)
        if flags.probabilities:
            result.probabilities = list(map(TagProbabilities._make, job.probabilities().tolist()))
        if flags.tags:
            result.tags = job.tags()
        if flags.mode != "words":
            result.tokens = list(analyser.tokens(job))
        return result
