"""jieba's `Tokenizer`. Each has its own words, and all share one model."""

import re
from collections.abc import Generator, Iterable, Iterator
from functools import cache, partial
from itertools import accumulate, pairwise
from typing import Any, BinaryIO

from rnnserve import Segmentation
from rnnserve.jieba._backends import backend
from rnnserve.jieba._files import File, Text, lines_of, name_of, sendable, to_str
from rnnserve.jieba._frequencies import Frequencies, standard_dictionary
from rnnserve.jieba._words import AMPLE_FREQUENCY, Layer, Word, Words
from rnnserve.types import Mode, SegmentFlags, parse_lines

Span = tuple[int, int]

_LARGE_FILE_WORDS = 20_000
_SPACE = re.compile(r"\r\n|\s")
_ODD_WORD = re.compile(r"\s\s|[\ud800-\udfff]")  # which the model does not return as jieba does
_flags = cache(partial(SegmentFlags, join_names=True))


class Tokenizer:
    """`HMM`, `use_paddle`, `tmp_dir` and `cache_file` are accepted, and have no effect."""

    tmp_dir = cache_file = None
    initialized = True

    def __init__(self, dictionary: File | None = None) -> None:
        self._words = Words()
        # Apart, since a general lexicon makes weaker hints, and would weaken these words too.
        self._lexicon = Words(tier_sizes=())
        self._base = Words(tier_sizes=())
        if dictionary is not None:
            self.set_dictionary(dictionary)

    @property
    def FREQ(self) -> Frequencies:
        return Frequencies([self._words, self._lexicon, self._base])

    @property
    def total(self) -> int:
        return sum(self.FREQ.values())

    def get_dict_file(self) -> BinaryIO:
        return standard_dictionary().open("rb")

    def check_initialized(self) -> None:
        """Do nothing: the first cut loads the model."""

    def initialize(self, dictionary: File | None = None) -> None:
        """Load the model, or reach the server, now and not at the first cut."""
        if dictionary is not None:
            self.set_dictionary(dictionary)
        self.lcut("预热")

    def cut(
        self, sentence: Text, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> Generator[str, None, None]:
        yield from self._cut(sentence, cut_all)

    def cut_for_search(self, sentence: Text, HMM: bool = True) -> Generator[str, None, None]:
        yield from (word for word, _, _ in self.tokenize(to_str(sentence), "search"))

    def lcut(self, *args: Any, **kwargs: Any) -> list[str]:
        return self._cut(*args, **kwargs)

    def lcut_for_search(self, *args: Any, **kwargs: Any) -> list[str]:
        return list(self.cut_for_search(*args, **kwargs))

    def tokenize(
        self, unicode_sentence: str, mode: str = "default", HMM: bool = True
    ) -> Generator[tuple[str, int, int], None, None]:
        if not isinstance(text := unicode_sentence, str):
            raise ValueError(f"tokenize takes a str, not {type(text).__name__}")
        plain = mode == "default"
        spans = self._segment(text).spans if plain else _parts_first(self._segment(text, "search"))
        yield from ((text[start:end], start, end) for start, end in spaces_apart(text, spans))

    def load_userdict(self, f: File) -> None:
        words = list(_read_words(f))
        (self._lexicon if len(words) >= _LARGE_FILE_WORDS else self._words).update(words)

    def set_dictionary(self, dictionary_path: File) -> None:
        """Use these words as hints. The model's own lexicon stays."""
        base = Words(tier_sizes=())
        base.update((text, Word(word.frequency)) for text, word in _read_words(dictionary_path))
        self._base = base

    def add_word(self, word: Text, freq: int | str | None = None, tag: str | None = None) -> None:
        self._words.update([(to_str(word), Word(None if freq is None else int(freq), tag))])

    def del_word(self, word: Text) -> None:
        self.add_word(word, 0)

    def suggest_freq(self, segment: Text | Iterable[Text], tune: bool = False) -> int:
        """Return the frequency that keeps a word whole, or that keeps these pieces apart."""
        if isinstance(segment, str | bytes):
            text, word = to_str(segment), Word(AMPLE_FREQUENCY)
        else:
            pieces = list(map(to_str, segment))
            text, word = "".join(pieces), Word(0, places=tuple(accumulate(map(len, pieces[:-1]))))
        if tune:
            self._words.update([(text, word)])
        return word.frequency or 0

    def _cut(
        self, sentence: Text, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> list[str]:
        text = to_str(sentence)
        result = self._segment(text, "full" if cut_all else "words")
        if not (cut_all or _ODD_WORD.search(text)):
            return result.words
        spans = _every_word(result) if cut_all else result.spans
        return [text[start:end] for start, end in spaces_apart(text, spans)]

    def _layers(self) -> list[Layer]:
        return self._words.layers() + self._lexicon.layers() + self._base.layers()

    def _segment(self, text: str, mode: Mode = "words", tags: bool = False) -> Segmentation:
        return backend().segment(sendable(text), self._layers(), _flags(tags=tags, mode=mode))


dt = Tokenizer()


def spaces_apart(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    """jieba makes a word of each whitespace character."""
    for start, end in spans:
        if end - start > 1 and text[start:end].isspace():
            yield from (space.span() for space in _SPACE.finditer(text, start, end))
        else:
            yield start, end


def _read_words(file: File) -> Iterator[tuple[str, Word]]:
    entries = parse_lines(lines_of(file), name_of(file))
    return ((text, Word(frequency, tag)) for text, frequency, tag in entries)


def _parts_first(result: Segmentation) -> list[Span]:
    """In jieba's order: for each word, its shorter parts, its longer ones, and then itself."""
    words = set(pairwise([0, *result.ends]))
    ranked = (
        (position, (start, end) in words, end - start, start, end)
        for _, start, end, position, *_ in result.tokens or ()
    )
    return [(start, end) for *_, start, end in sorted(ranked)]


def _every_word(result: Segmentation) -> list[Span]:
    """Return every word, but for the single characters that a longer one holds."""
    covered = 0
    kept = []
    for _, start, end, *_ in result.tokens or ():
        if end - start > 1 or start >= covered:
            kept.append((start, end))
        covered = max(covered, end)
    return sorted(kept)
