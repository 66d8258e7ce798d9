"""A report's counts as tables, which a CSV file, a workbook and a page all draw on."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from rnnserve_cli.report.counts import (
    JOINT,
    MIN_REVIEWS,
    Counts,
    Figures,
    Group,
)
from rnnserve_cli.report.mentions import POLARITIES, Polarity
from rnnserve_cli.report.reading import Request
from rnnserve_cli.report.wording import say
from rnnserve_cli.tables.cells import distinct
from rnnserve_cli.tables.table import Table
from rnnserve_cli.tables.workbook import Share

CHARTED_GROUPS = 20
SHARE_COLUMNS = ("reviews", "negative", "negative_share", "share_low", "share_high", "too_few")

_GROUP_COLUMNS = (
    *("reviews", "negative", "negative_share", "top_words", "neutral", "empty", "complaints"),
    *("praise", "share_low", "share_high", "too_few", "uncertain", "copies"),
)


class Listing(NamedTuple):
    header: list[str]
    rows: Iterable[Sequence[Any]]
    """They are read from the counts only as they are iterated over."""


class Layout:
    def __init__(self, table: Table, request: Request, counts: Counts) -> None:
        self.counts, self.request, self._table = counts, request, table
        self.say = partial(say, request.language)
        self.source = Path(table.name).name
        self._titles = [table.header[table.columns[each]].strip() for each in request.groupings]
        self._subject_titles = list(self._titles)
        if request.date_place is not None:
            self.period_title = self._subject_titles.pop(request.date_place)

    def name(self, subject: str | None) -> str:
        return " / ".join(self._subject_cells(subject or ""))

    def totals(self) -> list[tuple[str, int]]:
        """Return the counts of the whole table. The rarer ones are there only if they are not 0."""
        total = self.counts.total()
        usual = {"Reviews": total.reviews, "Negative": total.negative, "Neutral": total.neutral}
        rarer = {
            "Blank, placeholder or junk": total.empty,
            "Not readable by the model": total.uncertain,
            "Copies of a long text": total.copies,
            "Stars and text disagree": total.mismatches,
            "Rows that could not be read": self._table.failures,
        }
        return [(self.say(k), count) for k, count in (usual | rarer).items() if count or k in usual]

    def notes(self) -> list[str]:
        return [
            self.say("A model labels each review and clause, and makes some mistakes."),
            self.say(
                "Blank rows, placeholders and text that it cannot read are left out of the shares."
            ),
            self.say("The intervals allow for chance alone."),
            self.say("A group of under {count} reviews is too small to judge.", count=MIN_REVIEWS),
        ]

    def ranking(self) -> tuple[list[Group], str]:
        """Return the largest subjects, the worst first, and a note if there are more.

        Those that are too small to judge come last.
        """
        largest = list(islice(self.counts.subjects(), CHARTED_GROUPS + 1))
        shown = [group for group in largest[:CHARTED_GROUPS] if group.figures.judged]
        shown.sort(key=lambda group: (group.figures.too_few, -(group.figures.share or 0)))
        note = self.say("Only the {count} largest groups are shown.", count=CHARTED_GROUPS)
        return shown, note if len(largest) > CHARTED_GROUPS else ""

    def shares(self, title: str, named: Iterable[tuple[str, Figures]]) -> Listing:
        rows = ([name, *map(self._figures(each).get, SHARE_COLUMNS)] for name, each in named)
        return Listing(self._header([title], SHARE_COLUMNS), rows)

    def groups(self, quoting: bool) -> Listing:
        """A format that has only this table needs `quoting`, which adds what the others hold."""
        columns = [*_GROUP_COLUMNS, *["mismatches"] * bool(self.request.rating)]
        if quoting:
            columns += ["complaint_quotations", "praise_quotations"]
            columns += ["mismatched_reviews"] * bool(self.request.rating)

        def rows() -> Iterator[list[Any]]:
            for group in self.counts.groups() if self.request.unit else self.counts.subjects():
                cells = self._figures(group.figures) | self._words(group)
                yield [*self._key_cells(group.subject, group.period), *map(cells.get, columns)]

        return Listing(self._header(self._titles, columns), rows())

    def findings(self, polarity: Polarity) -> Listing:
        rows = (
            [*self._subject_cells(group.subject or ""), *finding]
            for group in self.counts.subjects()
            for finding in self.counts.findings(group, polarity, self.request.top)
        )
        return Listing(self._header(self._subject_titles, ["term", "reviews", "quotation"]), rows)

    def mismatches(self) -> Listing:
        rows = (
            [*self._key_cells(*key), line, rating, self.say(label), Share(confidence), text]
            for key, (line, rating, label, confidence, text) in self.counts.mismatches()
        )
        columns = ["line", "rating", "sentiment", "confidence", "review"]
        return Listing(self._header(self._titles, columns), rows)

    def copies(self) -> Listing:
        return Listing(
            list(map(self.say, ["review", "reviews", "first_line"])), self.counts.copied()
        )

    def _header(self, titles: list[str], columns: Iterable[str]) -> list[str]:
        titles = distinct(titles) or [self.say("group")]
        return titles + distinct(map(self.say, columns), taken=titles)

    def _subject_cells(self, subject: str) -> list[str]:
        if not self._subject_titles:
            return [self.say("(all)")]
        return [cell or self.say("(blank)") for cell in subject.split(JOINT)]

    def _key_cells(self, subject: str | None, period: str | None) -> list[str]:
        if self.request.date_place is None:
            return self._subject_cells(subject or "")
        cells = self._subject_cells(subject or "") if self._subject_titles else []
        cells.insert(self.request.date_place, period or self.say("(blank)"))
        return cells

    def _figures(self, figures: Figures) -> dict[str, Any]:
        cells = {name: getattr(figures, name) for name in Figures.__slots__}
        cells["too_few"] = self.say("yes") if figures.too_few else ""
        if figures.share is not None:
            shares = (Share(round(each, 4)) for each in (figures.share, *figures.interval))
            cells |= zip(("negative_share", "share_low", "share_high"), shares, strict=True)
        return cells

    def _words(self, group: Group) -> dict[str, str]:
        top = self.request.top
        cells = {"top_words": ", ".join(self.counts.top_words(group, top))}
        for polarity in POLARITIES:
            found = self.counts.findings(group, polarity, top)
            cells[polarity] = ", ".join(finding.term for finding in found)
            quoted = (f"{term} ({reviews}): {text}" for term, reviews, text in found)
            cells[f"{polarity.removesuffix('s')}_quotations"] = " | ".join(quoted)
        if group.figures.mismatches:
            cells["mismatched_reviews"] = " | ".join(
                f"{self.say('line {line}', line=each.line)} ({each.rating}): {each.text}"
                for _, each in islice(self.counts.mismatches(group), top)
            )
        return cells
