"""Counts reviews and their terms by group, exactly, with one group's terms in memory at most."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, NamedTuple

from rnnserve_cli.report.mentions import POLARITIES, Finding, Mentions, Polarity, Quoted

MIN_REVIEWS = 30
"""With fewer, a share's interval is some 35 points wide."""

JOINT = "\x1f"
"""It stands between the cells of a subject."""

# The counts to gather in memory before they are moved to disk: about 100 MB at worst.
_MAX_HELD_COUNTS = 300_000
_Z = 1.96


class Key(NamedTuple):
    subject: str
    """The cells of the --by columns that are no dates, joined."""
    period: str


@dataclass(slots=True)
class Figures:
    reviews: int = 0
    negative: int = 0
    neutral: int = 0
    uncertain: int = 0
    empty: int = 0
    copies: int = 0
    mismatches: int = 0

    @property
    def judged(self) -> int:
        return self.reviews - self.uncertain

    @property
    def too_few(self) -> bool:
        return self.judged < MIN_REVIEWS

    @property
    def share(self) -> float | None:
        return self.negative / self.judged if self.judged else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%, which holds for few reviews and for shares near 0."""
        count, negative = self.judged, self.negative
        spread = _Z * math.sqrt(negative * (count - negative) / max(count, 1) + _Z**2 / 4)
        middle, total = negative + _Z**2 / 2, count + _Z**2
        return max((middle - spread) / total, 0), min((middle + spread) / total, 1)


class Group(NamedTuple):
    subject: str | None
    period: str | None
    """Either is None in a group that takes in all of them."""
    figures: Figures


class Mismatch(NamedTuple):
    line: int
    rating: str
    label: str
    confidence: float
    text: str


class Copied(NamedTuple):
    text: str
    reviews: int
    line: int


_FIGURES = [each.name for each in fields(Figures)]
_SUMS = ", ".join(f"sum({name})" for name in _FIGURES)
_SCHEMA = f"""
    PRAGMA journal_mode = OFF;
    CREATE TABLE figures (subject, period, {", ".join(f"{name} DEFAULT 0" for name in _FIGURES)});
    CREATE TABLE mentions (subject, period, part);
    CREATE TABLE summaries (asked PRIMARY KEY, found) WITHOUT ROWID;
    CREATE TABLE long_texts (subject, period, digest, line, text);
    CREATE TABLE mismatches (subject, period, line, rating, label, confidence, text);
"""
_FINISH = """
    CREATE TABLE copied AS SELECT digest, min(line) AS first, text, count(*) AS reviews
        FROM long_texts GROUP BY digest HAVING count(*) > 1;
    INSERT INTO figures (subject, period, copies) SELECT subject, period, count(*)
        FROM long_texts JOIN copied USING (digest) WHERE line != first GROUP BY subject, period;
    CREATE INDEX by_group ON figures (subject, period);
    CREATE INDEX mentions_by_group ON mentions (subject, period);
    CREATE INDEX mismatches_by_group ON mismatches (subject, period);
