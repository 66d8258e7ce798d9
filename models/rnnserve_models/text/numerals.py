"""Reads Chinese numerals. cn2an does too, but importing it adds half a second to every start."""

from decimal import Decimal

_DIGITS = str.maketrans("零〇一二两三四五六七八九", "001223456789")
# Each unit, the largest first, with its size and the least count of it that takes a larger one.
_UNITS = {
    "亿": (10**8, 10**8),
    "万": (10**4, 10**4),
    "千": (1000, 10),
    "百": (100, 10),
    "十": (10, 10),
}


def read_numeral(numeral: str) -> Decimal:
    """Read 三百零五, 两千三, 二〇二四 or 三点一四. What is no number is a ValueError."""
    whole, _, fraction = numeral.translate(_DIGITS).partition("点")
    value = int(whole) if whole.isdecimal() else _with_units(whole)
    return value + Decimal(int(fraction or 0)).scaleb(-len(fraction))


def _with_units(numeral: str) -> int:
    if len(numeral) == 1 and numeral.isdecimal():
        return int(numeral)
    if unit := next((unit for unit in _UNITS if unit in numeral), None):
        size, too_many = _UNITS[unit]
        before, _, after = numeral.partition(unit)
        count = 1 if unit == "十" and not before else _with_units(before)
        rest = _with_units(after.removeprefix("0")) if after else 0
        if len(after) == 1 and after.isdecimal():  # Speech leaves out the last unit, as in 一万二.
            rest *= size // 10
        skips_a_unit = after.startswith("0") and size < 10**4  # 十万零一千 skips only a digit.
        if 0 < count < too_many and rest < (size // 10 if skips_a_unit else size):
            return count * size + rest
    raise ValueError(f"{numeral} is no number")
