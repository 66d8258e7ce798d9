"""Joins a surname to its given name, which the PKU standard keeps apart."""

from collections.abc import Sequence
from itertools import compress

from rnnserve_models.segmenter.rules import CUT, Gaps

PERSON = "nr"

_LONG_SURNAMES = frozenset(
    "欧阳 司马 诸葛 上官 东方 皇甫 司徒 夏侯 慕容 令狐 宇文 长孙 公孙 尉迟 端木 南宫 西门 独孤 "  # noqa: SIM905
    "轩辕 申屠 钟离 呼延 司空 百里 赫连 淳于 太史 闻人 澹台 拓跋 鲜于 完颜 纳兰 耶律".split()
)
_LONGEST_GIVEN_NAME = 2


def is_full_name(folded: str, borders: tuple[int, int, int], tags: Sequence[str]) -> bool:
    """Whether the two words between these borders are a surname and a given name."""
    start, middle, end = borders
    return (
        list(tags) == [PERSON, PERSON]
        and (middle - start == 1 or folded[start:middle] in _LONG_SURNAMES)
        and end - middle <= _LONGEST_GIVEN_NAME
    )


def join_names(
    folded: str, ends: list[int], tags: list[str], gaps: Gaps
) -> tuple[list[int], list[str]]:
    """Return the ends and the tags once each surname and its given name are one word."""
    if PERSON not in tags:
        return ends, tags
    kept, borders = [True] * len(ends), [0, *ends]
    for at in (at for at, tag in enumerate(tags[:-1]) if tag == PERSON):
        if at and not kept[at - 1]:  # It is the given name of the word before.
            continue
        start, middle, end = borders[at : at + 3]
        if gaps[middle] != CUT and is_full_name(folded, (start, middle, end), tags[at : at + 2]):
            kept[at] = False
    return list(compress(ends, kept)), list(compress(tags, kept))
