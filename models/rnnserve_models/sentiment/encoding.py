"""What the classifier sees of each character, in training and in serving alike.

A character's features depend only on the text up to it, so a text can be read as it arrives.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rnnserve_models import kernels
from rnnserve_models.runtime.arrays import pack_arrays, unpack_arrays
from rnnserve_models.text.folding import CODE_POINTS, Folding, to_code_points
from rnnserve_models.text.ngrams import LENGTHS, CharIds, Keys, NgramTable, ngram_keys

Ids = NDArray[np.int32]
Evidence = NDArray[np.int8]

SPACE, UNKNOWN, FIRST_CHARACTER = range(1, 4)
NGRAM_LENGTHS = (1, *LENGTHS)
CONTEXT_CHARS = max(LENGTHS) - 1
START = " " * CONTEXT_CHARS
"""The context of a text's first character."""
EVIDENCE_STEP = 1 / 16


class Features(NamedTuple):
    chars: Ids  # (time, batch)
    evidence: Evidence  # (time, batch, features): on each n-gram that ends here, in EVIDENCE_STEPs


@dataclass(frozen=True)
class Vocabulary:
    labels: list[str]
    folding: Folding
    char_ids: CharIds
    """By folded code point."""
    ngrams: Keys
    """Sorted. Their rows in `evidence` count from 1."""
    evidence: Evidence
    """What the labels of the training texts that have an n-gram say of it."""
    chinese_only: bool = False
    """Whether the training texts had too little of any other language to learn it."""

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        arrays = unpack_arrays(content)
        ngrams = arrays.sorted_keys("ngram_steps")
        return cls(
            arrays.names("labels"),
            Folding(arrays["folding"]),
            arrays.integers("char_ids", np.uint16, CODE_POINTS, within=range(1, 1 << 16)),
            ngrams,
            np.ascontiguousarray(arrays.integers("evidence", np.int8, None, len(ngrams) + 1).T),
            bool(arrays.get("chinese_only", False)),
        )

    def to_bytes(self) -> bytes:
        # These forms compress far better than the ones in use.
        return pack_arrays(
            labels=np.array(self.labels),
            folding=self.folding.pairs,
            char_ids=self.char_ids,
            ngram_steps=np.diff(self.ngrams, prepend=np.uint64(0)),
            evidence=np.ascontiguousarray(self.evidence.T),
            chinese_only=np.array(self.chinese_only),
        )

    def encode(self, windows: Sequence[str]) -> Features:
        """Each window begins with CONTEXT_CHARS characters that are not themselves encoded."""
        if table := self._rows.native:
            tables = self.folding.table, self.char_ids, table, self.evidence
            return Features(*kernels.native.reader_features(windows, *tables))
        chars, rows = self.look_up(windows)
        evidence = self.evidence.take(rows, axis=0).reshape(*chars.shape, -1)
        return Features(chars, evidence)

    def look_up(self, windows: Sequence[str]) -> tuple[Ids, Ids]:
        """Return (time, batch) character ids, and (time, batch, 4) rows of n-grams."""
        width = max(map(len, windows))
        text = "".join([window.ljust(width) for window in windows]) + START
        keys = keys_by_end(self.char_ids.take(self.folding.fold(to_code_points(text))))
        keys = keys.reshape(len(NGRAM_LENGTHS), len(windows), width)[:, :, :-CONTEXT_CHARS].T
        rows = self._rows[keys.reshape(-1, len(NGRAM_LENGTHS))].reshape(keys.shape)
        return keys[:, :, 0].astype(np.int32, order="C"), rows

    @cached_property
    def _rows(self) -> NgramTable:
        return NgramTable(self.ngrams, np.arange(1, len(self.ngrams) + 1, dtype=np.int32)[:, None])


def keys_by_end(chars: CharIds) -> Keys:
    """Return (4, characters - 3): the 1- to 4-gram that ends at each character after the third."""
    fourgrams = ngram_keys(chars)[-1]
    return np.stack([fourgrams & np.uint64((1 << 16 * length) - 1) for length in NGRAM_LENGTHS])
