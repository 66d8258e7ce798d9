"""A report as an Excel workbook."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rnnserve_cli.report.layout import SHARE_COLUMNS, Layout, Listing
from rnnserve_cli.report.mentions import POLARITIES
from rnnserve_cli.tables.workbook import Book, Share, SheetWriter

_RED, _GREY = "#C2410C", "#B8BEC7"
_SHARE, _TOO_FEW = (1 + SHARE_COLUMNS.index(name) for name in ("negative_share", "too_few"))
_CHART_COLUMN = len(SHARE_COLUMNS) + 2


def write_workbook(layout: Layout, path: Path) -> None:
    """The groups are its first sheet and its active one, since programs read either."""
    book = Book(path, align="left")  # Or a count runs into the text beside it.
    _add(book, layout.say("Groups"), layout.groups(quoting=False))
    _add_summary(book, layout)
    for polarity in POLARITIES:
        _add(book, layout.say(polarity.capitalize()), layout.findings(polarity))
    if layout.request.unit:
        _add_trend(book, layout)
    if layout.request.rating:
        _add(book, layout.say("Mismatches"), layout.mismatches())
    if layout.counts.total().copies:
        _add(book, layout.say("Copies"), layout.copies())
    for sheet in book.workbook.worksheets():  # In print, no chart or row is split.
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
    book.close()


def _add(book: Book, name: str, listing: Listing) -> SheetWriter:
    writer = SheetWriter(book, listing.header, name)
    for row in listing.rows:
        writer.write(row)
    writer.fit_columns()
    writer.sheet.autofilter(0, 0, writer.row, len(listing.header) - 1)
    return writer


def _add_summary(book: Book, layout: Layout) -> None:
    say, total = layout.say, layout.counts.total()
    writer = SheetWriter(book, [say("Review report"), layout.source], say("Summary"))
    for row in layout.totals():
        writer.write(row)
    if total.share is not None:
        writer.write([say("Share of negative reviews"), Share(total.share)])
        writer.write([say("95% interval"), *map(Share, total.interval)])
    groups, note = layout.ranking()
    named = ((layout.name(group.subject), group.figures) for group in groups)
    header, rows = layout.shares(say("group"), named)
    writer.write([])
    writer.write(header, book.bold)
    ranked = list(rows)
    for cells in ranked:
        writer.write(cells)
    if ranked:
        chart = _chart(book, "bar", writer, ranked, say("Share of negative reviews"))
        chart.set_x_axis({"min": 0, "num_format": "0%", "major_gridlines": {"visible": False}})
        chart.set_y_axis({"reverse": True})  # In the table's order, from the top.
        chart.set_size({"width": 520, "height": 130 + 28 * len(ranked)})
        writer.sheet.insert_chart(0, _CHART_COLUMN, chart)
    writer.fit_columns()  # The notes may run on beyond their column.
    for line in "", *filter(None, [note]), *layout.notes():
        writer.write([line])


def _add_trend(book: Book, layout: Layout) -> None:
    named = ((str(group.period), group.figures) for group in layout.counts.periods())
    header, rows = layout.shares(layout.period_title, named)
    periods = list(rows)
    writer = _add(book, layout.say("Trend"), Listing(header, periods))
    if periods:
        title = layout.say("Share of negative reviews, over time")
        chart = _chart(book, "line", writer, periods, title)
        chart.set_y_axis({"min": 0, "num_format": "0%", "major_gridlines": {"visible": False}})
        chart.set_size({"width": 640, "height": 320})
        writer.sheet.insert_chart(1, _CHART_COLUMN, chart)


def _chart(
    book: Book, kind: str, writer: SheetWriter, rows: list[Sequence[Any]], title: str
) -> Any:
    """Draw the shares in `rows`, which are the last that `writer` wrote."""
    first, last = writer.row - len(rows) + 1, writer.row
    series: dict[str, Any] = {
        "categories": [writer.sheet.name, first, 0, last, 0],
        "values": [writer.sheet.name, first, _SHARE, last, _SHARE],
        # Previews draw from this copy, in which XlsxWriter escapes no control character.
        "categories_data": ["".join(filter(str.isprintable, row[0])) for row in rows],
        "values_data": [row[_SHARE] for row in rows],
        "points": [{"fill": {"color": _GREY if row[_TOO_FEW] else _RED}} for row in rows],
    }
    if kind == "bar":
        series |= {"gap": 50, "data_labels": {"value": True, "num_format": "0.0%"}}
    else:
        series |= {"line": {"color": _RED}, "marker": {"type": "circle", "fill": {"color": _RED}}}
    chart = book.workbook.add_chart({"type": kind})
    chart.add_series(series)
    chart.set_title({"name": title, "name_font": {"size": 12}})
    chart.set_legend({"none": True})
    return chart
