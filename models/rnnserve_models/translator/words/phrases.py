"""What rules translate between Chinese and English: numbers in words, scores, titles, laughter."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal

import regex
from text_to_num import text2num

from rnnserve_models.decoding.symbols import Slot
from rnnserve_models.text.numerals import read_numeral
from rnnserve_models.translator.spans import number_slot, write_number
from rnnserve_models.translator.structure.patterns import FLAGS
from rnnserve_models.translator.words.term import Term

_DIGIT = "[零〇一二三四五六七八九]"
_NUMERAL = "[零〇一二两三四五六七八九十百千万亿]"
_AMOUNT = (
    rf"[一二两三四五六七八九十]{_NUMERAL}{{0,30}}+(?:点{_DIGIT}{{1,8}}+(?![十分刻点])[万亿]?)?"
)
_YUAN = "元(?![素旦组件])"
_CHINESE = regex.compile(
    rf"""
      (?P<laughter>哈{{3,}}+)
    | (?<![\d.]) (?P<ours>\d{{1,3}}|{_DIGIT}) \ ?比\ ? (?P<theirs>\d{{1,3}}(?![\d.])|{_DIGIT})
      (?![大小多少高低])
    | 百分之 (?P<percent>{_AMOUNT}|百|\d++(?:\.\d++)?)
    | (?<!{_NUMERAL}) (?P<year>[一二]{_DIGIT}{{3}}) (?=年)
    | (?<!{_NUMERAL}|[几数\d]) (?P<amount>{_AMOUNT}) (?![几分]之?) (?P<yuan>{_YUAN})?
    | (?<![\d.,]) (?P<digits>\d[\d,]{{0,15}}+(?:\.\d{{1,8}})?)
      \ ?(?P<scale>[万亿])? (?P<yuan>{_YUAN})
    """,
    FLAGS,
)
_UNITS = "one|two|three|four|five|six|seven|eight|nine"
_NUMBER_WORD = rf"""(?: {_UNITS} | ten | eleven | twelve | (?:thir|four|fif|six|seven|eigh|nine)teen
    | (?:twen|thir|for|fif|six|seven|eigh|nine)ty | hundred | thousand | [mb]illion )\b"""
_TITLES = {"Mr": "先生", "Mrs": "夫人", "Ms": "女士", "Miss": "小姐", "Dr": "医生", "Prof": "教授"}
_ABBREVIATIONS = {
    "U.S.": "美国",
    "U.S.A.": "美国",
    "U.K.": "英国",
    "U.N.": "联合国",
    "E.U.": "欧盟",
}
_ENGLISH = regex.compile(
    rf"""
    \b(?: (?P<laughter>(?i:(?:ha){{2,}}+h?))\b
    | (?P<amount>(?i: {_NUMBER_WORD}
        (?:(?:[\ \-]|(?<=hundred|thousand)\ and\ ){_NUMBER_WORD}){{1,24}} ))
    | (?P<title>{"|".join(_TITLES)})\.?\ (?P<name>\p{{Lu}}\p{{Ll}}++(?:\ \p{{Lu}}\p{{Ll}}++)?)\b
    | (?:[Tt]he\ )? (?P<abbreviation>\L<abbreviations>) (?![\w]|$) )
    """,
    FLAGS,
    abbreviations=_ABBREVIATIONS,
)
_MAX_SMALL_NUMBER = 20  # Up to here, and at round tens, words read better and the network is sure.


def chinese_phrases(folded: str) -> Iterator[Term]:
    for match in _CHINESE.finditer(folded):
        with suppress(ValueError):  # such as 千万, which is no numeral
            if found := _from_chinese(match):
                yield Term(*match.span(), *found)


def english_phrases(text: str, name: Callable[[str], str]) -> Iterator[Term]:
    """`name` writes a surname in Chinese, if it can."""
    for match in _ENGLISH.finditer(text):
        if match["laughter"]:
            yield Term(*match.span(), Slot.NAME, "哈" * max(len(match[0]) // 2, 3))
        elif match["title"]:
            yield Term(*match.span(), Slot.NAME, name(match["name"]) + _TITLES[match["title"]])
        elif match["abbreviation"]:
            yield Term(*match.span(), Slot.NAME, _ABBREVIATIONS[match["abbreviation"]])
        else:
            with suppress(ValueError):  # "two thirty" is a time.
                value = Decimal(text2num(match[0].lower(), "en"))
                yield Term(*match.span(), number_slot(str(value)), write_number(value, True))


def _from_chinese(match: regex.Match[str]) -> tuple[Slot, str] | None:
    if match["laughter"]:
        return Slot.NAME, "Hahaha"
    if match["ours"]:
        sign = ":" if regex.search("比[例率]", match.string) else "-"
        return Slot.LARGE, f"{_value(match['ours'])}{sign}{_value(match['theirs'])}"
    if match["percent"]:
        return Slot.PERCENT, f"{_value(match['percent'])}%"
    if match["year"]:
        return Slot.YEAR, str(_value(match["year"]))
    value = _value(match["amount"] or match["digits"].replace(",", ""))
    value = value.scaleb({"万": 4, "亿": 8}.get(match["scale"], 0))
    if match["yuan"]:
        return Slot.LARGE, f"{write_number(value, False)} yuan"
    numeral = match["amount"]
    is_time = "点" in numeral and numeral[-1] not in "万亿"
    is_vague = regex.search("[一二两三四五六七八九]{2}", numeral)
    is_round = value <= 100 and not value % 10
    if is_time or is_vague or is_round or value <= _MAX_SMALL_NUMBER:
        return None
    return number_slot(f"{value:f}"), write_number(value, False)


def _value(numeral: str) -> Decimal:
    if numeral[0].isdecimal():
        return Decimal(numeral)
    scale = {"万": 4, "亿": 8}.get(numeral[-1], 0) if "点" in numeral else 0
    digits = "一百" if numeral == "百" else numeral[: -1 if scale else None]
    return Decimal(f"{read_numeral(digits).scaleb(scale).normalize():f}")