"""


class Counts:
    """Groups times words can outgrow memory, so partial counts go to a temporary database.

    Add to it, call `finish`, and then ask.
    """

    def __init__(self) -> None:
        self._figures: defaultdict[Key, Figures] = defaultdict(Figures)
        self._mentions: defaultdict[Key, Mentions] = defaultdict(Mentions)
        self._long_texts: list[tuple[object, ...]] = []
        self._held = 0
        self._database = sqlite3.connect("")  # A file with no name, gone once it is closed.
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def figures(self, key: Key) -> Figures:
        """Return a group's figures, to add one review to."""
        if self._held >= _MAX_HELD_COUNTS:
            self._spill()
        self._held += 10 * (key not in self._figures)
        return self._figures[key]

    def add_terms(
        self, key: Key, words: set[str], clauses: Mapping[Polarity, list[Quoted]]
    ) -> None:
        """Take one review's."""
        self._held -= len(mentions := self._mentions[key])
        mentions.add_words(words)
        for polarity, own in clauses.items():
            mentions.add_clauses(polarity, own)
        self._held += len(mentions)

    def add_long_text(self, key: Key, digest: int, line: int, start: str) -> None:
        self._long_texts.append((*key, digest, line, start))
        self._held += 2

    def add_mismatch(self, key: Key, mismatch: Mismatch) -> None:
        self._insert("mismatches", 7, [(*key, *mismatch)])

    def finish(self) -> None:
        self._spill()
        self._database.executescript(_FINISH)

    def total(self) -> Figures:
        sums = self._database.execute(f"SELECT {_SUMS} FROM figures").fetchone()
        return Figures(*(each or 0 for each in sums))

    def groups(self) -> Iterator[Group]:
        """Yield the largest subject first, with its periods in order."""
        size = "sum(sum(reviews)) OVER (PARTITION BY subject)"
        return self._groups(
            "subject, period", f"ORDER BY {size} DESC, subject, period = '', period"
        )

    def subjects(self) -> Iterator[Group]:
        """Yield the largest first."""
        return self._groups("subject, NULL", "ORDER BY sum(reviews) DESC, subject")

    def periods(self, subject: str | None = None) -> Iterator[Group]:
        where = "period != '' AND (?1 IS NULL OR subject = ?1)"
        return self._groups("?1, period", "ORDER BY period", where, subject)

    def top_words(self, group: Group, top: int) -> list[str]:
        return list(self._summary(group, top)["words"])

    def findings(self, group: Group, polarity: Polarity, top: int) -> list[Finding]:
        """Return the most telling first."""
        return list(map(Finding._make, self._summary(group, top)[polarity]))

    def copied(self) -> Iterator[Copied]:
        query = "SELECT text, reviews, first FROM copied ORDER BY reviews DESC, first"
        return map(Copied._make, self._database.execute(query))

    def mismatches(self, group: Group | None = None) -> Iterator[tuple[Key, Mismatch]]:
        """Yield first those of which the model is surest."""
        where, values = _within(group) if group else ("", [])
        query = f"SELECT * FROM mismatches {where} ORDER BY confidence DESC, line"
        return (
            (Key(*row[:2]), Mismatch(*row[2:])) for row in self._database.execute(query, values)
        )

    def _summary(self, group: Group, top: int) -> Any:
        """It is kept, since a report lists its parts in several places."""
        asked = repr((group.subject, group.period, top))
        query = "SELECT found FROM summaries WHERE asked = ?"
        for (kept,) in self._database.execute(query, [asked]):
            return json.loads(kept)
        mentions, (where, values) = Mentions(), _within(group)
        query = f"SELECT part FROM mentions {where} ORDER BY period, rowid"
        for (part,) in self._database.execute(query, values):
            mentions.merge(part)
        # Among many reviews, one mention may well be the model's mistake.
        least, names = 1 if group.figures.too_few else 2, (group.subject or "").lower().split(JOINT)
        summary: dict[str, object] = {"words": mentions.top_words(top)}
        for polarity in POLARITIES:
            summary[polarity] = mentions.findings(polarity, top, least, names)
        self._insert("summaries", 2, [(asked, json.dumps(summary))])
        return summary

    def _groups(self, key: str, order: str, where: str = "1", *values: object) -> Iterator[Group]:
        query = f"SELECT {key}, {_SUMS} FROM figures WHERE {where} GROUP BY 1, 2 {order}"
        rows = self._database.execute(query, values)
        return (Group(subject, period, Figures(*sums)) for subject, period, *sums in rows)

    def _spill(self) -> None:
        figures = ((*key, *attrgetter(*_FIGURES)(each)) for key, each in self._figures.items())
        mentions = ((*key, each.to_bytes()) for key, each in self._mentions.items())
        self._insert("figures", 2 + len(_FIGURES), figures)
        self._insert("mentions", 3, mentions)
        self._insert("long_texts", 5, self._long_texts)
        for held in self._figures, self._mentions, self._long_texts:
            held.clear()
        self._held = 0

    def _insert(self, table: str, width: int, rows: Iterable[tuple[object, ...]]) -> None:
        self._database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * width)})", rows)


def _within(group: Group) -> tuple[str, list[object]]:
    if group.period is None:
        return "WHERE subject = ?", [group.subject]
    return "WHERE subject = ? AND period = ?", [group.subject, group.period]
