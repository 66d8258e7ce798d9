"""One text on its way through a classifier, a window at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rnnserve_models.sentiment.encoding import CONTEXT_CHARS, START

WINDOW_CHARS = 2048

Floats = NDArray[np.float32]


class Outputs(NamedTuple):
    """What the graph gives for one text."""

    whole: list[float]
    running: list[float]
    vector: Floats
    state: Floats
    """All that the network remembers of what it has read."""


_Pass = tuple[int, bool, bool]
"""Where a window starts, and whether it is read forward and backward."""


class ReadJob:
    """A text of one window is read both ways at once.

    A longer one is read forward to its end and then backward to its start, with the state carried
    from window to window, so its result is that of one unbroken reading.
    """

    __slots__ = ("_passes", "_text", "blank", "outputs", "tokens")

    def __init__(
        self, text: str, backward: bool, context: str = START, earlier: Outputs | None = None
    ) -> None:
        self._text = context + text
        self.blank = not text or text.isspace()
        self.outputs = earlier
        if 0 < len(text) <= WINDOW_CHARS:
            self._passes: list[_Pass] = [(0, True, backward)]
        else:  # The next pass is the last in the list.
            starts = range(0, len(text), WINDOW_CHARS)
            self._passes = [(start, False, True) for start in starts if backward]
            self._passes += [(start, True, False) for start in reversed(starts)]
        self.tokens = min(len(text), WINDOW_CHARS)

    @property
    def probabilities(self) -> list[float]:
        return self.outputs.whole if self.outputs else []

    def then(self, piece: str) -> "ReadJob":
        """Return the job that reads on from where this one ended."""
        # Its arrays are views, which would keep their whole batch alive as long as the stream.
        earlier = self.outputs and self.outputs._replace(
            vector=self.outputs.vector.copy(), state=self.outputs.state.copy()
        )
        job = ReadJob(piece, False, self._text[-CONTEXT_CHARS:], earlier)
        job.blank &= self.blank
        return job

    def window(self) -> str:
        start = self._passes[-1][0]
        return self._text[start : start + CONTEXT_CHARS + self.tokens]

    def lengths(self) -> tuple[int, int]:
        """Return how much of the window to read forward, and how much backward."""
        _, forward, backward = self._passes[-1]
        return self.tokens * forward, self.tokens * backward

    def advance(self, outputs: Outputs) -> None:
        self.outputs = outputs
        self._passes.pop()
        left = len(self._text) - CONTEXT_CHARS - self._passes[-1][0] if self._passes else 0
        self.tokens = min(left, WINDOW_CHARS)


class LabelJob:
    """A text of one window, of which only the probabilities are wanted.

    Most texts are such, and for a short one a `ReadJob`'s own steps cost as much as the network.
    """

    __slots__ = ("probabilities", "text", "tokens")

    def __init__(self, text: str, settled: list[float] | None = None) -> None:
        """With probabilities that a rule has `settled`, it is finished from the start."""
        self.text, self.tokens = text, 0 if settled else len(text)
        self.probabilities = settled or []


Job = LabelJob | ReadJob
