"""Finds a dictionary's words in a text."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation

from rnnserve_models.folding import Folding
from rnnserve_models.segmenter.dictionary import Dictionary

# Log-probability that a hint earns for each gap it closes. The strongest overrules the network on
# whether a compound is one word, but is too weak to break up two sure words beside it.
_WEAKEST_HINT = 4.0
_STRONGEST_HINT = 10.0


class Hint(NamedTuple):
    start: int
    end: int
    bonus: float


class Matcher:
    """A dictionary compiled for texts that went through one folding."""

    def __init__(self, dictionary: Dictionary, folding: Folding) -> None:
        self.dictionary = dictionary
        forced: list[str] = []
        bonuses: dict[str, float] = {}
        folded = folding.fold_text("".join(dictionary.frequencies))
        end = 0
        for original, frequency in dictionary.frequencies.items():
            start, end = end, end + len(original)
            word = folded[start:end]
            # The network cannot weigh `C++` or `Blue Fox`: it has seen no word of that kind.
            if word and (dictionary.forced or not word.isalnum()):
                forced.append(word)
            elif len(word) > 1:
                bonuses[word] = max(_weight(frequency) * (len(word) - 1), bonuses.get(word, 0))
        self._forced = _automaton(forced)
        self._hints = _automaton(list(bonuses))
        self._bonuses = list(bonuses.values())

    def forced_spans(self, folded: str) -> list[tuple[int, int]]:
        """Return every match of a forced word: leftmost first, and there the longest first."""
        if self._forced is None:
            return []
        matches = self._forced.find_matches_as_indexes(folded, overlapping=True)
        return sorted(((start, end) for _, start, end in matches), key=lambda s: (s[0], -s[1]))

    def hints(self, folded: str, offset: int) -> Iterator[Hint]:
        if self._hints is not None:
            for word, start, end in self._hints.find_matches_as_indexes(folded, overlapping=True):
                yield Hint(offset + start, offset + end, self._bonuses[word])


def _weight(frequency: int | None) -> float:
    if frequency is None:
        return _STRONGEST_HINT
    return min(_WEAKEST_HINT + math.log(frequency), _STRONGEST_HINT)


def _automaton(words: list[str]) -> AhoCorasick | None:
    if not words:
        return None
    return AhoCorasick(words, store_patterns=False, implementation=Implementation.ContiguousNFA)
