"""The merged cells of an OpenDocument spreadsheet, which Calamine does not report."""

from collections import defaultdict
from pathlib import Path
from xml.parsers.expat import ParserCreate
from zipfile import ZipFile

Merged = list[tuple[tuple[int, int], tuple[int, int]]]
"""The first and the last cell of each range, as a row and a column that count from 0."""

_TABLE = "urn:oasis:names:tc:opendocument:xmlns:table:1.0 "


def merged_cells(path: Path) -> dict[str, Merged]:
    """Return those that span rows, by the name of their sheet."""
    merged: dict[str, Merged] = defaultdict(list)
    sheet, row, next_row, column = "", 0, 0, 0

    def enter(tag: str, attributes: dict[str, str]) -> None:
        nonlocal sheet, row, next_row, column

        def number(what: str) -> int:
            return int(attributes.get(f"{_TABLE}number-{what}", 1))

        match tag.removeprefix(_TABLE):
            case "table":
                sheet, next_row = attributes.get(f"{_TABLE}name", ""), 0
            case "table-row":
                row, next_row, column = next_row, next_row + number("rows-repeated"), 0
            case "table-cell" | "covered-table-cell":
                if (height := number("rows-spanned")) > 1:
                    last = row + height - 1, column + number("columns-spanned") - 1
                    merged[sheet].append(((row, column), last))
                column += number("columns-repeated")

    parser = ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = enter
    with ZipFile(path) as archive, archive.open("content.xml") as content:
        parser.ParseFile(content)
    return merged
