"""What the models return, over the network and in-process alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple


class TagProbabilities(NamedTuple):
    """How likely one character is to begin, continue or end a word, or to be one by itself."""

    begin: float
    middle: float
    end: float
    single: float


@dataclass(slots=True)
class Segmentation:
    """The words of one text. Joined, they give the text back exactly."""

    words: list[str]
    ends: list[int]
    """Where each word ends."""
    model_version: str
    probabilities: list[TagProbabilities] | None = None
    """One entry per character, if they were asked for."""

    @property
    def spans(self) -> list[tuple[int, int]]:
        """The start and end of each word."""
        return list(pairwise([0, *self.ends]))


@dataclass(slots=True)
class Sentiment:
    """A classifier's opinion of one text."""

    label: str
    """The likeliest label, or "uncertain" if it is less likely than the caller asked for."""
    scores: dict[str, float]
    """Each label's calibrated probability."""
    model_version: str


@dataclass(slots=True)
class Embedding:
    """One text as a vector. Those of different model versions cannot be compared."""

    vector: list[float]
    model_version: str


def slice_words(text: str, ends: Sequence[int]) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *ends])]
