"""One text on its way through a segmenter, a window at a time."""

from array import array
from bisect import bisect_right
from collections.abc import MutableSequence, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rnnserve.types import SegmentFlags
from rnnserve_models.segmenter.dictionaries.matching import Matcher, Span
from rnnserve_models.segmenter.search.index_tokens import SpanKeys, span_keys

WINDOW_CHARS = 4096
# Words this near a window's edge are cut again in the next, with what follows them in view.
# It is longer than any dictionary word.
_MARGIN_CHARS = 128
_LEAST_STEP_CHARS = WINDOW_CHARS // 4
_CLAUSE_ENDS = "。！？，；\n"
_CLAUSE_SEARCH_WORDS = 200

Probabilities = NDArray[np.float32]
"""(characters, 4): B, M, E and S."""


@dataclass(frozen=True, slots=True)
class Options:
    matchers: tuple[Matcher, ...]
    """Where forced words overlap, the earlier matcher's win."""
    flags: SegmentFlags
    fingerprint: str


_NO_PROBABILITIES = np.empty((0, 4), dtype=np.float32)


class Details(NamedTuple):
    """What a caller asked for about a window, besides its words."""

    probabilities: Probabilities = _NO_PROBABILITIES
    tags: Sequence[str] = ()
    extra: Sequence[Span] = ()
    """The tokens for an index that are not words."""


class SegmentJob:
    __slots__ = (
        "_details",
        "_position",
        "_stalled",
        "ends",
        "extra_spans",
        "options",
        "text",
        "tokens",
    )

    def __init__(self, text: str, options: Options) -> None:
        self.text = text
        self.options = options
        # A list would take ten times the memory.
        self.ends: MutableSequence[int] = array("I") if len(text) > WINDOW_CHARS else []
        self.tokens = min(len(text), WINDOW_CHARS)
        self._position, self._stalled = 0, False
        self._details: list[Details] = []
        self.extra_spans: list[SpanKeys] = []

    def window(self) -> str:
        return self.text[self._position : self._position + self.tokens]

    def advance(self, ends: MutableSequence[int], details: Details | None = None) -> None:
        """Keep what is settled of the current window's words, and move on to the next window."""
        start, length = self._position, self.tokens
        if length == len(self.text) and not details:  # as for most texts
            self.ends, self.tokens = ends, 0
            return
        if start + length < len(self.text):
            length = _settled_length(self.window(), ends)
            # A long token gets a window that begins with it. If the network then cuts a word off
            # its front, as it may in a run of 哈, each window would move on by that word alone.
            if self._stalled and length < _LEAST_STEP_CHARS:
                length = self.tokens - _MARGIN_CHARS
            self._stalled = length < _LEAST_STEP_CHARS
            ends = ends[: bisect_right(ends, length)]
        self.ends.extend([start + end for end in ends] if start else ends)
        if details:
            probabilities, tags, extra = details
            self._details.append(Details(probabilities[:length], tags[: len(ends)]))
            if extra:
                self.extra_spans.append(
                    span_keys((span for span in extra if span[0] < length), start)
                )
        self._position += length
        self.tokens = min(len(self.text) - self._position, WINDOW_CHARS)

    def probabilities(self) -> Probabilities:
        return np.concatenate([_NO_PROBABILITIES, *self.probabilities_by_window()])

    def probabilities_by_window(self) -> list[Probabilities]:
        return [each.probabilities for each in self._details]

    def tags(self) -> list[str]:
        return [tag for each in self._details for tag in each.tags]


def _settled_length(window: str, ends: Sequence[int]) -> int:
    """Return where the next window starts: after a clause if one ends nearby, else after a word."""
    limit = len(window) - _MARGIN_CHARS
    settled = ends[: bisect_right(ends, limit)]
    if not settled:  # One token fills the window, and carries on into the next.
        return limit
    nearby = (end for end in reversed(settled[-_CLAUSE_SEARCH_WORDS:]) if end >= _LEAST_STEP_CHARS)
    return next((end for end in nearby if window[end - 1] in _CLAUSE_ENDS), settled[-1])
