"""A batch of texts laid out as one array, so that each stage handles them all in one call."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from rnnserve_models.folding import Folding, to_code_points, to_text
from rnnserve_models.segmenter.matching import Hint, Matcher
from rnnserve_models.segmenter.rules import CUT, JOIN, Rules


class Sheet:
    """Rows of equal width, end to end. Line breaks pad them, and keep each from its neighbours."""

    def __init__(self, texts: Sequence[str], folding: Folding, rules: Rules) -> None:
        self.lengths = np.array([len(text) for text in texts], dtype=np.int32)
        self.width = int(self.lengths.max()) + 1
        rows = "".join([text.ljust(self.width, "\n") for text in texts])
        original = to_code_points(f"\n{rows}\n")
        folded = folding.fold(original)
        self.folded = folded[1:-1]
        self.gaps = rules.judge(original, folded)[1:]
        row_starts = np.arange(0, len(self.gaps), self.width)
        self.gaps[row_starts] = self.gaps[row_starts[:-1] + self.lengths] = CUT

    def force_words(self, row: int, matchers: Sequence[Matcher]) -> list[tuple[int, int]]:
        """Make whole words of a row's forced matches, and return their spans within the row."""
        text = self._folded_row(row)
        gaps = self.gaps[row * self.width :]
        taken = bytearray(len(text))
        spans = []
        for matcher in matchers:
            for start, end in matcher.forced_spans(text):
                # A match that begins or ends at a JOIN is only part of something: art in startup.
                if gaps[start] != JOIN and gaps[end] != JOIN and taken.find(1, start, end) < 0:
                    gaps[start + 1 : end] = JOIN
                    gaps[start] = gaps[end] = CUT
                    taken[start:end] = b"\1" * (end - start)
                    spans.append((start, end))
        return sorted(spans)

    def hints(self, row: int, matchers: Sequence[Matcher]) -> Iterator[Hint]:
        text = self._folded_row(row)
        for matcher in matchers:
            yield from matcher.hints(text, offset=row * self.width)

    def row_ends(self, ends_word: NDArray[np.bool_]) -> Iterator[list[int]]:
        """Yield where the words of each row end."""
        in_text = np.arange(self.width) < self.lengths[:, None]
        marks = ends_word.reshape(-1, self.width) & in_text
        ends = (np.flatnonzero(marks) % self.width + 1).tolist()
        first = 0
        for last in marks.sum(axis=1).cumsum().tolist():
            yield ends[first:last]
            first = last

    def _folded_row(self, row: int) -> str:
        start = row * self.width
        return to_text(self.folded[start : start + self.lengths[row]])
