"""What the tagger sees of each character, in training and in serving alike."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rnnserve_models.arrays import pack_arrays, unpack_arrays
from rnnserve_models.folding import Folding
from rnnserve_models.ngrams import LENGTHS, CharIds, Keys, NgramTable, ngram_keys
from rnnserve_models.segmenter.sheet import Sheet

Ids = NDArray[np.int32]

# Corpora have no whitespace or emoji, so these read as a comma does: as a BREAK between words.
BREAK, UNKNOWN, DIGIT, LETTER, FIRST_CHARACTER = range(1, 6)
# Where a character can stand in a lexicon word: (the word's length, how far back it starts).
WORD_SLOTS = [(length, back) for length in LENGTHS for back in range(length)]

_REACH = max(LENGTHS) - 1


class Features(NamedTuple):
    chars: Ids  # (batch, time)
    bigrams: Ids  # (batch, time, 2): with the character before, and with the one after
    words: Ids  # (batch, time, 9): the class of the lexicon word in each slot, or 0
    lengths: Ids  # (batch,)


@dataclass(frozen=True)
class Vocabulary:
    folding: Folding
    char_ids: CharIds
    """By folded code point."""
    bigrams: Keys
    """Their ids count from 1."""
    words: Keys
    word_classes: Ids
    """By word. The words of a class are those of which the same things are known."""
    class_attributes: Ids
    """(classes, sources): what each source says of a class's words, or 0."""

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        arrays = unpack_arrays(content)
        keys = {name: arrays.pop(f"{name}_steps").cumsum() for name in ("bigrams", "words")}
        return cls(Folding(arrays.pop("folding")), **arrays, **keys)

    def to_bytes(self) -> bytes:
        # The steps between sorted keys compress far better than the keys do.
        return pack_arrays(
            folding=self.folding.pairs,
            char_ids=self.char_ids,
            bigrams_steps=np.diff(self.bigrams, prepend=np.uint64(0)),
            words_steps=np.diff(self.words, prepend=np.uint64(0)),
            word_classes=self.word_classes,
            class_attributes=self.class_attributes,
        )

    def encode(self, sheet: Sheet) -> Features:
        size = len(sheet.folded)
        chars = np.full(size + 2 * _REACH, BREAK, dtype=np.uint16)
        self.char_ids.take(sheet.folded, out=chars[_REACH:-_REACH])
        found = self._ngrams[ngram_keys(chars)]  # (length, start, [bigram id, word class])

        bigrams = np.empty((size, 2), dtype=np.int32)
        bigrams[:, 0], bigrams[:, 1] = found[0, _REACH - 1 : -1, 0], found[0, _REACH:, 0]
        words = np.empty((size, len(WORD_SLOTS)), dtype=np.int32)
        for slot, (length, back) in enumerate(WORD_SLOTS):
            words[:, slot] = found[length - 2, _REACH - back : _REACH - back + size, 1]
        shape = len(sheet.lengths), sheet.width
        return Features(
            chars[_REACH:-_REACH].astype(np.int32).reshape(shape),
            bigrams.reshape(*shape, -1),
            words.reshape(*shape, -1),
            sheet.lengths,
        )

    @cached_property
    def _ngrams(self) -> NgramTable:
        keys, rows = np.unique(np.concatenate([self.bigrams, self.words]), return_inverse=True)
        values = np.zeros((len(keys), 2), dtype=np.int32)
        values[rows[: len(self.bigrams)], 0] = np.arange(1, len(self.bigrams) + 1)
        values[rows[len(self.bigrams) :], 1] = self.word_classes
        return NgramTable(keys, values)
