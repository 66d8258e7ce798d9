"""Tables as rows: quotes that mislead, sheets that are mostly gaps, and files that are damaged."""

import csv
import io
from datetime import date

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnnserve_models.readers.tables import read_rows, separated, sheets, sparse

REVIEWS = [["商品", "评论"], ["甲", '"很好'], *[["乙", "一般"]] * 3, ["丙", '屏幕5.5"']]


def records(text, separator):
    lines = io.StringIO(text).readlines()
    return list(separated.read_records(lines.__iter__, separator, keep_spaces=True))


def unquoted(rows, separator):
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("above", [[], [["五月"]]], ids=["plain", "titled"])
def test_two_lone_quotes_in_a_tsv_merge_no_rows(above):
    found = records(unquoted(above + REVIEWS, "\t"), "\t")
    assert [(each.cells, each.fault) for each in found] == [(row, "") for row in above + REVIEWS]


@pytest.mark.parametrize(("separator", "below"), [("\t", [["丁", "好", "多"]]), (",", [])])
def test_where_they_might_pair_up_the_line_is_named_and_no_row_is_lost(separator, below):
    found = records(unquoted(REVIEWS + below, separator), separator)
    assert [each.cells for each in found] == REVIEWS + below
    [faulty] = [each for each in found if each.fault]
    assert (faulty.line, "closed only on line 6" in faulty.fault) == (2, True)


def test_lines_that_each_leave_a_quote_open_are_not_read_over_and_over(monkeypatch):
    fed, reader = [], csv.reader
    monkeypatch.setattr(
        csv, "reader", lambda lines, **k: reader((fed.append(1) or line for line in lines), **k)
    )
    assert all(each.fault for each in records('x","y\n' * 500, ","))
    assert len(fed) <= 1000


@given(
    st.sampled_from(",;|"),
    st.lists(st.lists(st.text('好a ,;|"\n', max_size=6), min_size=2, max_size=2), max_size=5),
)
def test_what_csv_writes_is_read_back(separator, rows):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)
    assert [each.cells for each in records(file.getvalue(), separator)] == rows


def workbook(path, strays=(), merged=()):
    book = openpyxl.Workbook()
    for row in (
        [],
        [None, "商品", "评论", "日期"],
        [None, 5, "好<c>", date(2026, 1, 2)],
        [None, None, "差"],
    ):
        book.active.append(row)
    for address, value in strays:
        book.active[address] = value
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


@pytest.mark.parametrize("address", ["Z1048576", "XFD1048576", "XFD300"])
@pytest.mark.parametrize("block_bytes", [7, 1 << 20])
def test_a_stray_space_changes_nothing(tmp_path, monkeypatch, address, block_bytes):
    monkeypatch.setattr(sparse, "_BLOCK_BYTES", block_bytes)
    [clean] = sheets.read_sheets(workbook(tmp_path / "a.xlsx", merged=["B3:B4"]))
    [stray] = sheets.read_sheets(workbook(tmp_path / "b.xlsx", [(address, " ")], ["B3:B4"]))
    assert list(stray.unmerged_records()) == list(clean.unmerged_records())
    assert stray.last_line == 4


def test_a_far_value_keeps_its_line(tmp_path):
    *_, far = read_rows(workbook(tmp_path / "a.xlsx", [("XFD1048576", "远")]))
    assert (far.line, far.cells[-1], len(far.cells) < 100) == (1048576, "远", True)


def test_a_cell_merged_over_rows_and_columns_is_on_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in ["甲", None, "好"], [None, None, "差"], [], [None, None, "快"]:
        book.active.append(row)
    book.active.merge_cells("A1:B3")
    book.save(tmp_path / "a.xlsx")
    [sheet] = sheets.read_sheets(tmp_path / "a.xlsx")
    assert ["".join(each.cells) for each in sheet.unmerged_records()] == ["甲好", "甲差", "快"]


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods", "A.ODS"])
def test_merged_groups_as_pandas_writes_them(tmp_path, name):
    rows = [["东", "甲", "好"], ["东", "甲", "差"], ["东", "乙", "快"], ["西", "乙", "慢"]]
    frame = pd.DataFrame(rows, columns=["店", "商品", "评论"]).set_index(["店", "商品"])
    engine = "openpyxl" if name == "a.xlsx" else "odf"
    with (tmp_path / name).open("wb") as file, pd.ExcelWriter(file, engine) as book:
        frame.to_excel(book, sheet_name="五月", startrow=2)
        frame[::-1].to_excel(book, sheet_name="六月")
    for sheet, expected in zip(
        sheets.read_sheets(tmp_path / name), [rows, rows[::-1]], strict=True
    ):
        assert [each.cells for each in sheet.records() if any(each.cells)][1:] != expected
        assert [each.cells for each in sheet.unmerged_records()][1:] == expected
