"""Turns a table's rows into counts: each review's group, its opinion and its terms."""

import re
import sys
from dataclasses import dataclass
from functools import partial

import click

from rnnserve import Error, InvalidInputError, Sentiment
from rnnserve_cli.report.counts import JOINT, Counts, Key, Mismatch
from rnnserve_cli.report.dates import PERIODS, Periods
from rnnserve_cli.report.mentions import Polarity
from rnnserve_cli.report.opinions import MIN_CONFIDENCE, Models
from rnnserve_cli.report.ratings import Ratings
from rnnserve_cli.tables.cells import cell_content
from rnnserve_cli.tables.header import Choice
from rnnserve_cli.tables.table import Table, warn
from rnnserve_models.readers.tables.records import Record
from rnnserve_models.sentiment.screening import is_empty

_BY_PERIOD = re.compile(rf"(.+)[:：] *({'|'.join(PERIODS)})", re.IGNORECASE | re.DOTALL)
_MARKS = re.compile(r"[\W_]+")
# Two people may well write the same shorter text.
_LONG_LETTERS = 20
_QUOTED_CHARS = 60
_LISTED_CHARS = 300


@dataclass
class Request:
    """The flags that shape a report."""

    column: str
    by: tuple[str, ...]
    date_order: str | None
    rating: str | None
    negative_label: str
    language: str
    top: int

    def __post_init__(self) -> None:
        found = [_BY_PERIOD.fullmatch(each) for each in self.by]
        dated = [(place, match) for place, match in enumerate(found) if match]
        if len(dated) > 1:
            raise click.UsageError("only one --by may have :month, :week or :day")
        self.date_place: int | None = dated[0][0] if dated else None
        self.unit: str = dated[0][1][2].lower() if dated else ""
        self.groupings = [
            Choice("--by", match[1] if match else each)
            for each, match in zip(self.by, found, strict=True)
        ]
        self.stars = Choice("--rating", self.rating) if self.rating else None
        self.more_columns = [*self.groupings, *filter(None, [self.stars])]


class Reader:
    def __init__(self, table: Table, request: Request, models: Models, counts: Counts) -> None:
        self._table, self._models, self._counts = table, models, counts
        self._negative = request.negative_label
        self._polarities: dict[str, Polarity] = {"positive": "praise", self._negative: "complaints"}
        self._subject = [table.columns[each] for each in request.groupings]
        self._periods = self._ratings = None
        if request.date_place is not None:
            self._date = self._subject.pop(request.date_place)
            self._periods = Periods(
                request.unit, request.date_order, partial(table.scan, self._date)
            )
        if request.stars:
            self._stars = table.columns[request.stars]
            self._ratings = Ratings(table.scan(self._stars))
        self._warned = False

    def read(self) -> None:
        for block in self._table.blocks(sys.stderr.isatty()):
            reviews = []
            for record, text in block:
                has_review = bool(text) and not is_empty(text)
                if not (key := self._key(record, has_review)):
                    continue
                if has_review:
                    reviews.append((record, key, text))
                else:
                    self._counts.figures(key).empty += 1
            opinions = self._models.read([text for _, _, text in reviews])
            for (record, key, text), opinion in zip(reviews, opinions, strict=True):
                if isinstance(opinion, Error):
                    self._table.fail(record, opinion)
                    continue
                self._count(record, key, text, opinion.sentiment)
                poles = self._polarities
                clauses = {
                    poles[each]: own for each, own in opinion.clauses.items() if each in poles
                }
                self._counts.add_terms(key, opinion.words, clauses)
        self._counts.finish()
        if not self._counts.total().reviews:
            raise InvalidInputError(f"{self._table.name} has no review to count")

    def _key(self, record: Record, has_review: bool) -> Key | None:
        """Return nothing for a row that failed."""
        if record.fault:
            self._table.fail(record, record.fault)
            return None
        try:
            period = self._periods.of(record.cells[self._date]) if self._periods else ""
        except InvalidInputError as error:
            raise InvalidInputError(f"{self._table.name}:{record.line}: {error}") from None
        if period is None and has_review:
            shown = f"{cell_content(record.cells[self._date]):.40}"
            self._table.fail(record, f"{shown!r} is no date with its year, such as 2026-03-15")
            return None
        cells = (cell_content(record.cells[at]).replace(JOINT, " ") for at in self._subject)
        return Key(JOINT.join(cells), period or "")

    def _count(self, record: Record, key: Key, text: str, opinion: Sentiment) -> None:
        if self._negative not in opinion.scores:
            raise InvalidInputError(
                f"the model has no label {self._negative}; "
                f"give --negative-label one of {', '.join(sorted(opinion.scores))}"
            )
        label = "negative" if opinion.label == self._negative else opinion.label
        figures = self._counts.figures(key)
        figures.reviews += 1
        figures.negative += opinion.label == self._negative
        figures.neutral += label == "neutral"
        figures.uncertain += label == "uncertain"
        if len(text) >= _LONG_LETTERS and len(letters := _MARKS.sub("", text)) >= _LONG_LETTERS:
            self._counts.add_long_text(key, hash(letters), record.line, _cut(text, _QUOTED_CHARS))
        if self._ratings and (stars := cell_content(record.cells[self._stars])):
            rated, confidence = self._ratings.opinion(stars), max(opinion.scores.values())
            if rated is None and not self._warned:
                self._warned = True
                where = f"{self._table.name}:{record.line}"
                warn(f"{where}: passed over {stars[:40]!r}, and any other cell that is no rating")
            if {rated, label} == {"positive", "negative"} and confidence >= MIN_CONFIDENCE:
                figures.mismatches += 1
                mismatch = Mismatch(
                    record.line, stars, label, confidence, _cut(text, _LISTED_CHARS)
                )
                self._counts.add_mismatch(key, mismatch)


def _cut(text: str, chars: int) -> str:
    return text if len(text) <= chars else f"{text[:chars]}…"
