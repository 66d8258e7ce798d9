"""What the models make of each review: its label, its words, and what it praises or blames."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rnnserve import Error, Segmentation, Sentiment
from rnnserve_cli.lines import Many
from rnnserve_cli.report import terms
from rnnserve_cli.report.mentions import Quoted
from rnnserve_models.sentiment.clauses import MAX_CLAUSED_CHARS, clause_spans

MIN_CONFIDENCE = 0.7
"""A less likely label is not held against a clause or a rating."""

_SURPRISE_CONFIDENCE = 0.85
_BEST_QUOTED_CHARS = range(6, 25)
_AGREEMENT_MERIT = 2000
# Short clauses recur from review to review, so the verdicts on the first of them are kept.
_MAX_COMMON_CHARS, _MAX_COMMON_CLAUSES = 8, 30_000
_MAX_PLAIN_CHARS = 200
_PLAIN_CONFIDENCE = 0.95
_RESERVATION = re.compile(
    "[但稍略偏却卻差慢虽雖没沒]|就是|只是|可惜|唯一|有[点點些]|缺[点點]|希望|除了"
    "|太(?![好棒赞讚])|不(?![错錯])"
)

Clauses = dict[str, list[str]]
"""Each one's terms."""


class Opinion(NamedTuple):
    sentiment: Sentiment
    words: set[str]
    clauses: dict[str, list[Quoted]]
    """By label, those that have a term."""


class _Verdict(NamedTuple):
    """On a clause, whichever review it stands in."""

    label: str
    merit: int
    stands_alone: bool
    """Whether it counts even in a review of another label."""


class Models:
    def __init__(self, classify: Many[Sentiment], segment: Many[Segmentation]) -> None:
        self._classify, self._segment = classify, segment
        self._common: dict[str, _Verdict | None] = {}

    def read(self, texts: list[str]) -> Iterator[Opinion | Error]:
        """Clauses double the classifier's work, so it gets each once, and none without a term."""
        labelled = dict(zip(texts, self._classify(texts), strict=True))
        parsed = list(map(_parse, texts, map(labelled.__getitem__, texts), self._segment(texts)))
        clauses = {clause for each in parsed if not isinstance(each, Error) for clause in each[2]}
        new = clauses.difference(self._common)
        asked = list(new.difference(labelled))
        labelled.update(zip(asked, self._classify(asked), strict=True))
        verdicts = self._common | {clause: _verdict(clause, labelled[clause]) for clause in new}
        short = (clause for clause in new if len(clause) <= _MAX_COMMON_CHARS)
        room = _MAX_COMMON_CLAUSES - len(self._common)
        self._common |= {clause: verdicts[clause] for clause in islice(short, room)}
        for each in parsed:
            if isinstance(each, Error):
                yield each
            else:
                whole, words, own = each
                yield Opinion(whole, words, _by_label(own, whole.label, verdicts))


def _parse(
    text: str, whole: Sentiment | Error, cut: Segmentation | Error
) -> tuple[Sentiment, set[str], Clauses] | Error:
    if isinstance(whole, Error):
        return whole
    if isinstance(cut, Error):
        return cut
    words, clauses = list(map(terms.fold, cut.words)), {}
    is_plain = _is_plain_praise(text, whole)
    for start, end in [(0, len(text))] if is_plain else clause_spans(text[:MAX_CLAUSED_CHARS]):
        own = words[bisect_right(cut.ends, start) : bisect_right(cut.ends, end)]
        if found := terms.clause_terms(own):
            clauses[text[start:end]] = found
    return whole, terms.keywords(words), clauses


def _is_plain_praise(text: str, whole: Sentiment) -> bool:
    """Such a review hides no complaint, and most are such, so it counts as one clause."""
    is_sure = whole.scores.get("positive", 0) >= _PLAIN_CONFIDENCE
    return is_sure and len(text) <= _MAX_PLAIN_CHARS and not _RESERVATION.search(text)


def _verdict(clause: str, opinion: Sentiment | Error) -> _Verdict | None:
    if isinstance(opinion, Error) or opinion.label in ("neutral", "uncertain"):
        return None
    if (sure := opinion.scores[opinion.label]) < MIN_CONFIDENCE:
        return None
    stands_alone = sure >= _SURPRISE_CONFIDENCE or bool(_RESERVATION.search(clause))
    return _Verdict(opinion.label, int(1000 * (_is_quotable(clause) + sure)), stands_alone)


def _by_label(
    clauses: Clauses, whole: str, verdicts: dict[str, _Verdict | None]
) -> dict[str, list[Quoted]]:
    found: dict[str, list[Quoted]] = {}
    for text, own in clauses.items():
        if verdict := verdicts[text]:
            label, merit, stands_alone = verdict
            # A clause that its review bears out is the less likely to have been misread.
            if label == whole or stands_alone:
                quoted = Quoted(own, merit + _AGREEMENT_MERIT * (label == whole), text)
                found.setdefault(label, []).append(quoted)
    return found


def _is_quotable(text: str) -> bool:
    """Such a clause says enough to stand alone, is read at a glance, and does not repeat itself."""
    return len(text) in _BEST_QUOTED_CHARS and len(set(text)) > 0.75 * len(text)
