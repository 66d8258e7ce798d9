"""Spreadsheets. Calamine holds a whole sheet, compactly, and its rows are converted one by one."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, is_zipfile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from rnnserve import InvalidInputError
from rnnserve_models.readers.tables import ods, sparse
from rnnserve_models.readers.tables.records import Record

SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}

# Further right, the columns of a sparse sheet that hold nothing are left out.
_KEPT_COLUMNS = 52
_ZIP_FAULTS = BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError
_FAULTS = CalamineError, ExpatError, OSError, *_ZIP_FAULTS


class Sheet:
    """One that is not empty."""

    def __init__(self, sheet: CalamineSheet, merged: ods.Merged) -> None:
        self.name = sheet.name
        self._sheet, self._merged = sheet, merged
        self._listed = None
        bottom, right = sheet.end or (0, 0)
        self._columns = list(range(right + 1))
        if sparse.is_list(next(sheet.iter_rows())):
            self._listed = sparse.read_list(sheet.iter_rows())
            filled = {column for row in self._listed.values() for column in row}
            bottom, right = max(self._listed, default=0), max(filled, default=0)
            self._columns = sorted(filled.union(range(min(right, _KEPT_COLUMNS))))
        self.last_line, self.width = bottom + 1, len(self._columns)

    def records(self) -> Iterator[Record]:
        """Yield the rows, with each cell from column A."""
        if self._listed is None:
            for line, values in enumerate(self._sheet.iter_rows(), start=1):
                yield Record(line, [*[""] * (self.width - len(values)), *values])
        else:
            for row, cells in sorted(self._listed.items()):
                yield Record(row + 1, [cells.get(column, "") for column in self._columns])

    def unmerged_records(self) -> Iterator[Record]:
        """As `records`, but a merged cell's value is at its left on each of its rows."""
        places = {column: place for place, column in enumerate(self._columns)}
        waiting = sorted(self._merged, reverse=True)
        running: dict[int, tuple[int, Any]] = {}
        for record in self.records():
            row = record.line - 1
            while waiting and waiting[-1][0][0] <= row:
                (top, left), (bottom, _) = waiting.pop()
                if top == row and left in places:
                    running[places[left]] = bottom, record.cells[places[left]]
            running = {place: merged for place, merged in running.items() if merged[0] >= row}
            if any(str(cell).strip() for cell in record.cells):  # Or a tall cell would count twice.
                for place, (_, value) in running.items():
                    record.cells[place] = value
                yield record


def read_sheets(path: Path) -> Iterator[Sheet]:
    try:
        lists = sparse.with_lists(path) if is_zipfile(path) else None
        with CalamineWorkbook.from_object(lists or path) as workbook:
            is_ods = path.suffix.lower() == ".ods"
            merged = ods.merged_cells(path) if is_ods else {}
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
                if sheet.end:
                    yield Sheet(sheet, merged.get(name, []) if is_ods else sheet.merged_cell_ranges)
    except _FAULTS as error:
        raise InvalidInputError(f"cannot read {path} as a spreadsheet: {error}") from None


def only_sheet(path: Path, sheets: Sequence[Sheet]) -> Sheet:
    if len(sheets) > 1:
        names = ", ".join(sheet.name for sheet in sheets)
        raise InvalidInputError(
            f"{path} has tables on several sheets ({names}); save each as a file"
        )
    return sheets[0]
