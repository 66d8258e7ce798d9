"""The terms of one group of reviews: how many reviews have each, and which of them tell most."""

import heapq
import marshal
from collections import Counter
from collections.abc import Collection
from operator import itemgetter
from typing import Literal, NamedTuple

from rnnserve_cli.report.terms import narrow, weight

Polarity = Literal["complaints", "praise"]
POLARITIES: tuple[Polarity, ...] = ("complaints", "praise")

_MAX_QUOTED_CHARS = 200


class Quoted(NamedTuple):
    """A clause. Of those that have a term, the first of the highest merit is quoted for it."""

    terms: list[str]
    merit: int
    text: str


class Finding(NamedTuple):
    term: str
    reviews: int
    quotation: str


class Mentions:
    """A term counts once for a review, so that no rant fills a list."""

    __slots__ = ("_quotations", "_reviews")

    def __init__(self) -> None:
        self._reviews = {kind: Counter[str]() for kind in ("words", *POLARITIES)}
        self._quotations: dict[str, dict[str, tuple[int, str]]] = {each: {} for each in POLARITIES}

    def __len__(self) -> int:
        return sum(map(len, self._reviews.values()))

    def add_words(self, words: set[str]) -> None:
        self._reviews["words"].update(words)

    def add_clauses(self, polarity: Polarity, clauses: list[Quoted]) -> None:
        """Take one review's clauses of a polarity."""
        self._reviews[polarity].update({term for clause in clauses for term in clause.terms})
        for terms, merit, text in clauses:
            quotation = merit, text[:_MAX_QUOTED_CHARS]
            self._offer(polarity, dict.fromkeys(terms, quotation))

    def to_bytes(self) -> bytes:
        return marshal.dumps((list(map(dict, self._reviews.values())), self._quotations))

    def merge(self, later: bytes) -> None:
        reviews, quotations = marshal.loads(later)
        for own, more in zip(self._reviews.values(), reviews, strict=True):
            own.update(more)
        for polarity, more in quotations.items():
            self._offer(polarity, more)

    def top_words(self, top: int) -> list[str]:
        words = self._reviews["words"]
        least = min(heapq.nlargest(top, words.values()), default=0)
        leading = sorted(word for word, count in words.items() if count >= least)
        return sorted(leading, key=words.__getitem__, reverse=True)[:top]

    def findings(
        self, polarity: Polarity, top: int, least: int, unwanted: Collection[str]
    ) -> list[Finding]:
        """Return the most telling of the terms that `least` reviews or more have."""
        [other] = set(POLARITIES) - {polarity}
        own, opposed, anywhere = tables = itemgetter(polarity, other, "words")(self._reviews)
        usual = own.total() / (max(each.total() for each in tables) + 1)
        terms = sorted(term for term, count in own.items() if count >= least)
        weighed = (
            (weight(term, own[term], max(anywhere[term] - own[term], opposed[term]), usual), term)
            for term in terms
            if term not in unwanted
        )
        return [
            Finding(term, own[term], narrow(self._quotations[polarity][term][1], term))
            for evidence, term in heapq.nlargest(top, weighed, key=itemgetter(0))
            if evidence
        ]

    def _offer(self, polarity: Polarity, quotations: dict[str, tuple[int, str]]) -> None:
        best = self._quotations[polarity]
        for term, quotation in quotations.items():
            if best.setdefault(term, quotation)[0] < quotation[0]:
                best[term] = quotation
