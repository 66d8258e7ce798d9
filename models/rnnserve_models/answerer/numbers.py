"""Finds the numbers of a question, however they are written."""

import re
from fractions import Fraction
from typing import NamedTuple

from rnnserve_models.decoding.symbols import Slot
from rnnserve_models.seq2seq.encoding import Span, integer_slot
from rnnserve_models.text.numerals import read_numeral

HAN_NUMERAL = (
    "(?:(?:[一二两三四五六七八九](?:千(?![米克瓦])|百))(?:零?[一二两三四五六七八九]百)?"
    "(?:零?[一二三四五六七八九]?十)?(?:零?[一二三四五六七八九])?"
    "|[一二三四五六七八九]?十[一二三四五六七八九]?|[一二两三四五六七八九])"
)
_COUNT = rf"(?:\d+|{HAN_NUMERAL}|百)"
_MEASURE = (
    "(?:千?[米克]|[厘分毫]米|公[里斤顷]|[平立]方|小时|分钟|年(?!级)|角(?![形板尺])"
    "|[个只本支枝张块颗棵朵条辆件盒箱袋瓶筐包双台头匹间页道名位人岁天周元秒吨斤升倍份排组层次根段杯])"
)
_NUMBER = re.compile(
    rf"""
      (?P<whole>\d+)?\((?P<above>\d+)/(?P<below>\d+)\)
    | (?:(?P<whole_>{_COUNT})又)?
      (?: (?<![/.])(?P<above_>\d+)/(?P<below_>\d+)(?![\d./%])
        | (?P<parts>{_COUNT})分之(?P<taken>\d+(?:\.\d+)?|{HAN_NUMERAL}) )
    | (?P<tenths>[1-9]\.?[1-9]?|[一二三四五六七八九]{{1,2}})折(?![叠了成纸])
    | (?P<digits>(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?)(?P<percent>%)?
    | (?<![第期周初这每哪一二三四五六七八九十百千\d])(?P<han>{HAN_NUMERAL})
      (?: (?={_MEASURE}|[加减乘除万]|等于)
        | (?:(?<=[加减乘除以上去].)|(?<=[加减乘除以上去]..)) (?=\W|是|$) )
    """,
    re.VERBOSE,
)


class Number(NamedTuple):
    span: Span
    value: Fraction
    text: str
    """As an equation shows it."""


def find_numbers(question: str) -> list[Number]:
    """The question must be folded."""
    has_digits = any(map(str.isdecimal, question))
    numbers: list[Number] = []
    for match in _NUMBER.finditer(question):
        # Beside digits, 一个 and 两个 are mostly "a" and "both".
        if has_digits and match["han"] in ("一", "两") and question[match.start() - 1] != "了":
            continue
        try:
            value, slot, text = _read(match)
        except (ZeroDivisionError, ValueError):  # 5/0 is a division, and 一千零二百 no number.
            numbers += map(_integer, re.compile(r"\d+").finditer(question, *match.span()))
        else:
            numbers.append(Number(Span(*match.span(), slot), value, text))
    return numbers


def _integer(match: re.Match[str]) -> Number:
    value = int(match[0])
    return Number(Span(*match.span(), integer_slot(value)), Fraction(value), str(value))


def _read(match: re.Match[str]) -> tuple[Fraction, Slot, str]:
    if tenths := match["tenths"]:
        percent = int("".join(map(_digits, tenths.replace(".", ""))).ljust(2, "0"))
        return Fraction(percent, 100), Slot.PERCENT, f"{percent}%"
    if match["parts"] == "百":
        return value_of(match["taken"]) / 100, Slot.PERCENT, f"{_digits(match['taken'])}%"
    if above := match["above"] or match["above_"] or match["taken"]:
        below = match["below"] or match["below_"] or match["parts"]
        value, text = value_of(above) / value_of(below), f"{_digits(above)}/{_digits(below)}"
        if whole := match["whole"] or match["whole_"]:
            value, text = value + value_of(whole), f"{_digits(whole)}+{text}"
        return value, Slot.FRACTION, f"({text})"
    text = _digits(match["digits"] or match["han"])
    value = Fraction(text)
    if match["percent"]:
        return value / 100, Slot.PERCENT, f"{text}%"
    if value.denominator == 1:
        return value, integer_slot(value.numerator), text
    return value, Slot.BELOW_ONE if value < 1 else Slot.DECIMAL, text


def value_of(numeral: str) -> Fraction:
    return Fraction(_digits(numeral))


def _digits(numeral: str) -> str:
    if numeral[0].isdecimal():
        return re.sub(r"^0+(?=\d)", "", numeral.replace(",", ""))
    return "100" if numeral == "百" else str(read_numeral(numeral))
