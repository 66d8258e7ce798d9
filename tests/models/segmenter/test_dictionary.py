"""Dictionary files, as people really save them."""

import pytest

from rnnserve import InvalidInputError
from rnnserve_models.segmenter import Dictionary

CLEAN = "计算机系 200 n\n蓝桥驿\n云计算 5\n凯特琳 nz\nBlue Fox 30\n"
WORDS = {"计算机系": 200, "蓝桥驿": None, "云计算": 5, "凯特琳": None, "Blue Fox": 30}


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", name="words.txt"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return Dictionary.read(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \n\n "),
        CLEAN.replace(" ", "  "),
        CLEAN.replace(" ", "\u3000"),
        "计算机系\t200\tn\n蓝桥驿\t\t\n云计算\t5\t\n凯特琳\t\tnz\nBlue Fox\t30\t\n",
        "计算机系,200,n\n蓝桥驿,,\n,,\n云计算,5,\n凯特琳,,nz\nBlue Fox,30,\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_every_way_of_saving_gives_the_same_words(read, text, encoding):
    assert read(text, encoding).frequencies == WORDS


def test_a_tab_sets_off_a_word_that_ends_in_a_number(read):
    assert read("iPhone 15\t5\nPixel 9\t\n").frequencies == {"iPhone 15": 5, "Pixel 9": None}


def test_a_second_alphabetic_word_is_no_tag(read):
    assert list(read("blue fox\n").frequencies) == ["blue fox"]


def test_the_last_entry_counts_and_zero_withdraws(read):
    assert read("甲乙 5\n丙丁 5\n甲乙 9\n丙丁 0\n").frequencies == {"甲乙": 9}


def test_the_name_says_whether_it_is_forced(read):
    assert read(CLEAN, name="brands.Forced.txt").forced
    assert not read(CLEAN, name="forced.txt").forced


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("云计算 3.5 n", "whole number, not 3.5"),
        ("云计算\t-4", "whole number, not -4"),
        ("云计算\t5\tn\textra", "expected `word"),
        ("云" * 101, "100 characters at most"),
    ],
)
def test_a_malformed_line_is_named(read, line, cause):
    with pytest.raises(InvalidInputError, match=f"words.txt:2: .*{cause}"):
        read(f"蓝桥驿\n{line}\n")
