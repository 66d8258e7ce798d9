from decimal import Decimal

import pytest
from cn2an import an2cn
from hypothesis import given
from hypothesis import strategies as st

from rnnserve_models.text.numerals import read_numeral


@given(st.integers(0, 10**16 - 1) | st.integers(0, 10**5), st.integers(0, 8))
def test_it_reads_what_cn2an_writes(number, zeros):
    number = number // 10**zeros * 10**zeros or number
    assert read_numeral(an2cn(number)) == number


@pytest.mark.parametrize(
    ("numeral", "value"),
    [
        ("两千三", "2300"),
        ("一亿五", "150000000"),
        ("三亿十一万", "300110000"),
        ("一千零十一", "1011"),
        ("二〇二四", "2024"),
        ("三点零五", "3.05"),
    ],
)
def test_it_reads_what_people_say(numeral, value):
    assert read_numeral(numeral) == Decimal(value)


@pytest.mark.parametrize("text", ["", "千万", "三四百", "十百", "一百二百", "两万零", "一万万万"])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(ValueError, match="no number"):
        read_numeral(text)
