"""Fills a reply from a finished job, a slice at a time. Each slice yields the memory it took."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rnnserve import Token
from rnnserve.types import TOKEN_KINDS
from rnnserve.v1 import common_pb2
from rnnserve.v1.segmenter_pb2 import Keywords, Segmentation, SegmentResponse, SegmentResult
from rnnserve_models import kernels
from rnnserve_models.segmenter.job import SegmentJob
from rnnserve_models.segmenter.keywords import Ranker
from rnnserve_models.segmenter.search.analyser import Analyser
from rnnserve_models.text.folding import to_code_points

Fill = Callable[[Any, SegmentJob], Iterable[int]]

ENDS_PATH = (
    SegmentResponse.RESULTS_FIELD_NUMBER,
    SegmentResult.VALUE_FIELD_NUMBER,
    Segmentation.ENDS_FIELD_NUMBER,
)

_SLICE = 1 << 13
# The bytes that one more entry takes, in the message and then on the wire.
_NUMBER_BYTES, _STRING_BYTES, _KEYWORD_BYTES, _TOKEN_BYTES = 16, 56, 120, 140
# The code points from which a character takes one more unit.
_LONGER_FROM: dict[int, tuple[int, ...]] = {
    common_pb2.OFFSET_UNIT_UTF8: (0x80, 0x800, 0x10000),
    common_pb2.OFFSET_UNIT_UTF16: (0x10000,),
}
_BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")


def fill_ends(reply: Any, jobs: Sequence[SegmentJob], unit: int) -> int:
    """Clients mostly ask for the ends alone, of short texts whose offsets need no converting.

    If these are such, add a result for each and return the memory that took. Otherwise return 0.
    """
    rows = [job.ends for job in jobs]
    if max(counts := list(map(len, rows))) > _SLICE:
        return 0
    if unit in _LONGER_FROM and not all(_counts_characters(unit, job.text) for job in jobs):
        return 0
    if kernels.native:
        arrays = [ends if isinstance(ends, array) else array("I", ends) for ends in rows]
        reply.MergeFromString(kernels.native.packed_entries(ENDS_PATH, arrays))
    else:
        for ends in rows:
            value = reply.results.add().value
            value.SetInParent()  # An empty text has a value too.
            value.ends.extend(ends)
    return (sum(counts) + len(rows)) * _NUMBER_BYTES


def fill_words(
    analyser: Analyser, omit_words: bool, unit: int, value: Segmentation, job: SegmentJob
) -> Iterator[int]:
    text, flags = job.text, job.options.flags
    offsets = None if _counts_characters(unit, text) else _offsets(text, _LONGER_FROM[unit])
    for at in range(0, len(job.ends), _SLICE):
        ends = job.ends[at : at + _SLICE]
        value.ends.extend(ends if offsets is None else offsets.take(ends).tolist())
        if not omit_words:
            borders = pairwise([job.ends[at - 1] if at else 0, *ends])
            value.words.extend([text[start:end] for start, end in borders])
        yield len(ends) * (_NUMBER_BYTES if omit_words else _NUMBER_BYTES + _STRING_BYTES)
    if flags.probabilities:
        yield from _fill_probabilities(value, job)
    if flags.tags:
        tags = job.tags()
        for at in range(0, len(tags), _SLICE):
            value.tags.extend(some := tags[at : at + _SLICE])
            yield len(some) * _STRING_BYTES
    if flags.mode != "words":
        yield from _fill_tokens(
            value, analyser.tokens(job), range(len(text) + 1) if offsets is None else offsets.data
        )


def fill_keywords(ranker: Ranker, value: Keywords, job: SegmentJob) -> Iterator[int]:
    for keyword in ranker.keywords(job):
        value.keywords.add(**keyword._asdict())
    yield len(value.keywords) * _KEYWORD_BYTES


def _fill_probabilities(value: Segmentation, job: SegmentJob) -> Iterator[int]:
    odds = value.probabilities
    odds.SetInParent()
    for window in job.probabilities_by_window():
        for field, column in zip(
            (odds.begin, odds.middle, odds.end, odds.single), window.T, strict=True
        ):
            field.extend(column.tolist())
        yield window.size * _NUMBER_BYTES


def _fill_tokens(
    value: Segmentation, tokens: Iterator[Token], offsets: Sequence[int]
) -> Iterator[int]:
    while some := list(islice(tokens, _SLICE)):
        for text, start, end, position, normalized, kind in some:
            value.tokens.add(
                text=text,
                start=offsets[start],
                end=offsets[end],
                position=position,
                normalized=normalized,
                kind=TOKEN_KINDS[kind],
            )
        yield sum(_TOKEN_BYTES + 6 * (len(each.text) + len(each.normalized)) for each in some)


def _counts_characters(unit: int, text: str) -> bool:
    if unit == common_pb2.OFFSET_UNIT_UTF16:
        return not _BEYOND_16_BITS.search(text)
    return unit not in _LONGER_FROM


def _offsets(text: str, longer_from: tuple[int, ...]) -> NDArray[np.uint32]:
    """Return the offset of each character, and of the text's end."""
    chars, sizes = to_code_points(text), np.ones(len(text) + 1, np.uint32)
    sizes[0] = 0
    for least in longer_from:
        sizes[1:] += chars >= least
    return sizes.cumsum(out=sizes)
