"""What no model may overrule: where a word must end, and where it must not."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import regex
from numpy.typing import NDArray

from rnnserve_models.text.folding import CODE_POINTS, SPACES, CodePoints, to_code_points, to_text

Gaps = NDArray[np.uint8]
"""The verdict on the gap before each character: FREE, CUT or JOIN."""

FREE, CUT, JOIN = 0, 1, 2

_OTHER, _SPACE, _STOP, _WIDE_STOP = range(4)
_STOPS = ",!?;()。、“”《》"
_WIDE_STOPS = "，！？；：（）"
# By the kinds of character on its left and right: stops stand alone, and spaces form runs.
_VERDICTS = np.array(
    [[FREE, CUT, CUT, CUT], [CUT, JOIN, CUT, CUT], [CUT] * 4, [CUT] * 4], dtype=np.uint8
).ravel()

# Most of a text is Han characters and stops. This finds the rest fast, for the slower patterns.
_FOREIGN_RUN = re.compile(rf"[^\u4e00-\u9fff\s{_STOPS}][^\u4e00-\u9fff\s。、]*")
_SHORT_RUN_CHARS = 16  # Dashes, quotes and small numbers recur, so their verdicts are kept.

# The patterns see this hyphen as a tilde, so that 3月-5月 is a range and has no minus sign.
_RANGE_HYPHEN = re.compile(r"-(?:(?<=[0-9][\u4e00-\u9fff]-)|(?<=[0-9][\u4e00-\u9fff]{2}-))")

ALPHANUMERIC = r"[[\p{L}\p{Nd}\u3380-\u33df]--[\p{Han}\p{Extended_Pictographic}]]"  # with ㎏ and ㎡
_NO_LINK = r"(?!(?:https?|ftp)://)"
_LETTER = rf"{_NO_LINK}[\p{{L}}--\p{{Han}}--\p{{Extended_Pictographic}}]"
_HOST = r"(?:[a-z0-9\-]{1,63}+\.){1,8}"
_URL_CHAR = r"[!#-'*-;=?-Z_a-z|~]"
_URL_GROUP = rf"(?:\({_URL_CHAR}*+\)|\[{_URL_CHAR}*+\])"
_HYPHEN = r"[\-\u2010\u2011]"
_TOKEN = regex.compile(
    rf"""
    (?P<alone>
        (?: (?:https?|ftps?|file|wss?):// | www\.
          | (?=[a-z0-9]){_HOST}(?:com|cn|org|io|edu|gov)(?::\d+)?/
        ) (?:{_URL_CHAR}|{_URL_GROUP})+ (?<![.,;:!?'*~|])
      | [a-z0-9_][a-z0-9_.%+\-]{{0,63}}+ @ {_HOST} [a-z]{{2,24}}
      | \d{{4}}(?P<by>[\-/])\d\d?(?P=by)\d\d?(?:t[\d:.]{{4,17}}\dz?)?(?![\da-z_])  # 2027-03-15
      | (?:0\d{{2,3}}-\d{{7,8}}|\d{{3}}-\d{{3,4}}-\d{{4}})(?![\da-z_])             # 010-12345678
      | (?P<stroke>[\-_=~*/.…—─])(?P=stroke)++(?<!_(?=[a-z0-9]))                 # ... and -----
      | \p{{Cc}}(?<!\s)
    )
    | (?: (?<!{ALPHANUMERIC}|[%‰℃°)\-−])[\-−](?=\d)       # -5, but not 18-25
        | (?<!_)_++(?=[a-z0-9])                         # __init__
        | (?<![\d.])\.(?=net(?![a-z]))                  # .NET
      )?
      (?: (?<![\d.])\d{{1,3}}(?:,\d{{3}})+(?!\d)          # 12,480
        | {_NO_LINK}{ALPHANUMERIC}[\p{{M}}\u200c\u200d]*+
        | (?<=\d)[.:](?=\d)                             # 7.25 and 10:30
        | (?<=\p{{L}})['’](?={ALPHANUMERIC})              # don't
        | (?<=[a-z0-9])_++                              # max_retry_count
        | (?<=[a-z]\d{{0,8}})\.(?={_NO_LINK}[a-z])        # Node.js and example.com
        | (?<=\d)\.(?=(?:com|cn|net|org)(?![a-z]))      # 163.com
        | (?<={ALPHANUMERIC}){_HYPHEN}(?={_LETTER})      # Wi-Fi
        | (?<=(?<![a-z0-9])[a-z][a-z0-9.\-]{{0,32}})(?<![.\-]){_HYPHEN}(?=\d)  # LX-310, not 5kg-9kg
        | (?<=(?<![a-z0-9])[a-z]{{1,2}})&(?=[a-z]{{1,2}}(?![a-z0-9=;]))       # R&D and AT&T
        | (?<=[a-z])\+\+(?![a-z+]) | (?<=(?<![a-z0-9])[cfj])\#(?![a-z])     # C++11 and C#
      )++ (?:(?<=\d)[%‰])?
    """,
    regex.VERBOSE | regex.VERSION1,
)
# A model number or a name with symbols, unlike the T of T恤, is never part of a longer word.
_NAME = re.compile(r"^[a-z].*[\d.+#&\-]|_|-[a-z]|^\.")
# Nor is a symbol, but for those of 卡尔·马克思, 二○○一年, 5℃, 1/3 and 3∶1.
_SYMBOL = r"[[\p{P}\p{S}]--[·•・○×℃°%‰\u3380-\u33df]](?!(?<=\d[/∶])\d)"
_SYMBOL_EDGE = regex.compile(
    rf"(?<=[\p{{L}}\p{{N}}%‰℃°])(?={_SYMBOL})|(?<={_SYMBOL})(?=[\p{{L}}\p{{N}}])", regex.VERSION1
)
_GRAPHEME = regex.compile(
    r"(?P<alone>(?=[\p{Extended_Pictographic}\p{Regional_Indicator}]|[0-9#*]\ufe0f?\u20e3)\X)|\X"
)


class Rules:
    """Keeps numbers, terms, links and grapheme clusters whole, and symbols and spaces apart."""

    def __init__(self) -> None:
        self.kinds = np.zeros(CODE_POINTS, dtype=np.uint8)
        for kind, chars in (_SPACE, SPACES), (_STOP, _STOPS), (_WIDE_STOP, _WIDE_STOPS):
            self.kinds[to_code_points(chars)] = kind

    def judge(self, original: CodePoints, folded: CodePoints) -> Gaps:
        """Return the verdict on each gap of a text that begins and ends with a line break."""
        kinds = self.kinds.take(folded)
        gaps = np.empty(len(folded), dtype=np.uint8)
        gaps[0] = CUT
        _VERDICTS.take(kinds[:-1] * 4 + kinds[1:], out=gaps[1:])

        # Chinese punctuation ends a half-width link or number, though it folds to , or ?.
        ends_token = (self.kinds.take(original[1:]) == _WIDE_STOP) & (original[:-1] < 0x80)
        visible = folded.copy()
        visible[1:][ends_token] = ord("。")
        text = _RANGE_HYPHEN.sub("~", to_text(visible))
        spans = map(re.Match.span, _FOREIGN_RUN.finditer(text))
        judge_runs(gaps.data, [(start, text[start - 1 : end + 1]) for start, end in spans])
        return gaps


def judge_runs(gaps: memoryview, runs: Iterable[tuple[int, str]]) -> None:
    """Each run of foreign characters comes with its start, and with a character on either side."""
    for start, run in runs:
        for offset, found in (_short_run if len(run) <= _SHORT_RUN_CHARS else _run)(run):
            gaps[start + offset : start + offset + len(found)] = found


def _run(run: str) -> list[tuple[int, bytes]]:
    """Return the patterns' verdicts, each after its distance from the start of the run."""
    matches = list(_TOKEN.finditer(run, 1, len(run) - 1))
    if not run[1:-1].isascii():
        matches += _GRAPHEME.finditer(run)  # A cluster may take in the character next to the run.
    verdicts = [(edge.start() - 1, bytes([CUT])) for edge in _SYMBOL_EDGE.finditer(run)]
    for match in matches:
        inside = bytes([JOIN]) * (match.end() - match.start() - 1)
        if match.lastgroup == "alone" or (match.re is _TOKEN and _NAME.search(match[0])):
            verdicts.append((match.start() - 1, bytes([CUT, *inside, CUT])))
        elif inside:
            verdicts.append((match.start(), inside))
    return verdicts


_short_run = lru_cache(maxsize=4096)(_run)
